//! Memory mappings.

use std::ffi::c_void;
use std::fs::File;
use std::num::NonZero;
use std::ops::Range;
use std::{io, ptr, slice};

use once_cell::race::OnceNonZeroUsize;
use rustix::mm::{self, Advice, MapFlags, MprotectFlags, ProtFlags};

use crate::memory_file;

#[inline]
pub fn page_bytes() -> usize {
    static BYTES: OnceNonZeroUsize = OnceNonZeroUsize::new();
    BYTES.get_or_init(|| NonZero::new(rustix::param::page_size()).expect("a page has bytes")).get()
}

/// A huge page takes the place of all that one page of the page table maps.
pub fn huge_page_bytes() -> usize {
    page_bytes() / size_of::<u64>() * page_bytes()
}

/// Whole pages of private memory that the system provides as they are touched.
#[derive(Debug)]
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
        let writable = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping at an address of the system's choice affects no other memory.
        Self::map(size, |size| unsafe {
            mm::mmap_anonymous(ptr::null_mut(), size, writable, MapFlags::PRIVATE)
        })
    }

    /// The start of a file, to be read.
    pub(super) fn of_file(file: &File, size: usize) -> io::Result<Self> {
        // SAFETY: as above.
        Self::map(size, |size| unsafe {
            mm::mmap(ptr::null_mut(), size, ProtFlags::READ, MapFlags::PRIVATE, file, 0)
        })
    }

    fn map(size: usize, call: impl FnOnce(usize) -> rustix::io::Result<*mut c_void>) -> io::Result<Self> {
        let size = size.max(1).checked_next_multiple_of(page_bytes()).ok_or(io::ErrorKind::OutOfMemory)?;
        Ok(Self { start: call(size)?.cast(), size })
    }

    /// A mapping that starts on a huge page and asks for huge pages.
    pub fn huge(size: usize) -> io::Result<Self> {
        let mut mapping = Self::new(size.saturating_add(huge_page_bytes() - page_bytes()))?;
        let mut aligned = mapping.split_off(mapping.start.addr().wrapping_neg() % huge_page_bytes());
        aligned.split_off(size.next_multiple_of(page_bytes()));
        aligned.advise(Advice::LinuxHugepage);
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
        let _ = unsafe { mm::madvise(start.cast(), range.len(), Advice::LinuxPopulateWrite) };
    }

    /// Lets the system take back any page that is not written again first.
    pub fn abandon_contents(&mut self) {
        self.advise(Advice::LinuxFree);
    }

    /// Makes any access to the first page fault.
    pub fn guard_first_page(&mut self) -> io::Result<()> {
        // SAFETY: the page is ours, and no reference points into it.
        Ok(unsafe { mm::mprotect(self.start.cast(), page_bytes(), MprotectFlags::empty()) }?)
    }

    /// Trades the right to write the first `length` bytes for the right to run them.
    ///
    /// A host may forbid that pages become executable, as systemd's `MemoryDenyWriteExecute` does. It can still map a
    /// file that way.
    pub(super) fn make_executable(&mut self, length: usize) -> io::Result<()> {
        let (start, length) = (self.start.cast::<c_void>(), length.min(self.size));
        // SAFETY: the pages are ours, and no reference points into them. The file has the same bytes.
        unsafe {
            if mm::mprotect(start, length, MprotectFlags::READ | MprotectFlags::EXEC).is_err() {
                let file = memory_file::holding(c"ferrocl-code", slice::from_raw_parts(self.start, length))?;
                let in_place = MapFlags::PRIVATE | MapFlags::FIXED;
                mm::mmap(start, length, ProtFlags::READ | ProtFlags::EXEC, in_place, file, 0)?;
            }
        }
        Ok(())
    }

    fn split_off(&mut self, offset: usize) -> Self {
        let tail = Self { start: self.start.wrapping_add(offset), size: self.size - offset };
        self.size = offset;
        tail
    }

    /// Advice that the system refuses costs only speed.
    fn advise(&mut self, advice: Advice) {
        // SAFETY: the pages are ours, and no reference points into them.
        let _ = unsafe { mm::madvise(self.start.cast(), self.size, advice) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are ours. An empty range is refused and changes nothing.
        let _ = unsafe { mm::munmap(self.start.cast(), self.size) };
    }
}

/// Whether the process may read the page of this address.
pub fn is_readable(address: usize) -> bool {
    let (word, operation) = (address & !3, libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG);
    // SAFETY: a request to wake and move no waiter only reads the word. Every sandbox allows this call.
    let outcome = unsafe { libc::syscall(libc::SYS_futex, word, operation, 0, 0usize, word, 0) };
    outcome >= 0 || io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock
}
