//! Entry points that read, write, copy, fill and map images.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use super::argument::{Argument, Out};
use super::enqueue::{Ending, Links};
use super::memory;
use crate::error::Result;
use crate::object::image::Pitches;
use crate::object::memory::{Access, Memory};
use crate::object::queue::Queue;
use crate::object::region::{Fill, HostPointer};
use crate::object::work::Work;
use crate::validate::image::{pitch_places, pixels, same_format};
use crate::validate::pointer;
use crate::validate::transfer::{self, buffer_region};

type Triple = [usize; 3];

/// An origin and a region.
pub struct Area(Triple, Triple);

impl Argument<(*const usize, *const usize)> for Area {
    unsafe fn from_raw((origin, extent): (*const usize, *const usize)) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Ok(Self(Triple::from_raw(origin)?, Triple::from_raw(extent)?)) }
    }
}

impl Argument<(usize, usize)> for Pitches {
    unsafe fn from_raw((row, slice): (usize, usize)) -> Result<Self> {
        Ok(Self { row, slice })
    }
}

/// The bits of a `float4`, `int4` or `uint4`.
pub struct Color([u32; 4]);

impl Argument<*const c_void> for Color {
    unsafe fn from_raw(raw: *const c_void) -> Result<Self> {
        pointer::non_null(raw, "the colour")?;
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { raw.cast::<[u32; 4]>().read_unaligned() }))
    }
}

pub fn read(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    blocking: bool,
    area: Area,
    pitches: Pitches,
    host: Option<HostPointer>,
    links: Links,
) -> Result<()> {
    let work = with_host(&queue, &image, Access::READ, area, pitches, host)?;
    links.blocking(blocking).enqueue(&queue, CL_COMMAND_READ_IMAGE, work)
}

pub fn write(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    blocking: bool,
    area: Area,
    pitches: Pitches,
    host: Option<HostPointer>,
    links: Links,
) -> Result<()> {
    let work = with_host(&queue, &image, Access::WRITE, area, pitches, host)?;
    links.blocking(blocking).enqueue(&queue, CL_COMMAND_WRITE_IMAGE, work)
}

fn with_host(
    queue: &Queue,
    image: &Arc<Memory>,
    access: Access,
    Area(origin, extent): Area,
    pitches: Pitches,
    host: Option<HostPointer>,
) -> Result<Work> {
    let pixels = pixels(&queue.context, image, origin, extent)?;
    transfer::with_host(image, pixels.region(), access, host, pixels.elsewhere(0, pitches)?).map(Work::Copy)
}

pub fn copy<E: Ending>(
    queue: E::Queue,
    source: Arc<Memory>,
    target: Arc<Memory>,
    source_origin: Triple,
    Area(target_origin, extent): Area,
    ending: E,
) -> Result<()> {
    let source = pixels(&queue.context, &source, source_origin, extent)?;
    let target = pixels(&queue.context, &target, target_origin, extent)?;
    same_format(source.geometry, target.geometry)?;
    ending.submit(
        &queue,
        CL_COMMAND_COPY_IMAGE,
        Work::Copy(transfer::copy(source.region(), target.region())?),
    )
}

pub fn copy_to_buffer<E: Ending>(
    queue: E::Queue,
    image: Arc<Memory>,
    buffer: Arc<Memory>,
    Area(origin, extent): Area,
    offset: usize,
    ending: E,
) -> Result<()> {
    let source = pixels(&queue.context, &image, origin, extent)?;
    let target = buffer_region(&queue, &buffer, source.in_buffer(&buffer, offset)?)?;
    ending.submit(
        &queue,
        CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        Work::Copy(transfer::copy(source.region(), target)?),
    )
}

pub fn copy_from_buffer<E: Ending>(
    queue: E::Queue,
    buffer: Arc<Memory>,
    image: Arc<Memory>,
    offset: usize,
    Area(origin, extent): Area,
    ending: E,
) -> Result<()> {
    let target = pixels(&queue.context, &image, origin, extent)?;
    let source = buffer_region(&queue, &buffer, target.in_buffer(&buffer, offset)?)?;
    ending.submit(
        &queue,
        CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        Work::Copy(transfer::copy(source, target.region())?),
    )
}

pub fn fill<E: Ending>(
    queue: E::Queue,
    image: Arc<Memory>,
    Color(color): Color,
    Area(origin, extent): Area,
    ending: E,
) -> Result<()> {
    let target = pixels(&queue.context, &image, origin, extent)?;
    let pattern = target.geometry.format.pixel(color)[..].into();
    ending.submit(&queue, CL_COMMAND_FILL_IMAGE, Work::Fill(Fill { target: target.region(), pattern }))
}

/// The places for a mapping's row pitch and slice pitch.
pub struct OutPitches(Out<usize>, Out<usize>);

impl Argument<(*mut usize, *mut usize)> for OutPitches {
    unsafe fn from_raw((row, slice): (*mut usize, *mut usize)) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Ok(Self(Out::from_raw(row)?, Out::from_raw(slice)?)) }
    }
}

pub fn map(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    Area(origin, extent): Area,
    OutPitches(row, slice): OutPitches,
    links: Links,
) -> Result<*mut c_void> {
    let pixels = pixels(&queue.context, &image, origin, extent)?;
    let pitches = pixels.geometry.pitches;
    pitch_places(pixels.geometry, row.is_wanted(), slice.is_wanted())?;
    let address =
        memory::map(&queue, CL_COMMAND_MAP_IMAGE, &image, pixels.shape, flags, links.blocking(blocking))?;
    row.set(pitches.row);
    slice.set(pitches.slice);
    Ok(address)
}
