//! Files that appear whole or not at all.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use ferrocl_os::paths::failed_to;

/// Makes something under a hidden name in `folder`, to be renamed into place once it is whole.
pub fn draft<T>(
    folder: &Path,
    mode: u32,
    make: impl FnOnce(&tempfile::Builder, &Path) -> io::Result<T>,
) -> io::Result<T> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".ferrocl-").permissions(Permissions::from_mode(mode));
    // The kind alone, because the full error names the draft, which means nothing to the user.
    let made = fs::create_dir_all(folder).and_then(|()| make(&builder, folder));
    made.map_err(|error| failed_to("write to", folder)(error.kind().into()))
}
