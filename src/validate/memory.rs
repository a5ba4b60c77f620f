//! Checks for creating memory objects, and for the host's access to them.

use std::sync::Arc;

use ferrocl_abi::ALIGNMENT;
use opencl_sys::*;

use super::context::owns;
use super::flags::known;
use super::list::{List, Properties, resolve_all};
use crate::error::{Result, bail, code, ensure};
use crate::object::context::Context;
use crate::object::limits;
use crate::object::memory::{Access, Form, Memory, MemoryFlags};
use crate::object::region::{HostPointer, Shape};

bitflags::bitflags! {
    struct MigrationFlags: cl_mem_migration_flags {
        const HOST = CL_MIGRATE_MEM_OBJECT_HOST;
        const CONTENT_UNDEFINED = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    }
}

/// Where the first bytes of a new object come from.
pub enum Contents {
    Undefined,
    CopyOf(HostPointer),
    SharedWith(HostPointer),
}

pub fn flags(bits: cl_mem_flags) -> Result<MemoryFlags> {
    let flags: MemoryFlags = known(bits, "memory flags")?;
    for exclusive in [
        MemoryFlags::KERNEL_ACCESS,
        MemoryFlags::HOST_ACCESS,
        MemoryFlags::USE_HOST_PTR | MemoryFlags::ALLOC_HOST_PTR,
        MemoryFlags::USE_HOST_PTR | MemoryFlags::COPY_HOST_PTR,
    ] {
        let given = flags & exclusive;
        ensure!(given.bits().count_ones() <= 1, CL_INVALID_VALUE, "{given:?} exclude each other");
    }
    Ok(flags)
}

/// The flags of an object that is made from `parent`, whose limits it can narrow but not widen.
pub fn inherited_flags(parent: &Memory, bits: cl_mem_flags) -> Result<MemoryFlags> {
    let mut flags = flags(bits)?;
    ensure!(!flags.intersects(MemoryFlags::PLACEMENT), CL_INVALID_VALUE, "{flags:?} cannot place a part");
    for group in [MemoryFlags::KERNEL_ACCESS, MemoryFlags::HOST_ACCESS] {
        let (ours, theirs) = (flags & group, parent.flags & group);
        let is_unlimited = MemoryFlags::READ_WRITE.contains(theirs);
        if ours.is_empty() {
            flags |= theirs;
        } else {
            let narrows = is_unlimited || ours == theirs || ours == MemoryFlags::HOST_NO_ACCESS;
            ensure!(narrows, CL_INVALID_VALUE, "{ours:?} allows more than the parent's {theirs:?}");
        }
    }
    Ok(flags | (parent.flags & MemoryFlags::PLACEMENT))
}

pub fn image_properties(properties: Properties<cl_mem_properties>) -> Result<Vec<cl_mem_properties>> {
    properties.values([], code!(CL_INVALID_PROPERTY))?;
    Ok(properties.0)
}

pub fn buffer_properties(properties: Properties<cl_mem_properties>) -> Result<Vec<cl_mem_properties>> {
    let [is_fixed] = properties.values([CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT], code!(CL_INVALID_PROPERTY))?;
    ensure!(is_fixed <= Some(1), CL_INVALID_PROPERTY, "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT is not a Boolean");
    Ok(properties.0)
}

pub fn contents(flags: MemoryFlags, host: Option<HostPointer>) -> Result<Contents> {
    let needs_pointer = flags.intersects(MemoryFlags::USE_HOST_PTR | MemoryFlags::COPY_HOST_PTR);
    match host {
        None if needs_pointer => bail!(CL_INVALID_HOST_PTR, "{flags:?} needs a host pointer"),
        None => Ok(Contents::Undefined),
        Some(_) if !needs_pointer => bail!(CL_INVALID_HOST_PTR, "{flags:?} takes no host pointer"),
        Some(host) if flags.contains(MemoryFlags::USE_HOST_PTR) => Ok(Contents::SharedWith(host)),
        Some(host) => Ok(Contents::CopyOf(host)),
    }
}

pub fn buffer_size(size: usize) -> Result<()> {
    let limit = limits::max_allocation();
    ensure!((1..=limit).contains(&size), CL_INVALID_BUFFER_SIZE, "{size} bytes are not from 1 to {limit}");
    Ok(())
}

pub fn create_type(create_type: cl_buffer_create_type) -> Result<()> {
    let is_region = create_type == CL_BUFFER_CREATE_TYPE_REGION;
    ensure!(is_region, CL_INVALID_VALUE, "{create_type:#x} is not a way to create a sub-buffer");
    Ok(())
}

pub fn sub_buffer(parent: &Memory, region: &cl_buffer_region) -> Result<()> {
    let cl_buffer_region { origin, size } = *region;
    buffer(&parent.context, parent)?;
    ensure!(parent.parent().is_none(), CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
    ensure!(size > 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
    bounds(parent, &Shape::linear(origin, size))?;
    let is_aligned = origin.is_multiple_of(ALIGNMENT);
    ensure!(is_aligned, CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin {origin} is not a multiple of {ALIGNMENT}");
    Ok(())
}

/// Checks that `memory` is a buffer of `context`.
pub fn buffer(context: &Context, memory: &Memory) -> Result<()> {
    ensure!(matches!(memory.form, Form::Buffer), CL_INVALID_MEM_OBJECT, "the object is not a buffer");
    owns(context, memory)
}

pub fn bounds(memory: &Memory, shape: &Shape) -> Result<()> {
    let size = memory.size;
    ensure!(shape.end().is_some_and(|end| end <= size), CL_INVALID_VALUE, "{shape:?} leaves {size} bytes");
    Ok(())
}

pub fn has_fixed_address(memory: &Memory) -> Result<()> {
    ensure!(memory.has_fixed_address(), CL_INVALID_OPERATION, "the object was not made with a fixed address");
    Ok(())
}

pub fn migrated(context: &Context, list: &List<cl_mem>) -> Result<Vec<Arc<Memory>>> {
    let objects: Vec<Arc<Memory>> = resolve_all(list.required("list of memory objects")?)?;
    objects.iter().try_for_each(|memory| owns(context, &**memory))?;
    Ok(objects)
}

pub fn migration_flags(bits: cl_mem_migration_flags) -> Result<()> {
    known::<MigrationFlags>(bits, "migration flags").map(drop)
}

pub fn mapped_size(size: usize) -> Result<()> {
    ensure!(size > 0, CL_INVALID_VALUE, "the region to map is empty");
    Ok(())
}

pub fn map_flags(bits: cl_map_flags) -> Result<Access> {
    let is_consistent = |access: &Access| *access == Access::REPLACE || !access.contains(Access::REPLACE);
    let Some(access) = Access::from_bits(bits).filter(is_consistent) else {
        bail!(CL_INVALID_VALUE, "the map flags {bits:#x} are unknown or exclude each other");
    };
    Ok(access)
}

pub fn host_access(memory: &Memory, access: Access) -> Result<()> {
    let limit = memory.flags & MemoryFlags::HOST_ACCESS;
    let may_read = MemoryFlags::HOST_READ_ONLY.contains(limit);
    let may_write = MemoryFlags::HOST_WRITE_ONLY.contains(limit);
    let is_allowed = (may_read || !access.contains(Access::READ)) && (may_write || !access.writes());
    ensure!(is_allowed, CL_INVALID_OPERATION, "{limit:?} forbids {access:?}");
    Ok(())
}
