//! The limits that `ulimit` sets.

use std::io;

pub fn of(resource: libc::__rlimit_resource_t) -> libc::rlimit {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is a valid place for the result.
    unsafe { libc::getrlimit(resource, &mut limit) };
    limit
}

/// Fails if a file of this size would exceed the limit, which Linux answers with a deadly signal.
pub fn check_file_size(bytes: u64) -> io::Result<()> {
    if bytes > of(libc::RLIMIT_FSIZE).rlim_cur { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
}
