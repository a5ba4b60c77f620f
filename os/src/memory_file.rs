//! Files with no name on any disk, from which code can run.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::FromRawFd;

use crate::process_limit;

/// The `label` shows only in `/proc`.
pub fn holding(label: &CStr, bytes: &[u8]) -> io::Result<File> {
    process_limit::check_file_size(bytes.len() as u64)?;
    let create = |flags| {
        // SAFETY: the label is a C string, and a descriptor that the call returns is nobody else's.
        match unsafe { libc::memfd_create(label.as_ptr(), libc::MFD_CLOEXEC | flags) } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: as above.
            descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
        }
    };
    // Linux may demand this flag since 6.3, and refuses it before.
    let mut file = create(libc::MFD_EXEC).or_else(|_| create(0))?;
    file.write_all(bytes)?;
    Ok(file)
}
