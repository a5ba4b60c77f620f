//! Checks for creating images, and for the regions that commands name in them.

use std::sync::Arc;

use ferrocl_abi::signature::ImageAccess;
use ferrocl_abi::signature::ImageKind::{self, *};
use opencl_sys::*;

use super::context::owns;
use super::memory;
use crate::error::{Error, ErrorCode, Result, bail, code, ensure, error};
use crate::object::context::Context;
use crate::object::format::Format;
use crate::object::image::{self, Geometry, Pitches};
use crate::object::memory::{Form, Memory, MemoryFlags};
use crate::object::region::{Region, Shape};
use crate::object::{handle, limits};

pub fn kind(image_type: cl_mem_object_type, code: ErrorCode) -> Result<ImageKind> {
    let found = image::KINDS.iter().find(|(known, _)| *known == image_type);
    found.map(|&(_, kind)| kind).ok_or_else(|| error!({ code }, "{image_type:#x} is not a type of image"))
}

pub fn format(format: Option<&cl_image_format>) -> Result<Format> {
    let Some(&cl_image_format { image_channel_order: order, image_channel_data_type: channel_type }) = format
    else {
        bail!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
    };
    let is_valid = match channel_type {
        CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010 => [CL_RGB, CL_RGBx].contains(&order),
        CL_UNORM_INT_101010_2 => order == CL_RGBA,
        _ => (CL_SNORM_INT8..=CL_FLOAT).contains(&channel_type) && (CL_R..=CL_ABGR).contains(&order),
    };
    let refused = || {
        let code = if is_valid {
            code!(CL_IMAGE_FORMAT_NOT_SUPPORTED)
        } else {
            code!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
        };
        error!({ code }, "the device has no format with channel order {order:#x} and type {channel_type:#x}")
    };
    Format::all()
        .find(|format| (format.order, format.channel_type) == (order, channel_type))
        .ok_or_else(refused)
}

pub fn description(description: Option<&cl_image_desc>) -> Result<&cl_image_desc> {
    description.ok_or_else(|| error!(CL_INVALID_IMAGE_DESCRIPTOR, "the description is null"))
}

/// Of an image that `clCreateImage3D` makes.
pub fn legacy_depth(depth: usize) -> Result<()> {
    ensure!(depth > 1, CL_INVALID_IMAGE_SIZE, "a depth of {depth} is not more than 1");
    Ok(())
}

/// The buffer whose bytes a new image shares, if the description names one.
pub fn parent(context: &Context, description: &cl_image_desc) -> Result<Option<Arc<Memory>>> {
    let (image_type, raw) = (description.image_type, description.buffer);
    if raw.is_null() {
        let needs_buffer = image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
        ensure!(!needs_buffer, CL_INVALID_IMAGE_DESCRIPTOR, "a 1D buffer image needs a buffer");
        return Ok(None);
    }
    let may_share = matches!(image_type, CL_MEM_OBJECT_IMAGE1D_BUFFER | CL_MEM_OBJECT_IMAGE2D);
    ensure!(may_share, CL_INVALID_IMAGE_DESCRIPTOR, "an image of type {image_type:#x} cannot share memory");
    let recode = |cause: Error| error!(CL_INVALID_IMAGE_DESCRIPTOR, "{}", cause.reason);
    let parent: Arc<Memory> = handle::resolve(raw).map_err(recode)?;
    let is_view = image_type == CL_MEM_OBJECT_IMAGE2D && matches!(parent.form, Form::Image(_));
    ensure!(!is_view, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "no supported format is a view of another");
    memory::buffer(context, &parent).map_err(recode)?;
    Ok(Some(parent))
}

/// `has_pixels` says whether host memory or a buffer comes with the description.
pub fn geometry(
    description: &cl_image_desc,
    format: Format,
    has_pixels: bool,
    bad_pitch: ErrorCode,
) -> Result<Geometry> {
    let cl_image_desc { image_width: width, image_height: height, image_array_size: layers, .. } =
        *description;
    let kind = kind(description.image_type, code!(CL_INVALID_IMAGE_DESCRIPTOR))?;
    let (levels, samples) = (description.num_mip_levels, description.num_samples);
    ensure!(
        levels == 0 && samples == 0,
        CL_INVALID_IMAGE_DESCRIPTOR,
        "{levels} mip levels and {samples} samples are not 0"
    );

    let side = limits::IMAGE_SIDE_2D;
    let (size, limit) = match kind {
        Image1d => ([width, 1, 1], [side, 1, 1]),
        Image1dBuffer => ([width, 1, 1], [limits::IMAGE_BUFFER_PIXELS, 1, 1]),
        Image1dArray => ([width, layers, 1], [side, limits::IMAGE_LAYERS, 1]),
        Image2d => ([width, height, 1], [side, side, 1]),
        Image2dArray => ([width, height, layers], [side, side, limits::IMAGE_LAYERS]),
        Image3d => ([width, height, description.image_depth], [limits::IMAGE_SIDE_3D; 3]),
    };
    let fits = (0..3).all(|axis| (1..=limit[axis]).contains(&size[axis]));
    ensure!(fits, CL_INVALID_IMAGE_SIZE, "the size {size:?} is empty or exceeds {limit:?}");

    let slice = if has_slices(kind) { description.image_slice_pitch } else { 0 };
    let given = Pitches { row: description.image_row_pitch, slice };
    ensure!(has_pixels || (given.row, given.slice) == (0, 0), { bad_pitch }, "{given:?} describe no memory");
    let pixel = format.layout.pixel_bytes();
    let pitches = pitches(kind, pixel, size, given, bad_pitch)?;
    let is_regular = pitches.row.is_multiple_of(pixel) && pitches.slice.is_multiple_of(pitches.row);
    ensure!(is_regular, { bad_pitch }, "{pitches:?} are not whole rows and whole pixels of {pixel} bytes");
    Ok(Geometry { kind, format, size, pitches })
}

/// The size of the new memory object.
pub fn bytes(geometry: &Geometry, parent: Option<&Memory>) -> Result<usize> {
    let bytes = geometry.bytes().unwrap_or(usize::MAX);
    if let Some(Memory { size, .. }) = parent {
        ensure!(
            bytes <= *size,
            CL_INVALID_IMAGE_SIZE,
            "the image needs {bytes} bytes, its buffer has {size}"
        );
    }
    let limit = limits::max_allocation();
    ensure!(bytes <= limit, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image needs {bytes} bytes, over {limit}");
    Ok(bytes)
}

/// Checks that `memory` is an image.
pub fn image(memory: &Memory) -> Result<&Geometry> {
    let Form::Image(image) = &memory.form else { bail!(CL_INVALID_MEM_OBJECT, "the object is not an image") };
    Ok(&image.geometry)
}

/// Checks that `memory` suits a kernel's parameter.
pub fn argument(context: &Context, memory: &Memory, kind: ImageKind, access: ImageAccess) -> Result<()> {
    let given = image(memory)?.kind;
    owns(context, memory)?;
    ensure!(given == kind, CL_INVALID_MEM_OBJECT, "the parameter is an {kind:?}, not an {given:?}");
    let forbidden = memory.flags
        & match access {
            ImageAccess::ReadOnly => MemoryFlags::WRITE_ONLY,
            ImageAccess::WriteOnly => MemoryFlags::READ_ONLY,
            ImageAccess::ReadWrite => MemoryFlags::empty(),
        };
    ensure!(
        forbidden.is_empty(),
        CL_INVALID_ARG_VALUE,
        "the parameter is {access:?}, the image {forbidden:?}"
    );
    Ok(())
}

/// A box of pixels in an image.
pub struct Pixels<'a> {
    pub geometry: &'a Geometry,
    /// Where the box lies in the memory object.
    pub shape: Shape,
    memory: &'a Arc<Memory>,
    extent: [usize; 3],
}

pub fn pixels<'a>(
    context: &Context,
    memory: &'a Arc<Memory>,
    origin: [usize; 3],
    extent: [usize; 3],
) -> Result<Pixels<'a>> {
    let geometry = image(memory)?;
    owns(context, &**memory)?;
    let size = geometry.size;
    let is_inside = (0..3).all(|axis| (1..=size[axis].saturating_sub(origin[axis])).contains(&extent[axis]));
    ensure!(is_inside, CL_INVALID_VALUE, "the region {extent:?} at {origin:?} is empty or leaves {size:?}");
    let shape = geometry.shape(origin, extent, geometry.pitches).expect("the box lies in a memory object");
    Ok(Pixels { geometry, shape, memory, extent })
}

impl Pixels<'_> {
    pub fn region(&self) -> Region {
        Region::of(self.memory, self.shape)
    }

    /// Where the same pixels lie in the host's memory or in a buffer.
    pub fn elsewhere(&self, offset: usize, given: Pitches) -> Result<Shape> {
        let (kind, slice) = (self.geometry.kind, given.slice);
        ensure!(has_slices(kind) || slice == 0, CL_INVALID_VALUE, "{kind:?} takes no slice pitch of {slice}");
        let pitches =
            pitches(kind, self.geometry.pixel_bytes(), self.extent, given, code!(CL_INVALID_VALUE))?;
        let shape = self.geometry.shape([0; 3], self.extent, pitches);
        let shape = shape.ok_or_else(|| error!(CL_INVALID_VALUE, "{pitches:?} exceed any memory"))?;
        Ok(Shape { offset, ..shape })
    }

    /// Where the same pixels lie, packed, in a buffer that they are copied from or to.
    pub fn in_buffer(&self, buffer: &Arc<Memory>, offset: usize) -> Result<Shape> {
        let is_parent = self.memory.parent().is_some_and(|(parent, _)| Arc::ptr_eq(parent, buffer));
        let is_itself = is_parent && self.geometry.kind == Image1dBuffer;
        ensure!(!is_itself, CL_INVALID_MEM_OBJECT, "the image was made from this buffer");
        self.elsewhere(offset, Pitches::default())
    }
}

pub fn same_format(source: &Geometry, target: &Geometry) -> Result<()> {
    let (from, to) = (source.format, target.format);
    ensure!(from == to, CL_IMAGE_FORMAT_MISMATCH, "{from:x?} differs from {to:x?}");
    Ok(())
}

/// Checks that a mapping can tell the pitches that the image has.
pub fn pitch_places(&Geometry { kind, .. }: &Geometry, has_row: bool, has_slice: bool) -> Result<()> {
    ensure!(has_row, CL_INVALID_VALUE, "the place for the row pitch is null");
    ensure!(has_slice || !has_slices(kind), CL_INVALID_VALUE, "{kind:?} needs a place for its slice pitch");
    Ok(())
}

fn has_slices(kind: ImageKind) -> bool {
    matches!(kind, Image1dArray | Image2dArray | Image3d)
}

/// Replaces a pitch of zero by that of packed pixels, which no other may fall short of.
fn pitches(
    kind: ImageKind,
    pixel: usize,
    extent: [usize; 3],
    given: Pitches,
    code: ErrorCode,
) -> Result<Pitches> {
    let at_least = |given: usize, packed: usize| {
        ensure!(given == 0 || given >= packed, { code }, "a pitch of {given} has no room for {packed} bytes");
        Ok(given.max(packed))
    };
    let row = at_least(given.row, extent[0] * pixel)?;
    let rows_per_slice = if kind == Image1dArray { 1 } else { extent[1] };
    let slice = if has_slices(kind) { at_least(given.slice, row.saturating_mul(rows_per_slice))? } else { 0 };
    Ok(Pitches { row, slice })
}
