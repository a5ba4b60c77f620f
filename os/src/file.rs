//! Files that must not go away, and files that others may have tampered with.

use std::ffi::CStr;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::slice;

use rustix::fs::{self, Mode, OFlags};

use crate::process_limit::check_file_size;
use crate::{Mapping, memory_file};

/// Keeps a file's contents after it has been deleted or replaced. A mapping does that without a descriptor,
/// which the host could close, and costs only addresses.
pub struct Kept {
    pages: Mapping,
    bytes: usize,
}

impl Kept {
    pub fn new(file: &File) -> io::Result<Self> {
        let bytes = file.metadata()?.len() as usize;
        Ok(Self { pages: Mapping::of_file(file, bytes)?, bytes })
    }

    /// A copy in memory, which can be executed.
    pub fn restore(&self, label: &CStr) -> io::Result<File> {
        // SAFETY: the bytes are mapped. Only Linux reads them, so a file that was cut short raises no signal.
        memory_file::holding(label, unsafe { slice::from_raw_parts(self.pages.start(), self.bytes) })
    }
}

/// For a name that anyone may have given to a link, or to a pipe, which would block whoever opens it.
const DISTRUSTED: OFlags = OFlags::CLOEXEC.union(OFlags::NOFOLLOW).union(OFlags::NONBLOCK);
const APPEND: OFlags = OFlags::WRONLY.union(OFlags::APPEND);

/// Opens a plain file, unless another user could have written it or have given it this name.
pub fn open_private(folder: &Path, name: &str) -> Option<File> {
    let is_private = |metadata: &Metadata| is_own(metadata) && metadata.mode() & 0o022 == 0;
    let folder = open(folder, OFlags::RDONLY | OFlags::CLOEXEC | OFlags::DIRECTORY).ok()?;
    folder.metadata().ok().filter(is_private)?;
    let file = File::from(fs::openat(folder, name, OFlags::RDONLY | DISTRUSTED, Mode::empty()).ok()?);
    file.metadata().is_ok_and(|metadata| metadata.is_file() && is_private(&metadata)).then_some(file)
}

/// Appends to a file that exists, in one write, which Linux keeps whole among those of other threads and processes.
pub fn append_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = open(path, APPEND | OFlags::CLOEXEC | OFlags::NOFOLLOW)?;
    check_file_size(file.metadata()?.len() + bytes.len() as u64)?;
    if file.write(bytes)? < bytes.len() {
        return Err(io::ErrorKind::StorageFull.into());
    }
    Ok(())
}

/// Appends to a new or old file of this user's, at a path where anyone may have put something.
pub fn append_to_own(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = open(path, APPEND | OFlags::CREATE | DISTRUSTED)?;
    let metadata = file.metadata()?;
    if !(metadata.is_file() && is_own(&metadata) && metadata.nlink() == 1) {
        return Err(io::Error::other("it is not a plain file of this user's with one name"));
    }
    check_file_size(metadata.len() + bytes.len() as u64)?;
    file.write_all(bytes)
}

/// The device and the inode, which tell whether a descriptor still stands for the same file.
pub fn identity(descriptor: impl AsFd) -> io::Result<(u64, u64)> {
    let status = fs::fstat(descriptor)?;
    Ok((status.st_dev, status.st_ino))
}

fn open(path: &Path, flags: OFlags) -> io::Result<File> {
    Ok(rustix::io::retry_on_intr(|| fs::open(path, flags, Mode::RUSR | Mode::WUSR))?.into())
}

fn is_own(metadata: &Metadata) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw()
}
