//! Files that the driver can trust, and files that it keeps from going away.

use std::ffi::{CStr, CString};
use std::fs::{File, Metadata};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::{io, slice};

use ferrocl_protocol::memory_file;

use super::Mapping;

/// Opens a plain file, unless another user could have written it or have given it this name.
pub fn open_private(folder: &Path, name: &str) -> Option<File> {
    let folder = File::options().read(true).custom_flags(libc::O_DIRECTORY).open(folder).ok()?;
    folder.metadata().ok().filter(is_private)?;
    let name = CString::new(name).ok()?;
    // Opening a pipe would block.
    let flags = libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NOFOLLOW | libc::O_NONBLOCK;
    // SAFETY: the name is a C string, and a descriptor that the call returns is nobody else's.
    let file = unsafe {
        let descriptor = libc::openat(folder.as_raw_fd(), name.as_ptr(), flags);
        (descriptor >= 0).then(|| File::from_raw_fd(descriptor))?
    };
    file.metadata().is_ok_and(|metadata| metadata.is_file() && is_private(&metadata)).then_some(file)
}

fn is_private(metadata: &Metadata) -> bool {
    // SAFETY: `geteuid` has no preconditions.
    metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0
}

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
