//! Entry points of `cl_khr_command_buffer`. Most commands are recorded by the functions that enqueue them.

use std::ops::Deref;
use std::sync::Arc;

use opencl_sys::*;

use super::argument::{Argument, Out};
use super::enqueue::{Ending, Links};
use super::info::{Info, unknown_query};
use crate::cpu::NdRange;
use crate::error::Result;
use crate::object::command_buffer::{CommandBuffer, DispatchDefinition, Fields, PreparedDispatch, Setup};
use crate::object::handle::{self, Object, RawHandle};
use crate::object::kernel::Kernel;
use crate::object::queue::Queue;
use crate::object::work::Work;
use crate::validate::command_buffer as validate;
use crate::validate::launch::function;
use crate::validate::list::{List, Properties};

pub fn create(
    queues: List<cl_command_queue>,
    properties: Properties<cl_command_buffer_properties_khr>,
) -> Result<Arc<CommandBuffer>> {
    Ok(CommandBuffer::new(validate::only_queue(&queues)?, validate::options(properties)?))
}

pub fn finalize(buffer: Arc<CommandBuffer>) -> Result<()> {
    buffer.finalize()
}

pub fn enqueue(queues: List<cl_command_queue>, buffer: Arc<CommandBuffer>, links: Links) -> Result<()> {
    let work = buffer.replay()?;
    links.enqueue(&validate::replaying_queue(&buffer, &queues)?, CL_COMMAND_COMMAND_BUFFER_KHR, work)
}

pub fn info(buffer: Arc<CommandBuffer>, name: cl_command_buffer_info_khr) -> Result<Info> {
    Ok(match name {
        CL_COMMAND_BUFFER_NUM_QUEUES_KHR => Info::uint(1),
        CL_COMMAND_BUFFER_QUEUES_KHR => Info::handle(&buffer.queue),
        CL_COMMAND_BUFFER_CONTEXT_KHR => Info::handle(&buffer.queue.context),
        CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => Info::uint(buffer.handle().references()),
        CL_COMMAND_BUFFER_STATE_KHR => Info::uint(buffer.stage() as cl_uint),
        CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => Info::ulongs(buffer.options.properties.iter().copied()),
        _ => return Err(unknown_query(name)),
    })
}

/// The first three parameters of a recorded command.
pub struct Recorder {
    buffer: Arc<CommandBuffer>,
    properties: Properties<cl_command_properties_khr>,
}

type RawRecorder = (RawHandle, cl_command_queue, *const cl_command_properties_khr);

impl Argument<RawRecorder> for Recorder {
    unsafe fn from_raw((buffer, queue, properties): RawRecorder) -> Result<Self> {
        let buffer = handle::resolve(buffer)?;
        validate::recording(&buffer, queue)?;
        // SAFETY: the caller's promise.
        Ok(Self { buffer, properties: unsafe { Properties::from_raw(properties)? } })
    }
}

impl Deref for Recorder {
    type Target = Queue;

    fn deref(&self) -> &Queue {
        &self.buffer.queue
    }
}

/// The last four.
pub struct SyncPoints {
    wait_list: List<cl_sync_point_khr>,
    point: Out<cl_sync_point_khr>,
    handle: Out<cl_mutable_command_khr>,
}

type RawSyncPoints = (cl_uint, *const cl_sync_point_khr, *mut cl_sync_point_khr, *mut cl_mutable_command_khr);

impl Argument<RawSyncPoints> for SyncPoints {
    unsafe fn from_raw((count, list, point, handle): RawSyncPoints) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Self {
                wait_list: List::from_raw((count, list))?,
                point: Out::from_raw(point)?,
                handle: Out::from_raw(handle)?,
            })
        }
    }
}

impl SyncPoints {
    /// Sync points count from 1, so that one that was never set is refused.
    fn name(&self, position: usize) {
        self.point.set(position as cl_sync_point_khr + 1);
    }
}

impl Ending for SyncPoints {
    type Queue = Recorder;

    fn submit(
        self,
        Recorder { buffer, properties }: &Recorder,
        _: cl_command_type,
        work: Work,
    ) -> Result<()> {
        validate::plain_command(properties, self.handle.is_wanted())?;
        validate::sync_points(buffer, &self.wait_list)?;
        buffer.record(work).map(|position| self.name(position))
    }
}

pub fn barrier(recorder: Recorder, points: SyncPoints) -> Result<()> {
    points.submit(&recorder, CL_COMMAND_BARRIER, Work::Nothing)
}

pub fn launch(
    Recorder { buffer, properties }: Recorder,
    kernel: Arc<Kernel>,
    range: NdRange,
    points: SyncPoints,
) -> Result<()> {
    let setup = Setup { kernel: kernel.duplicate(), range };
    let updatable = validate::updatable(&buffer, &properties, &setup)?;
    let prepared = prepare(&buffer, updatable, setup)?;
    validate::sync_points(&buffer, &points.wait_list)?;
    let dispatch =
        buffer.record_launch(DispatchDefinition { kernel, updatable, properties: properties.0 }, prepared)?;
    points.name(dispatch.position);
    if points.handle.is_wanted() {
        points.handle.set(handle::lend(&dispatch));
    }
    Ok(())
}

pub fn prepare(buffer: &CommandBuffer, updatable: Fields, setup: Setup) -> Result<PreparedDispatch> {
    let function = function(&buffer.queue, &setup.kernel, setup.range)?.clone();
    buffer.prepare(&function, updatable, setup)
}
