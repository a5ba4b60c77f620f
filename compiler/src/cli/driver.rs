//! The driver that belongs to this executable.

use std::io;
use std::path::PathBuf;

use ferrocl_icd::Build;

/// Empty in a build whose driver lies beside it.
static EMBEDDED: &[u8] = include_bytes!(env!("EMBEDDED_DRIVER"));

pub fn build() -> io::Result<Build> {
    Build::own(EMBEDDED)
}

pub fn loadable_library() -> io::Result<PathBuf> {
    ferrocl_icd::loadable_library(&build()?)
}
