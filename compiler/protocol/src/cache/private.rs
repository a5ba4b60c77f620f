//! Files that can be trusted with machine code.

use std::ffi::CString;
use std::fs::{File, Metadata};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

/// Opens a plain file, unless another user could have written it or have given it this name.
pub fn open(folder: &Path, name: &str) -> Option<File> {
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
