//! Checks for creating command buffers, recording to them, and enqueuing them.

use std::sync::Arc;

use opencl_sys::*;

use super::context::owns;
use super::launch;
use super::list::{List, Properties};
use crate::error::{Result, bail, code, ensure};
use crate::object::command_buffer::{
    BufferFlags, CommandBuffer, Dispatch, Fields, Options, PreparedDispatch, Setup, Stage,
};
use crate::object::handle;
use crate::object::queue::Queue;

/// As in Khronos's headers. `opencl_sys` has another number.
const BUFFER_ASSERTS: cl_command_buffer_properties_khr = 0x12B7;

pub fn only_queue(queues: &List<cl_command_queue>) -> Result<Arc<Queue>> {
    match *queues.required("list of queues")? {
        [queue] => handle::resolve(queue),
        _ => bail!(CL_INVALID_VALUE, "a command buffer has one queue, not {}", queues.count()),
    }
}

pub fn options(properties: Properties<cl_command_buffer_properties_khr>) -> Result<Options> {
    let [bits, asserts] =
        properties.values([CL_COMMAND_BUFFER_FLAGS_KHR, BUFFER_ASSERTS], code!(CL_INVALID_VALUE))?;
    let bits = bits.unwrap_or(0);
    let Some(flags) = BufferFlags::from_bits(bits) else {
        bail!(CL_INVALID_VALUE, "the command buffer's flags {bits:#x} have unknown bits");
    };
    Ok(Options { flags, bounds_groups: bounds_groups(asserts)?, properties: properties.0 })
}

fn bounds_groups(asserts: Option<cl_mutable_dispatch_asserts_khr>) -> Result<bool> {
    match asserts.unwrap_or(0) {
        0 => Ok(false),
        CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR => Ok(true),
        bits => bail!(CL_INVALID_VALUE, "the assertions {bits:#x} have unknown bits"),
    }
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
    let bits = bits.unwrap_or(Fields::all().bits());
    let Some(fields) = Fields::from_bits(bits) else {
        bail!(CL_INVALID_VALUE, "the updatable fields {bits:#x} have unknown bits");
    };
    Ok(fields)
}

/// Arguments may be missing only if an update can bring them.
pub fn plan(buffer: &CommandBuffer, updatable: Fields, setup: Setup) -> Result<PreparedDispatch> {
    let Setup { kernel, range } = &setup;
    let may_wait =
        buffer.options.flags.contains(BufferFlags::MUTABLE) && updatable.contains(Fields::ARGUMENTS);
    if may_wait && !kernel.has_all_arguments() {
        launch::function(&buffer.queue, kernel, *range)?;
        return Ok(PreparedDispatch { setup, work: None });
    }
    Ok(PreparedDispatch { work: Some(launch::launch(&buffer.queue, kernel, *range)?), setup })
}

/// A recorded launch with another setup.
pub fn update(buffer: &CommandBuffer, dispatch: &Dispatch, setup: Setup) -> Result<PreparedDispatch> {
    let is_uniform = |Setup { kernel, range }: &Setup| {
        let local = range.given_size(kernel.signature_for(&buffer.queue.device));
        range.global_size.contains(&0) || local.is_none_or(|local| range.is_divided_by(local))
    };
    let plan = plan(buffer, dispatch.definition.updatable, setup)?;
    let (was_uniform, range) = (is_uniform(&dispatch.setup()), plan.setup.range);
    ensure!(
        is_uniform(&plan.setup) == was_uniform,
        CL_INVALID_OPERATION,
        "the groups of the range {:?} must stay {}uniform",
        range.global_size,
        if was_uniform { "" } else { "non-" }
    );
    Ok(plan)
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
