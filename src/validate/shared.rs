//! Checks for shared virtual memory. Kernels reach all of the host's memory, so any address is shared.

use std::ops::Range;

use ferrocl_abi::ALIGNMENT;
use opencl_sys::*;

use super::list::{List, Properties};
use super::{memory, pointer, transfer};
use crate::error::{Result, bail, code, ensure, error};
use crate::object::context::Context;
use crate::object::memory::MemoryFlags;
use crate::object::region::{Fill, HostPointer, Region, Shape, Transfer};
use crate::object::shared::UnifiedFlags;

bitflags::bitflags! {
    /// What `cl_svm_mem_flags` adds to the flags of a memory object.
    #[derive(PartialEq)]
    struct SharingFlags: cl_svm_mem_flags {
        const FINE_GRAIN = CL_MEM_SVM_FINE_GRAIN_BUFFER;
        const ATOMICS = CL_MEM_SVM_ATOMICS;
    }
}

pub fn allocation(flags: cl_svm_mem_flags, size: usize, alignment: cl_uint) -> Result<()> {
    let sharing = SharingFlags::from_bits_truncate(flags);
    ensure!(
        sharing != SharingFlags::ATOMICS,
        CL_INVALID_VALUE,
        "flags {flags:#x} ask for atomics without fine grain"
    );
    let access = memory::flags(flags & !sharing.bits())?;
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
) -> Result<UnifiedFlags> {
    let [bits] = properties.values([CL_MEM_ALLOC_FLAGS_INTEL], code!(CL_INVALID_PROPERTY))?;
    let bits = bits.unwrap_or(0);
    let places = |flags: &UnifiedFlags| flags.difference(UnifiedFlags::WRITE_COMBINED).iter().count();
    let flags = UnifiedFlags::from_bits(bits).filter(|flags| places(flags) <= usize::from(is_shared));
    flags.ok_or_else(|| error!(CL_INVALID_PROPERTY, "this allocation cannot have flags {bits:#x}"))
}

/// The unified allocation that starts at an address, unless that is null.
pub fn unified_allocation(context: &Context, start: usize) -> Result<Option<Range<usize>>> {
    match context.shared.around(start) {
        Some((range, Some(_))) if range.start == start => Ok(Some(range)),
        _ if start == 0 => Ok(None),
        _ => bail!(CL_INVALID_VALUE, "{start:#x} is not a unified allocation of the context"),
    }
}

pub fn advice(advice: cl_mem_advice_intel) -> Result<()> {
    ensure!(advice == 0, CL_INVALID_VALUE, "the device knows no advice {advice:#x}");
    Ok(())
}

pub fn placement(size: usize, alignment: cl_uint) -> Result<()> {
    let is_aligned = alignment == 0 || ALIGNMENT.is_multiple_of(alignment as usize);
    ensure!(is_aligned, CL_INVALID_VALUE, "alignment {alignment} is not a power of two up to {ALIGNMENT}");
    memory::buffer_size(size)
}

pub fn region(address: Option<HostPointer>, size: usize) -> Result<Region> {
    let start = pointer::given(address, "the address")?;
    let fits = start.address().checked_add(size).is_some();
    ensure!(fits, CL_INVALID_VALUE, "{size} bytes at {start:x?} exceed any memory");
    Ok(Region::of_host(start, Shape::linear(0, size)))
}

pub fn copy(target: Option<HostPointer>, source: Option<HostPointer>, size: usize) -> Result<Transfer> {
    transfer::copy(region(source, size)?, region(target, size)?)
}

pub fn fill(address: Option<HostPointer>, pattern: &List<u8>, size: usize) -> Result<Fill> {
    let target = region(address, size)?;
    let address = target.shape().offset;
    transfer::fill(target, address, pattern)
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
