//! The compiler's file. It is found and kept when the driver is loaded, because the host may change its folder
//! afterwards, and a package manager may replace or delete the installation.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use ferrocl_protocol::handshake::BuildId;
use ferrocl_protocol::message::Failure;
use once_cell::race::OnceBox;

use super::connection::Connection;
use crate::os;
use crate::os::file::Kept;

pub struct CompilerFile {
    path: &'static Path,
    pub id: BuildId,
    /// Missing if the host had no addresses to spare.
    kept: Option<Kept>,
}

impl CompilerFile {
    /// A failure is not remembered: the file may come back, or the process get a free descriptor.
    pub fn get() -> Result<&'static Self, Failure> {
        // These take no lock, so a forked child inherits them whatever other threads were doing.
        static PATH: OnceBox<PathBuf> = OnceBox::new();
        static EXECUTABLE: OnceBox<CompilerFile> = OnceBox::new();
        let path = PATH.get_or_try_init(|| {
            let library = os::library::path();
            let found = library.canonicalize().map_err(|error| unusable(library, &error))?;
            Ok(found.with_file_name("ferrocl").into())
        })?;
        EXECUTABLE.get_or_try_init(|| Self::open(path).map(Box::new).map_err(|error| unusable(path, &error)))
    }

    fn open(path: &'static Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { path, id: BuildId::of_file(&file)?, kept: Kept::new(&file).ok() })
    }

    /// Starts the installed file or, if that is no longer this build's compiler, a copy of the one that was kept.
    pub fn start(&self) -> io::Result<Connection> {
        Connection::start(self.path, self.id).or_else(|error| match &self.kept {
            Some(kept) => self.start_copy(kept).map_err(|_| error),
            None => Err(error),
        })
    }

    fn start_copy(&self, kept: &Kept) -> io::Result<Connection> {
        // A clone never has the number of a standard stream, which the new process would overwrite.
        let copy = kept.restore(c"ferrocl")?.try_clone()?;
        Connection::start(Path::new(&format!("/proc/self/fd/{}", copy.as_raw_fd())), self.id)
    }

    pub fn failure(&self, error: &io::Error) -> Failure {
        unusable(self.path, error)
    }
}

fn unusable(path: &Path, error: &io::Error) -> Failure {
    Failure::Internal(format!("cannot use {}: {error}", path.display()))
}
