//! The limits that `ulimit` sets.

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The lower of the limits on data and on addresses.
pub fn memory_bytes() -> u64 {
    of(Resource::Data).min(of(Resource::As))
}

/// Never raises the limit.
pub fn lower_data_bytes(bytes: u64) {
    let current = Some(of(Resource::Data).min(bytes));
    // If a sandbox refuses, the old limit holds.
    let _ = setrlimit(Resource::Data, Rlimit { current, ..getrlimit(Resource::Data) });
}

/// Fails if a file of this size would exceed the limit, which Linux answers with a deadly signal.
pub fn check_file_size(bytes: u64) -> io::Result<()> {
    if bytes > of(Resource::Fsize) { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(()) }
}

fn of(resource: Resource) -> u64 {
    getrlimit(resource).current.unwrap_or(u64::MAX)
}
