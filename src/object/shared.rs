//! The memory of a context that kernels are given by address: shared allocations and buffers with a fixed one.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

use opencl_sys::*;

use super::device::Device;
use crate::cpu::{Allocation, MemorySpan};
use crate::error::{Result, ensure, error};
use crate::lock::{Mutex, rank};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct UnifiedFlags: cl_mem_alloc_flags_intel {
        const WRITE_COMBINED = CL_MEM_ALLOC_WRITE_COMBINED_INTEL;
        const FIRST_ON_DEVICE = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
        const FIRST_ON_HOST = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    }
}

#[derive(Default)]
pub struct SharedMemory {
    /// Ordered, since applications give addresses from the middle of a block.
    by_start: Mutex<rank::SharedMemory, BTreeMap<usize, Block>>,
}

struct Block {
    size: usize,
    /// A buffer holds its own.
    allocation: Option<Allocation>,
    unified: Option<Unified>,
}

/// What `cl_intel_unified_shared_memory` tells of an allocation. It changes nothing else.
#[derive(Clone)]
pub struct Unified {
    pub kind: cl_unified_shared_memory_type_intel,
    pub device: Option<Arc<Device>>,
    pub flags: UnifiedFlags,
}

impl SharedMemory {
    pub fn allocate(&self, size: usize, unified: Option<Unified>) -> Result<*mut c_void> {
        let allocation = Allocation::new(size)
            .ok_or_else(|| error!(CL_OUT_OF_RESOURCES, "the system cannot provide {size} bytes"))?;
        let start = allocation.start();
        self.by_start
            .lock()
            .insert(start.expose_provenance(), Block { size, allocation: Some(allocation), unified });
        Ok(start.cast())
    }

    /// Null is no allocation, and no error either.
    pub fn free(&self, start: usize) -> Result<()> {
        let mut blocks = self.by_start.lock();
        let is_known = start == 0 || blocks.get(&start).is_some_and(|block| block.allocation.is_some());
        ensure!(is_known, CL_INVALID_VALUE, "{start:#x} is not a shared allocation of the context");
        blocks.remove(&start);
        Ok(())
    }

    pub(super) fn add_buffer(&self, MemorySpan { address, size }: MemorySpan) {
        self.by_start.lock().insert(address, Block { size, allocation: None, unified: None });
    }

    pub(super) fn remove_buffer(&self, start: usize) {
        self.by_start.lock().remove(&start);
    }

    /// The allocation that an address lies in.
    pub fn around(&self, address: usize) -> Option<(Range<usize>, Option<Unified>)> {
        let blocks = self.by_start.lock();
        let (&start, block) = blocks.range(..=address).next_back()?;
        (block.allocation.is_some() && address - start < block.size)
            .then(|| (start..start + block.size, block.unified.clone()))
    }

    /// The bytes from `address` to the end of the allocation that it lies in.
    pub fn room_at(&self, address: usize) -> Option<usize> {
        self.around(address).map(|(range, _)| range.end - address)
    }

    /// What a kernel may reach from an address. Only the start of a known block has known bounds.
    pub(super) fn span_at(&self, address: usize) -> MemorySpan {
        MemorySpan {
            address,
            size: self.by_start.lock().get(&address).map_or(MemorySpan::UNBOUNDED, |block| block.size),
        }
    }
}
