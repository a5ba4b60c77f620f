//! Memory next to a page that faults.

use std::{ptr, slice};

use ferrocl_abi::ALIGNMENT;

const PAGE: usize = 4096;
/// Wide enough to stop a gang's stride as well as its last lane.
const GUARD: usize = 64 * PAGE;

/// Fills what lies between the contents and the guards.
pub const FILLER: u8 = 0xa5;

#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Start,
    /// Exact if the size and the skew add up to a multiple of [`ALIGNMENT`].
    End,
    /// The start, of pages that lie at this address.
    At(u64),
}

pub struct Guarded {
    /// The first byte after the lower guard.
    pages: *mut u8,
    length: usize,
    contents: std::ops::Range<usize>,
}

impl Guarded {
    /// The contents start `skew` bytes after an aligned address.
    pub fn new(contents: &[u8], edge: Edge, skew: usize) -> Self {
        let length = (skew + contents.len()).next_multiple_of(PAGE);
        let (wanted, fixed) = match edge {
            Edge::At(address) => (address as usize - GUARD, libc::MAP_FIXED_NOREPLACE),
            Edge::Start | Edge::End => (0, 0),
        };
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | fixed;
        // SAFETY: a new anonymous mapping replaces nothing, and the pages that open lie inside it.
        let pages = unsafe {
            let mapping = libc::mmap(
                ptr::without_provenance_mut(wanted),
                length + 2 * GUARD,
                libc::PROT_NONE,
                flags,
                -1,
                0,
            );
            assert_ne!(mapping, libc::MAP_FAILED);
            assert_eq!(
                libc::mprotect(mapping.byte_add(GUARD), length, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            mapping.byte_add(GUARD).cast::<u8>()
        };
        let start = match edge {
            Edge::Start | Edge::At(_) => skew,
            Edge::End => length - (skew + contents.len()).next_multiple_of(ALIGNMENT) + skew,
        };
        // SAFETY: the pages are writable, and nothing else points into them yet.
        let bytes = unsafe { slice::from_raw_parts_mut(pages, length) };
        bytes.fill(FILLER);
        bytes[start..][..contents.len()].copy_from_slice(contents);
        Self { pages, length, contents: start..start + contents.len() }
    }

    pub fn address(&self) -> *mut u8 {
        self.pages.wrapping_add(self.contents.start)
    }

    /// Nothing, if something wrote beside them.
    pub fn contents(&self) -> Option<Vec<u8>> {
        // SAFETY: the pages are readable, and no kernel runs during this call.
        let bytes = unsafe { slice::from_raw_parts(self.pages, self.length) };
        let mut beside = bytes[..self.contents.start].iter().chain(&bytes[self.contents.end..]);
        beside.all(|&byte| byte == FILLER).then(|| bytes[self.contents.clone()].to_vec())
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // SAFETY: the range is the mapping that `new` made, and nothing uses it any more.
        unsafe { libc::munmap(self.pages.sub(GUARD).cast(), self.length + 2 * GUARD) };
    }
}
