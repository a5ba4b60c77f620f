//! The names, versions and extensions that the platform and the device report.

use ferrocl_protocol::language;
use opencl_sys::{cl_version, make_version};

use super::info::Info;

/// Also the vendor. Programs assume things of a device whose vendor is a known maker of chips.
pub const NAME: &str = "ferrocl";
pub const PROFILE: &str = "FULL_PROFILE";
pub const DRIVER_VERSION: &str = env!("CARGO_PKG_VERSION");
pub const VERSION: &str = concat!("OpenCL 3.0 ferrocl ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 0, 0);

/// Extensions of the API alone.
const HOST_EXTENSIONS: &[&str] = &[
    "cl_khr_create_command_queue",
    "cl_khr_extended_versioning",
    "cl_khr_icd",
    "cl_khr_image2d_from_buffer",
];

/// With one device, the platform's extensions are the device's.
fn extensions() -> impl Iterator<Item = &'static str> {
    HOST_EXTENSIONS.iter().chain(language::EXTENSIONS).copied()
}

pub fn extension_names() -> Info {
    Info::text(extensions().collect::<Vec<_>>().join(" "))
}

pub fn extension_versions() -> Info {
    Info::versions(extensions().map(|name| (name, make_version(1, 0, 0))))
}
