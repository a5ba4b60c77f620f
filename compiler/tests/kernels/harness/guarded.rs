//! Memory next to a page that faults.

use std::{ptr, slice};

use ferrocl_protocol::abi::ALIGNMENT;

const PAGE: usize = 4096;
/// Wide enough to stop a gang's stride as well as its last lane.
const GUARD: usize = 64 * PAGE;

/// Fills what lies between the contents and the guards.
pub const FILLER: u8 = 0xa5;

#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Start,
    /// Exact for a size that is a multiple of [`ALIGNMENT`].
    End,
}

pub struct Guarded {
    /// The first byte after the lower guard.
    pages: *mut u8,
    length: usize,
    contents: std::ops::Range<usize>,
}

impl Guarded {
    pub fn new(contents: &[u8], edge: Edge) -> Self {
        let length = contents.len().next_multiple_of(PAGE);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping replaces nothing, and the pages that open lie inside it.
        let pages = unsafe {
            let mapping = libc::mmap(ptr::null_mut(), length + 2 * GUARD, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            assert_eq!(
                libc::mprotect(mapping.byte_add(GUARD), length, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            mapping.byte_add(GUARD).cast::<u8>()
        };
        let start = match edge {
            Edge::Start => 0,
            Edge::End => length - contents.len().next_multiple_of(ALIGNMENT),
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
