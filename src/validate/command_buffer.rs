//! Checks for creating command buffers, recording to them, and enqueuing them.

use std::sync::Arc;

use opencl_sys::*;

use super::context::owns;
use super::flags::known;
use super::list::{List, Properties};
use crate::error::{Result, bail, code, ensure};
use crate::object::command_buffer::{CommandBuffer, Fields, Options, Setup, Stage};
use crate::object::handle;
use crate::object::queue::Queue;

/// As in Khronos's headers. `opencl_sys` has another number.
const BUFFER_ASSERTS: cl_command_buffer_properties_khr = 0x12B7;

bitflags::bitflags! {
    struct Asserts: cl_mutable_dispatch_asserts_khr {
        const NO_ADDITIONAL_GROUPS = CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
    }
}

pub fn only_queue(queues: &List<cl_command_queue>) -> Result<Arc<Queue>> {
    match *queues.required("list of queues")? {
        [queue] => handle::resolve(queue),
        _ => bail!(CL_INVALID_VALUE, "a command buffer has one queue, not {}", queues.count()),
    }
}

pub fn options(properties: Properties<cl_command_buffer_properties_khr>) -> Result<Options> {
    let [bits, asserts] =
        properties.values([CL_COMMAND_BUFFER_FLAGS_KHR, BUFFER_ASSERTS], code!(CL_INVALID_VALUE))?;
    let flags = known(bits.unwrap_or(0), "command buffer's flags")?;
    Ok(Options { flags, bounds_groups: bounds_groups(asserts)?, properties: properties.0 })
}

fn bounds_groups(asserts: Option<cl_mutable_dispatch_asserts_khr>) -> Result<bool> {
    let asserts: Asserts = known(asserts.unwrap_or(0), "assertions")?;
    Ok(asserts.contains(Asserts::NO_ADDITIONAL_GROUPS))
}

pub fn recording(buffer: &CommandBuffer, queue: cl_command_queue) -> Result<()> {
    ensure!(queue.is_null(), CL_INVALID_COMMAND_QUEUE, "a command takes its buffer's queue, not {queue:?}");
    ensure!(
        buffer.stage() == Stage::Recording,
        CL_INVALID_OPERATION,
        "the command buffer has been finalized"
    );
    Ok(())
}

pub fn sync_points(buffer: &CommandBuffer, list: &List<cl_sync_point_khr>) -> Result<()> {
    let (code, count) = (code!(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR), buffer.command_count());
    match list
        .optional("list of sync points", code)?
        .iter()
        .find(|&&point| !(1..=count).contains(&(point as usize)))
    {
        Some(point) => bail!({ code }, "{point} is not a sync point of the command buffer"),
        None => Ok(()),
    }
}

/// The fields that a launch's properties leave open.
pub fn updatable(
    buffer: &CommandBuffer,
    properties: &Properties<cl_command_properties_khr>,
    setup: &Setup,
) -> Result<Fields> {
    let names = [CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ASSERTS_KHR];
    let [bits, asserts] = properties.values(names, code!(CL_INVALID_VALUE))?;
    let is_bounded = bounds_groups(asserts)? || buffer.options.bounds_groups;
    let is_countable = !is_bounded || setup.range.local_size.is_some();
    ensure!(is_countable, CL_INVALID_VALUE, "a launch with a bound on its groups needs a local size");
    bits.map_or(Ok(Fields::all()), |bits| known(bits, "updatable fields"))
}

/// Checks what only a launch may be recorded with.
pub fn plain_command(properties: &Properties<cl_command_properties_khr>, wants_handle: bool) -> Result<()> {
    properties.values([], code!(CL_INVALID_VALUE))?;
    ensure!(!wants_handle, CL_INVALID_VALUE, "only a launch has a mutable handle");
    Ok(())
}

/// The queue on which a buffer is replayed.
pub fn replaying_queue(buffer: &CommandBuffer, queues: &List<cl_command_queue>) -> Result<Arc<Queue>> {
    if queues.is_null() && queues.count() == 0 {
        return Ok(buffer.queue.clone());
    }
    let queue = only_queue(queues)?;
    owns(&buffer.queue.context, &*queue)?;
    let is_alike = Arc::ptr_eq(&queue.device, &buffer.queue.device);
    ensure!(is_alike, CL_INVALID_DEVICE, "the command buffer was recorded for another device");
    Ok(queue)
}
