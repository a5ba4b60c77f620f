//! Using a build that is not installed.

use std::io;
use std::path::PathBuf;

use ferrocl_protocol::settings;

use crate::build::{Build, LIBRARY};
use crate::versions::Versions;

/// A build's driver as a file with the compiler beside it. An embedded one is unpacked for the user.
pub fn loadable_library(build: &Build) -> io::Result<PathBuf> {
    let folder = build.folder();
    if build.is_in(folder) {
        return Ok(folder.join(LIBRARY));
    }
    let data = settings::user_folder("XDG_DATA_HOME", ".local/share")
        .ok_or_else(|| io::Error::other("cannot unpack the driver: set HOME or XDG_DATA_HOME"))?;
    let versions = Versions { folder: data.join("ferrocl") };
    let name = versions.add(build)?;
    versions.prune(&name)?;
    Ok(versions.folder.join(name).join(LIBRARY))
}
