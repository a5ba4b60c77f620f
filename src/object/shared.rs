//! The memory of a context that kernels are given by address: shared allocations and buffers with a fixed one.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::cpu::{Allocation, Span};
use crate::os::lock;

#[derive(Default)]
pub struct SharedMemory {
    by_start: Mutex<BTreeMap<usize, Block>>,
}

struct Block {
    size: usize,
    /// A buffer holds its own.
    allocation: Option<Allocation>,
}

impl SharedMemory {
    /// Gives the address, unless the system has no such memory.
    pub fn allocate(&self, size: usize) -> Option<usize> {
        let allocation = Allocation::new(size)?;
        let start = allocation.start().expose_provenance();
        lock(&self.by_start).insert(start, Block { size, allocation: Some(allocation) });
        Some(start)
    }

    /// Returns whether `start` was an allocation's.
    pub fn free(&self, start: usize) -> bool {
        let mut blocks = lock(&self.by_start);
        blocks.get(&start).is_some_and(|block| block.allocation.is_some()) && blocks.remove(&start).is_some()
    }

    pub(super) fn add_buffer(&self, Span { address, size }: Span) {
        lock(&self.by_start).insert(address, Block { size, allocation: None });
    }

    pub(super) fn remove_buffer(&self, start: usize) {
        lock(&self.by_start).remove(&start);
    }

    /// The bytes from `address` to the end of the allocation that it lies in.
    pub fn room_at(&self, address: usize) -> Option<usize> {
        let blocks = lock(&self.by_start);
        let (start, block) =
            blocks.range(..=address).next_back().filter(|(_, block)| block.allocation.is_some())?;
        (start + block.size).checked_sub(address).filter(|&room| room > 0)
    }

    /// What a kernel may reach from an address. Only the start of a known block has known bounds.
    pub(super) fn span_at(&self, address: usize) -> Span {
        Span { address, size: lock(&self.by_start).get(&address).map_or(Span::UNBOUNDED, |block| block.size) }
    }
}
