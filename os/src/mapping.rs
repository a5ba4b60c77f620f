//! Memory mappings.

use std::ffi::c_int;
use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::{io, ptr};

pub const PAGE_BYTES: usize = 4096;
pub const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Whole pages of private memory that the system provides as they are touched.
pub struct Mapping {
    start: *mut u8,
    size: usize,
}

// SAFETY: a mapping owns its pages and hands out only raw pointers to them.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// Writable zeros.
    pub fn new(size: usize) -> io::Result<Self> {
        Self::map(size, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_ANONYMOUS, -1)
    }

    /// The start of a file, to be read.
    pub(super) fn of_file(file: &File, size: usize) -> io::Result<Self> {
        Self::map(size, libc::PROT_READ, libc::MAP_FILE, file.as_raw_fd())
    }

    fn map(size: usize, protection: c_int, kind: c_int, descriptor: c_int) -> io::Result<Self> {
        let size = size.max(1).checked_next_multiple_of(PAGE_BYTES).ok_or(io::ErrorKind::OutOfMemory)?;
        // SAFETY: a new mapping at an address of the system's choice affects no other memory.
        match unsafe {
            libc::mmap(ptr::null_mut(), size, protection, libc::MAP_PRIVATE | kind, descriptor, 0)
        } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self { start: start.cast(), size }),
        }
    }

    /// A mapping that starts on a huge page and asks for huge pages.
    pub fn huge(size: usize) -> io::Result<Self> {
        let mut mapping = Self::new(size.saturating_add(HUGE_PAGE_BYTES - PAGE_BYTES))?;
        let mut aligned = mapping.split_off(mapping.start.addr().wrapping_neg() % HUGE_PAGE_BYTES);
        aligned.split_off(size.next_multiple_of(PAGE_BYTES));
        aligned.advise(libc::MADV_HUGEPAGE);
        Ok(aligned)
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// Asks for the pages of a range now.
    pub fn populate(&mut self, range: Range<usize>) {
        let start = self.start.wrapping_add(range.start);
        // SAFETY: this changes no contents, and the system refuses pages that are not mapped.
        unsafe { libc::madvise(start.cast(), range.len(), libc::MADV_POPULATE_WRITE) };
    }

    /// Lets the system take back any page that is not written again first.
    pub fn abandon_contents(&mut self) {
        self.advise(libc::MADV_FREE);
    }

    /// Makes any access to the first page fault.
    pub fn guard_first_page(&mut self) -> io::Result<()> {
        // SAFETY: the page is ours, and no reference points into it.
        match unsafe { libc::mprotect(self.start.cast(), PAGE_BYTES, libc::PROT_NONE) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    fn split_off(&mut self, offset: usize) -> Self {
        let tail = Self { start: self.start.wrapping_add(offset), size: self.size - offset };
        self.size = offset;
        tail
    }

    /// Advice that the system refuses costs only speed.
    fn advise(&mut self, advice: c_int) {
        // SAFETY: the pages are ours, and no reference points into them.
        unsafe { libc::madvise(self.start.cast(), self.size, advice) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are ours. An empty range is refused and changes nothing.
        unsafe { libc::munmap(self.start.cast(), self.size) };
    }
}

/// Whether the process may read the page of this address.
pub fn is_readable(address: usize) -> bool {
    let (word, operation) = (address & !3, libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG);
    // SAFETY: a request to wake and move no waiter only reads the word. Every sandbox allows this call.
    let outcome = unsafe { libc::syscall(libc::SYS_futex, word, operation, 0, 0usize, word, 0) };
    outcome >= 0 || io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock
}
