//! Checks for shared virtual memory. Kernels reach all of the host's memory, so any address is shared.

use ferrocl_abi::ALIGNMENT;
use opencl_sys::*;

use super::list::{List, Properties};
use super::{memory, transfer};
use crate::error::{Result, bail, code, ensure};
use crate::object::context::Context;
use crate::object::memory::MemoryFlags;
use crate::object::region::{HostPointer, Region, Shape};
use crate::object::work::Work;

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
    placement(size, alignment)
}

/// The flags of a unified allocation. Only a shared one has a first place.
pub fn unified_flags(
    properties: &Properties<cl_mem_properties_intel>,
    is_shared: bool,
) -> Result<cl_mem_alloc_flags_intel> {
    const PLACES: [cl_bitfield; 2] =
        [CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL];
    let [flags] = properties.values([CL_MEM_ALLOC_FLAGS_INTEL], code!(CL_INVALID_PROPERTY))?;
    let flags = flags.unwrap_or(0);
    let place = flags & !CL_MEM_ALLOC_WRITE_COMBINED_INTEL;
    ensure!(
        place == 0 || is_shared && PLACES.contains(&place),
        CL_INVALID_PROPERTY,
        "this allocation cannot have flags {flags:#x}"
    );
    Ok(flags)
}

pub fn placement(size: usize, alignment: cl_uint) -> Result<()> {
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

pub fn copy(target: Option<HostPointer>, source: Option<HostPointer>, size: usize) -> Result<Work> {
    transfer::copy(region(source, size)?, region(target, size)?)
}

pub fn fill(address: Option<HostPointer>, pattern: &List<u8>, size: usize) -> Result<Work> {
    let target = region(address, size)?;
    let pattern = transfer::pattern(pattern, target.shape().offset, size)?.into();
    Ok(Work::Fill { target, pattern })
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
