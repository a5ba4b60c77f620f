//! Limits of the device that are the driver's choice.

use crate::cpu::topology;

/// Local memory is ordinary memory. This much of it still leaves room in a core's second-level cache.
pub const LOCAL_BYTES: u64 = 256 << 10;

/// The largest memory object.
pub fn max_allocation() -> usize {
    (topology::memory_bytes() / 2) as usize
}
