//! Entry points of command queues, and the commands that only order others.

use std::sync::Arc;

use opencl_sys::*;

use super::argument::{Out, Unused};
use super::enqueue::Links;
use super::info::{Info, unknown_query};
use crate::error::{Result, bail};
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::event::Events;
use crate::object::handle::{self, Object};
use crate::object::queue::{Command, Queue};
use crate::object::work::Work;
use crate::validate;
use crate::validate::list::{List, Properties};

pub fn create(
    context: Arc<Context>,
    device: Arc<Device>,
    flags: cl_command_queue_properties,
) -> Result<Arc<Queue>> {
    validate::device::among(&context.devices, &device)?;
    Ok(Queue::new(context, device, validate::queue::flags(flags)?, Vec::new()))
}

pub fn create_with_properties(
    context: Arc<Context>,
    device: Arc<Device>,
    properties: Properties<cl_queue_properties>,
) -> Result<Arc<Queue>> {
    validate::device::among(&context.devices, &device)?;
    Ok(Queue::new(context, device, validate::queue::properties(&properties)?, properties.0))
}

pub fn info(queue: Arc<Queue>, name: cl_command_queue_info) -> Result<Info> {
    Ok(match name {
        CL_QUEUE_CONTEXT => Info::handle(&queue.context),
        CL_QUEUE_DEVICE => Info::handle(&queue.device),
        CL_QUEUE_REFERENCE_COUNT => Info::uint(queue.handle().references()),
        CL_QUEUE_PROPERTIES => Info::ulong(queue.flags.bits()),
        CL_QUEUE_PROPERTIES_ARRAY => Info::ulongs(queue.properties.iter().copied()),
        CL_QUEUE_DEVICE_DEFAULT => Info::size(0),
        CL_QUEUE_SIZE => bail!(CL_INVALID_COMMAND_QUEUE, "only a device queue has a size"),
        _ => return Err(unknown_query(name)),
    })
}

pub fn set_property(_: Arc<Queue>, _: Unused) -> Result<()> {
    bail!(CL_INVALID_OPERATION, "the properties of a queue cannot change since OpenCL 1.1")
}

/// Every command is submitted as soon as it is ready.
pub fn flush(_: Arc<Queue>) -> Result<()> {
    Ok(())
}

pub fn finish(queue: Arc<Queue>) -> Result<()> {
    queue.finish()
}

pub fn marker(queue: Arc<Queue>, links: Links) -> Result<()> {
    links.enqueue(&queue, CL_COMMAND_MARKER, Work::Nothing)
}

pub fn barrier(queue: Arc<Queue>, links: Links) -> Result<()> {
    links.enqueue(&queue, CL_COMMAND_BARRIER, Work::Nothing)
}

pub fn legacy_marker(queue: Arc<Queue>, event: Out<cl_event>) -> Result<()> {
    event.require("the place for the marker's event")?;
    let command = Command { wants_event: true, ..ordering(CL_COMMAND_MARKER, Events::new()) };
    queue.enqueue(command)?.inspect(|marker| event.set(handle::retain(marker)));
    Ok(())
}

pub fn legacy_barrier(queue: Arc<Queue>) -> Result<()> {
    queue.enqueue(ordering(CL_COMMAND_BARRIER, Events::new())).map(drop)
}

pub fn wait_for_events(queue: Arc<Queue>, events: List<cl_event>) -> Result<()> {
    let events = validate::queue::awaited(Some(&queue.context), &events)?;
    queue.enqueue(ordering(CL_COMMAND_BARRIER, events)).map(drop)
}

fn ordering(command_type: cl_command_type, wait_list: Events) -> Command {
    Command { command_type, work: Work::Nothing, wait_list, blocking: false, wants_event: false }
}
