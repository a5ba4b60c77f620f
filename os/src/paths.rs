//! Operations on files by their paths, whose errors name the file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use rustix::fs::Mode;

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

/// Whatever the process makes from now on, every user may read and only its owner may write.
pub fn make_new_files_public() {
    rustix::process::umask(Mode::WGRP | Mode::WOTH);
}
