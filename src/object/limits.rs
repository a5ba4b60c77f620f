//! Limits of the device that are the driver's choice.

use crate::cpu::topology;

/// Local memory is ordinary memory. This much of it still leaves room in a core's second-level cache.
pub const LOCAL_BYTES: u64 = 256 << 10;

/// The most pixels along an axis of a 1D or 2D image.
pub const IMAGE_SIDE_2D: usize = 16384;
pub const IMAGE_SIDE_3D: usize = 2048;
pub const IMAGE_LAYERS: usize = 2048;
/// The most pixels in a 1D buffer image.
pub const IMAGE_BUFFER_PIXELS: usize = 1 << 27;

/// The largest memory object.
pub fn max_allocation() -> usize {
    (topology::memory_bytes() / 2) as usize
}
