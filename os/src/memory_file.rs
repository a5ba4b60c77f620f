//! Files with no name on any disk, from which code can run.

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, Write};

use rustix::fs::{MemfdFlags, memfd_create};

use crate::process_limit;

/// The `label` shows only in `/proc`.
pub fn holding(label: &CStr, bytes: &[u8]) -> io::Result<File> {
    process_limit::check_file_size(bytes.len() as u64)?;
    let create = |flags| memfd_create(label, MemfdFlags::CLOEXEC | flags);
    // Linux may demand this flag since 6.3, and refuses it before.
    let mut file = File::from(create(MemfdFlags::EXEC).or_else(|_| create(MemfdFlags::empty()))?);
    file.write_all(bytes)?;
    Ok(file)
}
