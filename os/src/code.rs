//! Machine code in this process's memory, which is writable or executable but never both.

use std::ffi::c_void;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::{io, mem, ptr, slice};

use ferrocl_abi::code::{Code, FixupTarget, Helper};
use ferrocl_abi::{Entry, Printf};

use crate::memory_file;

/// Executable code, unmapped when dropped.
#[derive(Debug)]
pub struct LoadedCode {
    start: *mut c_void,
    length: usize,
    entry: usize,
    is_kept: bool,
}

// SAFETY: the pages belong to this value alone and to no thread.
unsafe impl Send for LoadedCode {}
// SAFETY: the pages are read-only once `new` returns.
unsafe impl Sync for LoadedCode {}

impl LoadedCode {
    /// Maps the code, with `printf` as the function behind [`Helper::Printf`].
    pub fn new(code: &Code, printf: Printf) -> io::Result<Self> {
        let outside = || io::Error::new(io::ErrorKind::InvalidData, "an offset lies outside the code");
        let (length, entry) = (code.bytes.len(), code.entry as usize);
        if entry >= length {
            return Err(outside());
        }
        let (writable, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping replaces nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), length, writable, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let mapping = Self { start, length, entry, is_kept: false };
        // SAFETY: the mapping has this length and is writable, and nothing else points into it.
        let bytes = unsafe { slice::from_raw_parts_mut(start.cast::<u8>(), length) };
        bytes.copy_from_slice(&code.bytes);
        for fixup in &code.fixups {
            let address = match fixup.target {
                FixupTarget::Own(offset) => (start as u64).wrapping_add_signed(offset),
                FixupTarget::Helper(helper) => helper_address(helper, printf) as u64,
            };
            let slot = bytes.get_mut(fixup.offset as usize..).and_then(<[u8]>::first_chunk_mut);
            *slot.ok_or_else(outside)? = address.to_ne_bytes();
        }
        mapping.make_executable()?;
        Ok(mapping)
    }

    /// A host may forbid that pages become executable, as systemd's `MemoryDenyWriteExecute` does. It can
    /// still map a file that way.
    fn make_executable(&self) -> io::Result<()> {
        let (start, length, executable) = (self.start, self.length, libc::PROT_READ | libc::PROT_EXEC);
        // SAFETY: the range is this mapping, and nothing writes to it any more. The file has the same bytes.
        unsafe {
            if libc::mprotect(start, length, executable) == 0 {
                return Ok(());
            }
            let file = memory_file::holding(c"ferrocl-code", slice::from_raw_parts(start.cast(), length))?;
            match libc::mmap(
                start,
                length,
                executable,
                libc::MAP_PRIVATE | libc::MAP_FIXED,
                file.as_raw_fd(),
                0,
            ) {
                libc::MAP_FAILED => Err(io::Error::last_os_error()),
                _ => Ok(()),
            }
        }
    }

    /// The kernel, which may be called only while this mapping lives.
    pub fn entry(&self) -> Entry {
        // SAFETY: the address is inside the mapping, so it is not null. Calling it is unsafe in turn.
        unsafe { mem::transmute::<*mut c_void, Entry>(self.start.wrapping_byte_add(self.entry)) }
    }

    /// Leaves the code mapped after this value is dropped, and gives its addresses.
    pub fn keep_for_ever(&mut self) -> Range<usize> {
        self.is_kept = true;
        self.start.addr()..self.start.addr() + self.length
    }
}

impl Drop for LoadedCode {
    fn drop(&mut self) {
        if !self.is_kept {
            // SAFETY: the range is this mapping, and callers of the entry keep it alive.
            unsafe { libc::munmap(self.start, self.length) };
        }
    }
}

fn helper_address(helper: Helper, printf: Printf) -> *const () {
    extern "C" fn fma(a: f64, b: f64, c: f64) -> f64 {
        a.mul_add(b, c)
    }
    extern "C" fn fmaf(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }
    match helper {
        Helper::Printf => printf as _,
        Helper::Yield => libc::sched_yield as _,
        Helper::Memcpy => libc::memcpy as _,
        Helper::Memmove => libc::memmove as _,
        Helper::Memset => libc::memset as _,
        Helper::Fma => fma as _,
        Helper::Fmaf => fmaf as _,
    }
}
