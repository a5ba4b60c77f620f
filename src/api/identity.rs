//! The names, versions and extensions that the platform and the device report.

use ferrocl_protocol::language;
use opencl_sys::{CL_UUID_SIZE_KHR, cl_version, make_version};

use super::info::Info;

/// Also the vendor. Programs assume things of a device whose vendor is a known maker of chips.
pub const NAME: &str = "ferrocl";
pub const PROFILE: &str = "FULL_PROFILE";
pub const DRIVER_VERSION: &str = env!("CARGO_PKG_VERSION");
pub const VERSION: &str = concat!("OpenCL 3.1 ferrocl ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = make_version(3, 1, 0);

/// With one device, the platform's extensions are the device's.
fn extensions() -> impl Iterator<Item = (&'static str, cl_version)> {
    let version = |name| match name {
        "cl_ext_buffer_device_address" => make_version(1, 0, 2),
        "cl_intel_unified_shared_memory" => make_version(1, 2, 0),
        "cl_khr_command_buffer" => make_version(0, 9, 8),
        "cl_khr_command_buffer_mutable_dispatch" => make_version(0, 9, 5),
        "cl_khr_icd" | "cl_khr_integer_dot_product" => make_version(2, 0, 0),
        _ => make_version(1, 0, 0),
    };
    language::all_extensions().map(move |name| (name, version(name)))
}

pub fn extension_names() -> Info {
    Info::text(extensions().map(|(name, _)| name).collect::<Vec<_>>().join(" "))
}

pub fn extension_versions() -> Info {
    Info::versions(extensions())
}

/// A UUID of version 8, which is the same wherever the text is.
pub fn uuid(text: &str) -> Info {
    let mut bytes = *blake3::hash(text.as_bytes()).as_bytes();
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x80, bytes[8] & 0x3f | 0x80);
    Info::bytes(bytes.into_iter().take(CL_UUID_SIZE_KHR))
}
