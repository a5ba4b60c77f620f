//! Entry points of `cl_intel_unified_shared_memory`. All three kinds of allocation are the host's memory.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use super::enqueue::Links;
use super::info::{Info, unknown_query};
use crate::error::Result;
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::queue::Queue;
use crate::object::region::{Fill, HostPointer};
use crate::object::shared::{Unified, UnifiedFlags};
use crate::object::work::Work;
use crate::validate;
use crate::validate::list::{List, Properties};

/// An allocation's properties, size and alignment.
type AllocationRequest = (Properties<cl_mem_properties_intel>, usize, cl_uint);

fn allocate(
    context: &Context,
    kind: cl_unified_shared_memory_type_intel,
    device: Option<Arc<Device>>,
    (properties, size, alignment): AllocationRequest,
) -> Result<*mut c_void> {
    device.iter().try_for_each(|device| validate::device::among(&context.devices, device).map(drop))?;
    let flags = validate::shared::unified_flags(&properties, kind == CL_MEM_TYPE_SHARED_INTEL)?;
    validate::shared::placement(size, alignment)?;
    context.shared.allocate(size, Some(Unified { kind, device, flags }))
}

pub fn on_host(
    context: Arc<Context>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    allocate(&context, CL_MEM_TYPE_HOST_INTEL, None, (properties, size, alignment))
}

pub fn on_device(
    context: Arc<Context>,
    device: Arc<Device>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    allocate(&context, CL_MEM_TYPE_DEVICE_INTEL, Some(device), (properties, size, alignment))
}

pub fn on_both(
    context: Arc<Context>,
    device: Option<Arc<Device>>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    allocate(&context, CL_MEM_TYPE_SHARED_INTEL, device, (properties, size, alignment))
}

pub fn free(context: Arc<Context>, address: *mut c_void) -> Result<()> {
    validate::shared::unified_allocation(&context, address.addr())?;
    context.shared.free(address.addr())
}

pub fn wait_and_free(context: Arc<Context>, address: *mut c_void) -> Result<()> {
    validate::shared::unified_allocation(&context, address.addr())?
        .inspect(|range| context.finish_with(range));
    free(context, address)
}

pub fn info(context: Arc<Context>, address: *const c_void, name: cl_mem_info_intel) -> Result<Info> {
    let (range, unified) = match context.shared.around(address.addr()) {
        Some((range, Some(unified))) => (range, unified),
        _ => (0..0, Unified { kind: CL_MEM_TYPE_UNKNOWN_INTEL, device: None, flags: UnifiedFlags::empty() }),
    };
    Ok(match name {
        CL_MEM_ALLOC_TYPE_INTEL => Info::uint(unified.kind),
        CL_MEM_ALLOC_BASE_PTR_INTEL => Info::size(range.start),
        CL_MEM_ALLOC_SIZE_INTEL => Info::size(range.len()),
        CL_MEM_ALLOC_DEVICE_INTEL => Info::optional_handle(unified.device.as_ref()),
        _ if u64::from(name) == CL_MEM_ALLOC_FLAGS_INTEL => Info::ulong(unified.flags.bits()),
        _ => return Err(unknown_query(name)),
    })
}

pub fn fill(
    queue: Arc<Queue>,
    address: Option<HostPointer>,
    pattern: List<u8>,
    size: usize,
    links: Links,
) -> Result<()> {
    links.enqueue(
        &queue,
        CL_COMMAND_MEMFILL_INTEL,
        Work::Fill(validate::shared::fill(address, &pattern, size)?),
    )
}

/// The older form of [`fill`], which tool chains still look for.
pub fn set_bytes(
    queue: Arc<Queue>,
    address: Option<HostPointer>,
    value: cl_int,
    size: usize,
    links: Links,
) -> Result<()> {
    let (target, pattern) = (validate::shared::region(address, size)?, [value as u8].as_slice().into());
    links.enqueue(&queue, CL_COMMAND_MEMFILL_INTEL, Work::Fill(Fill { target, pattern }))
}

pub fn copy(
    queue: Arc<Queue>,
    blocking: bool,
    target: Option<HostPointer>,
    source: Option<HostPointer>,
    size: usize,
    links: Links,
) -> Result<()> {
    links.blocking(blocking).enqueue(
        &queue,
        CL_COMMAND_MEMCPY_INTEL,
        Work::Copy(validate::shared::copy(target, source, size)?),
    )
}

pub fn migrate(
    queue: Arc<Queue>,
    address: *const c_void,
    size: usize,
    flags: cl_mem_migration_flags,
    links: Links,
) -> Result<()> {
    validate::shared::migrated(&queue.context, address.addr(), size)?;
    validate::memory::migration_flags(flags)?;
    links.enqueue(&queue, CL_COMMAND_MIGRATEMEM_INTEL, Work::Nothing)
}

pub fn advise(
    queue: Arc<Queue>,
    address: *const c_void,
    size: usize,
    advice: cl_mem_advice_intel,
    links: Links,
) -> Result<()> {
    validate::shared::migrated(&queue.context, address.addr(), size)?;
    validate::shared::advice(advice)?;
    links.enqueue(&queue, CL_COMMAND_MEMADVISE_INTEL, Work::Nothing)
}
