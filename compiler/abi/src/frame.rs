//! How the driver finds a work-item's private memory, which lies interleaved with that of its neighbours.

/// Where a private pointer to the start of the frame points: anywhere but null.
pub const FRAME_ORIGIN: u64 = 1 << 40;

/// Frames are interleaved in pieces of this many bytes.
pub const WORD: u32 = 4;

/// The frame of one work-item.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    /// The address of its first word.
    pub start: u64,
    /// The distance from each word to the next.
    pub stride: u64,
    pub bytes: u64,
}

impl Frame {
    /// The address of the byte that a private pointer means. `None` for a pointer to anything else.
    pub fn locate(&self, pointer: u64) -> Option<u64> {
        let (offset, word) = (pointer.checked_sub(FRAME_ORIGIN)?, u64::from(WORD));
        (offset < self.bytes).then(|| self.start + offset / word * self.stride + offset % word)
    }
}
