//! File operations whose errors name the file.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

pub fn failed_to(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot {verb} {}: {error}", path.display()))
}

/// A file that is already gone is no error.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(failed_to("remove", path)),
    }
}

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
