//! Checks for shared virtual memory. Kernels reach all of the host's memory, so any address is shared.

use ferrocl_protocol::abi::ALIGNMENT;
use opencl_sys::*;

use super::memory;
use crate::error::{Result, bail, ensure};
use crate::object::context::Context;
use crate::object::memory::MemoryFlags;
use crate::object::region::{HostPointer, Region, Shape};

pub fn allocation(flags: cl_svm_mem_flags, size: usize, alignment: cl_uint) -> Result<()> {
    const SHARING: cl_svm_mem_flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    ensure!(
        flags & SHARING != CL_MEM_SVM_ATOMICS,
        CL_INVALID_VALUE,
        "flags {flags:#x} ask for atomics without fine grain"
    );
    let access = memory::flags(flags & !SHARING)?;
    ensure!(
        MemoryFlags::KERNEL_ACCESS.contains(access),
        CL_INVALID_VALUE,
        "shared memory cannot be {access:?}"
    );
    let is_aligned = alignment == 0 || ALIGNMENT.is_multiple_of(alignment as usize);
    ensure!(is_aligned, CL_INVALID_VALUE, "alignment {alignment} is not a power of two up to {ALIGNMENT}");
    memory::buffer_size(size)
}

pub fn region(address: Option<HostPointer>, size: usize) -> Result<Region> {
    let Some(start) = address else { bail!(CL_INVALID_VALUE, "the address is null") };
    let fits = start.address().checked_add(size).is_some();
    ensure!(fits, CL_INVALID_VALUE, "{size} bytes at {start:x?} exceed any memory");
    Ok(Region::of_host(start, Shape::linear(0, size)))
}

/// Checks that a buffer over a shared allocation stays inside it.
pub fn fits(context: &Context, host: Option<HostPointer>, size: usize) -> Result<()> {
    match host.and_then(|host| context.shared.room_at(host.address())) {
        Some(room) if room < size => {
            bail!(CL_INVALID_BUFFER_SIZE, "the shared memory has {room} bytes, not {size}")
        }
        _ => Ok(()),
    }
}

/// Checks a range to migrate. One in no allocation is the host's memory.
pub fn migrated(context: &Context, address: usize, size: usize) -> Result<()> {
    let fits = address != 0 && context.shared.room_at(address).is_none_or(|room| size <= room);
    ensure!(fits, CL_INVALID_VALUE, "{size} bytes at {address:#x} are not inside shared memory");
    Ok(())
}
