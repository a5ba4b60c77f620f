//! Entry points that read, write, copy and fill buffers.

use std::sync::Arc;

use opencl_sys::*;

use super::argument::Argument;
use super::enqueue::{Ending, Links};
use crate::error::Result;
use crate::object::memory::{Access, Memory};
use crate::object::queue::Queue;
use crate::object::region::{HostPointer, Shape};
use crate::object::work::Work;
use crate::validate::list::List;
use crate::validate::transfer::{self as validate, buffer_region};

/// The two sides of a transfer: buffer and host, or source and target.
pub struct Shapes(Shape, Shape);

impl Shapes {
    fn linear(first: usize, second: usize, size: usize) -> Self {
        Self(Shape::linear(first, size), Shape::linear(second, size))
    }
}

type RawRects = (*const usize, *const usize, *const usize, usize, usize, usize, usize);

impl Argument<RawRects> for Shapes {
    unsafe fn from_raw(raw: RawRects) -> Result<Self> {
        let (first, second, extent, first_row, first_slice, second_row, second_slice) = raw;
        // SAFETY: the caller's promise.
        let read = |triple| unsafe { <[usize; 3]>::from_raw(triple) };
        Ok(Self(
            validate::rect(read(first)?, read(extent)?, [first_row, first_slice])?,
            validate::rect(read(second)?, read(extent)?, [second_row, second_slice])?,
        ))
    }
}

pub fn read(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    host: Option<HostPointer>,
    links: Links,
) -> Result<()> {
    let work = with_host(&queue, &buffer, Access::READ, Shapes::linear(offset, 0, size), host)?;
    links.blocking(blocking).enqueue(&queue, CL_COMMAND_READ_BUFFER, work)
}

pub fn write(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    offset: usize,
    size: usize,
    host: Option<HostPointer>,
    links: Links,
) -> Result<()> {
    let work = with_host(&queue, &buffer, Access::WRITE, Shapes::linear(offset, 0, size), host)?;
    links.blocking(blocking).enqueue(&queue, CL_COMMAND_WRITE_BUFFER, work)
}

pub fn read_rect(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    shapes: Shapes,
    host: Option<HostPointer>,
    links: Links,
) -> Result<()> {
    let work = with_host(&queue, &buffer, Access::READ, shapes, host)?;
    links.blocking(blocking).enqueue(&queue, CL_COMMAND_READ_BUFFER_RECT, work)
}

pub fn write_rect(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    shapes: Shapes,
    host: Option<HostPointer>,
    links: Links,
) -> Result<()> {
    let work = with_host(&queue, &buffer, Access::WRITE, shapes, host)?;
    links.blocking(blocking).enqueue(&queue, CL_COMMAND_WRITE_BUFFER_RECT, work)
}

pub fn copy<E: Ending>(
    queue: E::Queue,
    source: Arc<Memory>,
    target: Arc<Memory>,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    ending: E,
) -> Result<()> {
    let work = between(&queue, &source, &target, Shapes::linear(source_offset, target_offset, size))?;
    ending.submit(&queue, CL_COMMAND_COPY_BUFFER, work)
}

pub fn copy_rect<E: Ending>(
    queue: E::Queue,
    source: Arc<Memory>,
    target: Arc<Memory>,
    shapes: Shapes,
    ending: E,
) -> Result<()> {
    validate::rect_pitches(&source, &target, shapes.0.pitch, shapes.1.pitch)?;
    ending.submit(&queue, CL_COMMAND_COPY_BUFFER_RECT, between(&queue, &source, &target, shapes)?)
}

pub fn fill<E: Ending>(
    queue: E::Queue,
    buffer: Arc<Memory>,
    pattern: List<u8>,
    offset: usize,
    size: usize,
    ending: E,
) -> Result<()> {
    let target = buffer_region(&queue, &buffer, Shape::linear(offset, size))?;
    ending.submit(&queue, CL_COMMAND_FILL_BUFFER, Work::Fill(validate::fill(target, offset, &pattern)?))
}

fn with_host(
    queue: &Queue,
    buffer: &Arc<Memory>,
    access: Access,
    shapes: Shapes,
    host: Option<HostPointer>,
) -> Result<Work> {
    validate::with_host(buffer, buffer_region(queue, buffer, shapes.0)?, access, host, shapes.1)
        .map(Work::Copy)
}

fn between(queue: &Queue, source: &Arc<Memory>, target: &Arc<Memory>, shapes: Shapes) -> Result<Work> {
    validate::copy(buffer_region(queue, source, shapes.0)?, buffer_region(queue, target, shapes.1)?)
        .map(Work::Copy)
}
