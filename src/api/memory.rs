//! Entry points that create, query, map and migrate memory objects.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use super::argument::Argument;
use super::enqueue::Links;
use super::info::{Info, unknown_query};
use crate::error::Result;
use crate::object::callback::ObjectCallback;
use crate::object::context::Context;
use crate::object::handle::Object;
use crate::object::memory::{Form, Memory, MemoryFlags, Storage};
use crate::object::queue::Queue;
use crate::object::region::{HostPointer, Region, Shape, Transfer};
use crate::object::work::Work;
use crate::validate;
use crate::validate::list::{List, Properties};
use crate::validate::memory::Contents;

pub fn create_buffer(
    context: Arc<Context>,
    flags: cl_mem_flags,
    size: usize,
    host: Option<HostPointer>,
) -> Result<Arc<Memory>> {
    create_buffer_with_properties(context, Properties::default(), flags, size, host)
}

pub fn create_buffer_with_properties(
    context: Arc<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host: Option<HostPointer>,
) -> Result<Arc<Memory>> {
    let properties = validate::memory::buffer_properties(properties)?;
    let flags = validate::memory::flags(flags)?;
    validate::memory::buffer_size(size)?;
    let contents = validate::memory::contents(flags, host)?;
    validate::shared::fits(&context, host, size)?;
    let buffer = Memory::new(context, Form::Buffer, flags, properties, size, storage(&contents, size)?);
    initialize(buffer, &contents, Shape::linear(0, size))
}

pub fn storage(contents: &Contents, size: usize) -> Result<Storage> {
    match *contents {
        Contents::SharedWith(host) => Ok(Storage::Host(host)),
        Contents::Undefined | Contents::CopyOf(_) => Storage::allocate(size),
    }
}

/// Gives a new object its first bytes, which have the same shape in the host's memory.
pub fn initialize(memory: Arc<Memory>, contents: &Contents, all: Shape) -> Result<Arc<Memory>> {
    if let Contents::CopyOf(host) = *contents {
        let (source, target) = (Region::of_host(host, all), Region::of(&memory, all));
        Work::Copy(Transfer { source, target }).run(&memory.context.devices[0], None, &|| {})?;
    }
    Ok(memory)
}

impl Argument<(cl_buffer_create_type, *const c_void)> for cl_buffer_region {
    unsafe fn from_raw((create_type, region): (cl_buffer_create_type, *const c_void)) -> Result<Self> {
        validate::memory::create_type(create_type)?;
        validate::pointer::non_null(region, "the region")?;
        // SAFETY: the caller's promise, for this type.
        Ok(unsafe { region.cast::<Self>().read_unaligned() })
    }
}

pub fn create_sub_buffer(
    parent: Arc<Memory>,
    flags: cl_mem_flags,
    region: cl_buffer_region,
) -> Result<Arc<Memory>> {
    let flags = validate::memory::inherited_flags(&parent, flags)?;
    validate::memory::sub_buffer(&parent, &region)?;
    let context = parent.context.clone();
    let storage = Storage::Part { parent, offset: region.origin };
    Ok(Memory::new(context, Form::Buffer, flags, Vec::new(), region.size, storage))
}

pub fn info(memory: Arc<Memory>, name: cl_mem_info) -> Result<Info> {
    Ok(match name {
        CL_MEM_TYPE => Info::uint(memory.object_type()),
        CL_MEM_FLAGS => Info::ulong(memory.flags.bits()),
        CL_MEM_SIZE => Info::size(memory.size),
        CL_MEM_HOST_PTR if memory.flags.contains(MemoryFlags::USE_HOST_PTR) => Info::size(memory.address()),
        CL_MEM_HOST_PTR => Info::size(0),
        CL_MEM_MAP_COUNT => Info::uint(memory.map_count() as cl_uint),
        CL_MEM_REFERENCE_COUNT => Info::uint(memory.handle().references()),
        CL_MEM_CONTEXT => Info::handle(&memory.context),
        CL_MEM_ASSOCIATED_MEMOBJECT => Info::optional_handle(memory.parent().map(|(parent, _)| parent)),
        CL_MEM_OFFSET => Info::size(memory.parent().map_or(0, |(_, offset)| offset)),
        CL_MEM_USES_SVM_POINTER => Info::bool(
            memory.flags.contains(MemoryFlags::USE_HOST_PTR)
                && memory.context.shared.room_at(memory.address()).is_some(),
        ),
        CL_MEM_DEVICE_ADDRESS_EXT => {
            validate::memory::has_fixed_address(&memory)?;
            Info::sizes(memory.context.devices.iter().map(|_| memory.address()))
        }
        CL_MEM_PROPERTIES => Info::ulongs(memory.properties.iter().copied()),
        _ => return Err(unknown_query(name)),
    })
}

pub fn add_destructor(memory: Arc<Memory>, callback: Option<ObjectCallback>) -> Result<()> {
    memory.destructors.push(validate::pointer::given(callback, "the callback")?);
    Ok(())
}

pub fn map_buffer(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    links: Links,
) -> Result<*mut c_void> {
    let shape = Shape::linear(offset, size);
    validate::transfer::buffer_region(&queue, &buffer, shape)?;
    validate::memory::mapped_size(size)?;
    map(&queue, CL_COMMAND_MAP_BUFFER, &buffer, shape, flags, links.blocking(blocking))
}

/// Maps a part of any memory object. The caller has checked its bounds.
pub fn map(
    queue: &Arc<Queue>,
    command_type: cl_command_type,
    memory: &Arc<Memory>,
    shape: Shape,
    flags: cl_map_flags,
    links: Links,
) -> Result<*mut c_void> {
    let access = validate::memory::map_flags(flags)?;
    validate::memory::host_access(memory, access)?;
    let address = memory.map(shape, access)?;
    if let Err(error) = links.enqueue(queue, command_type, Work::Hold(vec![memory.clone()])) {
        memory.unmap(address)?;
        return Err(error);
    }
    Ok(address as *mut c_void)
}

pub fn unmap(queue: Arc<Queue>, memory: Arc<Memory>, address: *mut c_void, links: Links) -> Result<()> {
    validate::context::owns(&queue.context, &*memory)?;
    links.check(&queue)?;
    memory.unmap(address.addr())?;
    links.enqueue(&queue, CL_COMMAND_UNMAP_MEM_OBJECT, Work::Hold(vec![memory]))
}

/// The host and all devices share one memory, so nothing moves.
pub fn migrate(
    queue: Arc<Queue>,
    objects: List<cl_mem>,
    flags: cl_mem_migration_flags,
    links: Links,
) -> Result<()> {
    let objects = validate::memory::migrated(&queue.context, &objects)?;
    validate::memory::migration_flags(flags)?;
    links.enqueue(&queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, Work::Hold(objects))
}
