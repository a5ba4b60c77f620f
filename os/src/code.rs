//! Machine code in this process's memory, which is writable or executable but never both.

use std::ops::Range;
use std::{io, mem, slice};

use ferrocl_abi::code::{Code, FixupTarget, Helper};
use ferrocl_abi::{Entry, Printf};

use crate::Mapping;

/// Executable code, unmapped when dropped.
#[derive(Debug)]
pub struct LoadedCode {
    /// Missing once the code is kept for ever.
    pages: Option<Mapping>,
    addresses: Range<usize>,
    entry: Entry,
}

impl LoadedCode {
    /// Maps the code, with `printf` as the function behind [`Helper::Printf`].
    pub fn new(code: &Code, printf: Printf) -> io::Result<Self> {
        let outside = || io::Error::new(io::ErrorKind::InvalidData, "an offset lies outside the code");
        let (length, entry) = (code.bytes.len(), code.entry as usize);
        if entry >= length {
            return Err(outside());
        }
        let mut pages = Mapping::new(length)?;
        let start = pages.start();
        // SAFETY: the mapping has this length and is writable, and nothing else points into it.
        let bytes = unsafe { slice::from_raw_parts_mut(start, length) };
        bytes.copy_from_slice(&code.bytes);
        for fixup in &code.fixups {
            let address = match fixup.target {
                FixupTarget::Own(offset) => (start as u64).wrapping_add_signed(offset),
                FixupTarget::Helper(helper) => helper_address(helper, printf) as u64,
            };
            let slot = bytes.get_mut(fixup.offset as usize..).and_then(<[u8]>::first_chunk_mut);
            *slot.ok_or_else(outside)? = address.to_ne_bytes();
        }
        pages.make_executable(length)?;
        // SAFETY: the address is inside the mapping, so it is not null. Calling it is unsafe in turn.
        let entry = unsafe { mem::transmute::<*mut u8, Entry>(start.wrapping_add(entry)) };
        Ok(Self { pages: Some(pages), addresses: start.addr()..start.addr() + length, entry })
    }

    /// The kernel, which may be called only while this value lives.
    #[inline]
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// Leaves the code mapped after this value is dropped, and gives its addresses.
    pub fn keep_for_ever(&mut self) -> Range<usize> {
        mem::forget(self.pages.take());
        self.addresses.clone()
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
