//! The storage of buffers and images.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::RangeInclusive;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering};

use ferrocl_abi::{ALIGNMENT, TABLE_ALIGNMENT};

use crate::cpu::topology;
use crate::lock::{Mutex, rank};
use crate::os::arch::CACHE_WAY_BYTES;
use crate::os::{Mapping, PerProcess, huge_page_bytes, machine};

/// Allocations from this size on start at different offsets. Otherwise `a[i]`, `b[i]` and `c[i]` would
/// compete for one cache set, and loads would wait for unrelated stores.
const STAGGERED_BYTES: usize = 128 << 10;
const STAGGER_STEPS: usize = 8;
const STAGGER_STEP_BYTES: usize = CACHE_WAY_BYTES + CACHE_WAY_BYTES / STAGGER_STEPS;
const STAGGER_ROOM: usize = (STAGGER_STEPS - 1) * STAGGER_STEP_BYTES;

/// Kernels written for GPUs get away with a range that is rounded up to whole groups, and no guard. So each
/// allocation has as much room after it as it has bytes, within these bounds: in one dimension for 4096 elements
/// of 16 bytes, and in two for as many rows again. Room that nothing touches takes no memory.
const OVERRUN_BYTES: RangeInclusive<usize> = 64 << 10..=16 << 20;
/// But it gives each allocation a page of its own. Past so many, a small one gets only a little room.
const ROOMY_ALLOCATIONS: usize = 1 << 14;
const TIGHT_OVERRUN_BYTES: usize = 256;

/// Freed mappings, oldest first. Reusing one saves the system from clearing its pages.
static SPARES: PerProcess<Mutex<rank::SpareMappings, Vec<Mapping>>> = PerProcess::new();
const MAX_SPARES: usize = 16;
/// Spares take at most one part in this many of the device's memory.
const SPARE_SHARE: u64 = 32;

/// Memory with unspecified contents, aligned for every OpenCL type.
pub struct Allocation {
    start: NonNull<u8>,
    backing: Option<Backing>,
    _reservation: Reservation,
}

/// A share of the system's memory. Linux promises more than it has, and kills the process that takes it up.
struct Reservation(usize);

static RESERVED_BYTES: AtomicUsize = AtomicUsize::new(0);
static RESERVATIONS: AtomicUsize = AtomicUsize::new(0);
/// Allocations leave one part in this many of the system's memory to the rest of the process.
const HOST_SHARE: u64 = 16;

impl Reservation {
    fn new(size: usize) -> Option<Self> {
        let system = machine::memory_bytes();
        let add =
            |sum: usize| sum.checked_add(size).filter(|&sum| sum as u64 <= system - system / HOST_SHARE);
        RESERVED_BYTES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).ok()?;
        RESERVATIONS.fetch_add(1, Ordering::Relaxed);
        Some(Self(size))
    }

    fn overrun_bytes(&self) -> usize {
        let is_crowded = RESERVATIONS.load(Ordering::Relaxed) > ROOMY_ALLOCATIONS;
        self.0.clamp(
            if is_crowded { TIGHT_OVERRUN_BYTES } else { *OVERRUN_BYTES.start() },
            *OVERRUN_BYTES.end(),
        )
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        RESERVED_BYTES.fetch_sub(self.0, Ordering::Relaxed);
        RESERVATIONS.fetch_sub(1, Ordering::Relaxed);
    }
}

enum Backing {
    Heap(NonNull<u8>, Layout),
    Pages(Mapping),
}

// SAFETY: an allocation owns its memory and hands out only a raw pointer to it.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// `None` if the system has no such memory.
    pub fn new(size: usize) -> Option<Self> {
        static SERIAL: AtomicUsize = AtomicUsize::new(0);
        let reservation = Reservation::new(size)?;
        let roomy = size + reservation.overrun_bytes();
        let (offset, padded) = if size < STAGGERED_BYTES {
            (0, roomy)
        } else {
            let step = SERIAL.fetch_add(1, Ordering::Relaxed) % STAGGER_STEPS;
            (step * STAGGER_STEP_BYTES, roomy + STAGGER_ROOM)
        };
        let (base, backing) = if size < huge_page_bytes() {
            let alignment = size.next_power_of_two().clamp(ALIGNMENT, TABLE_ALIGNMENT);
            let layout = Layout::from_size_align(padded, alignment).ok()?;
            // SAFETY: the size is not zero. The driver's own heap would spend its reserve on this.
            let base = NonNull::new(unsafe { System.alloc(layout) })?;
            (base.as_ptr(), Backing::Heap(base, layout))
        } else {
            let mapping = take_spare(padded).or_else(|| map(padded))?;
            (mapping.start(), Backing::Pages(mapping))
        };
        Some(Self {
            start: NonNull::new(base.wrapping_add(offset))?,
            backing: Some(backing),
            _reservation: reservation,
        })
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        match self.backing.take() {
            // SAFETY: the block was allocated with this layout.
            Some(Backing::Heap(base, layout)) => unsafe { System.dealloc(base.as_ptr(), layout) },
            Some(Backing::Pages(mapping)) => keep_spare(mapping),
            None => {}
        }
    }
}

fn map(size: usize) -> Option<Mapping> {
    Mapping::huge(size).ok().or_else(|| {
        SPARES.get().lock().clear();
        Mapping::huge(size).ok()
    })
}

fn take_spare(size: usize) -> Option<Mapping> {
    let mut spares = SPARES.get().lock();
    let fits = |spare: &Mapping| spare.size().checked_sub(size).is_some_and(|waste| waste <= size / 4);
    let index = spares.iter().rposition(fits)?;
    Some(spares.remove(index))
}

fn keep_spare(mut mapping: Mapping) {
    let limit = (topology::memory_bytes() / SPARE_SHARE) as usize;
    if mapping.size() > limit {
        return;
    }
    mapping.abandon_contents();
    let mut spares = SPARES.get().lock();
    spares.push(mapping);
    while spares.len() > MAX_SPARES || spares.iter().map(Mapping::size).sum::<usize>() > limit {
        spares.remove(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allocations_are_aligned_and_writable_to_their_end() {
        for size in
            [1, 1000, STAGGERED_BYTES, huge_page_bytes(), 3 * huge_page_bytes() + 1].repeat(STAGGER_STEPS)
        {
            let allocation = Allocation::new(size).unwrap();
            assert_eq!(allocation.start().addr() % ALIGNMENT, 0);
            // SAFETY: the allocation has this size, and its room for overruns.
            unsafe { allocation.start().write_bytes(7, size + OVERRUN_BYTES.start()) };
        }
    }

    #[test]
    fn impossible_sizes_are_refused() {
        assert!(
            [1 << 62, usize::MAX - STAGGER_ROOM, usize::MAX]
                .into_iter()
                .all(|size| Allocation::new(size).is_none())
        );
    }
}
