//! Files that the driver keeps from going away.

use std::ffi::CStr;
use std::fs::File;
use std::{io, slice};

use super::Mapping;
use crate::memory_file;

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
