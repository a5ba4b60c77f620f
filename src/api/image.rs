//! Entry points that create and query images.

use std::sync::Arc;

use ferrocl_abi::signature::ImageKind;
use opencl_sys::*;

use super::argument::{Argument, OutList};
use super::info::{Info, unknown_query};
use crate::error::{ErrorCode, Result, code};
use crate::object::context::Context;
use crate::object::format::Format;
use crate::object::image::{Geometry, Image};
use crate::object::memory::{Form, Memory, Storage};
use crate::object::region::HostPointer;
use crate::validate;
use crate::validate::list::Properties;

type Created = Result<Arc<Memory>>;

pub fn create(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: Option<&cl_image_desc>,
    host: Option<HostPointer>,
) -> Created {
    create_with_properties(context, Properties::default(), flags, format, description, host)
}

pub fn create_with_properties(
    context: Arc<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: Option<&cl_image_desc>,
    host: Option<HostPointer>,
) -> Created {
    let properties = validate::memory::image_properties(properties)?;
    let description = validate::image::description(description)?;
    new(context, properties, flags, format, description, host, code!(CL_INVALID_IMAGE_DESCRIPTOR))
}

/// The size and pitches that the calls of OpenCL 1.0 take in place of a description.
pub struct Dimensions(cl_image_desc);

impl Dimensions {
    fn new(image_type: cl_mem_object_type, size: [usize; 3], [row, slice]: [usize; 2]) -> Self {
        Self(cl_image_desc {
            image_type,
            image_width: size[0],
            image_height: size[1],
            image_depth: size[2],
            image_array_size: 0,
            image_row_pitch: row,
            image_slice_pitch: slice,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: std::ptr::null_mut(),
        })
    }
}

impl Argument<(usize, usize, usize)> for Dimensions {
    unsafe fn from_raw((width, height, row): (usize, usize, usize)) -> Result<Self> {
        Ok(Self::new(CL_MEM_OBJECT_IMAGE2D, [width, height, 1], [row, 0]))
    }
}

impl Argument<(usize, usize, usize, usize, usize)> for Dimensions {
    unsafe fn from_raw(
        (width, height, depth, row, slice): (usize, usize, usize, usize, usize),
    ) -> Result<Self> {
        validate::image::legacy_depth(depth)?;
        Ok(Self::new(CL_MEM_OBJECT_IMAGE3D, [width, height, depth], [row, slice]))
    }
}

pub fn create_with_dimensions(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    Dimensions(description): Dimensions,
    host: Option<HostPointer>,
) -> Created {
    new(context, Vec::new(), flags, format, &description, host, code!(CL_INVALID_IMAGE_SIZE))
}

fn new(
    context: Arc<Context>,
    properties: Vec<cl_mem_properties>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: &cl_image_desc,
    host: Option<HostPointer>,
    bad_pitch: ErrorCode,
) -> Created {
    let own_flags = validate::memory::flags(flags)?;
    let format = validate::image::format(format)?;
    let parent = validate::image::parent(&context, description)?;
    let flags =
        parent.as_ref().map_or(Ok(own_flags), |parent| validate::memory::inherited_flags(parent, flags))?;
    let contents = validate::memory::contents(own_flags, host)?;
    let geometry =
        validate::image::geometry(description, format, host.is_some() || parent.is_some(), bad_pitch)?;
    let size = validate::image::bytes(&geometry, parent.as_deref())?;
    let storage = match parent {
        Some(parent) => Storage::Part { parent, offset: 0 },
        None => super::memory::storage(&contents, size)?,
    };
    let form = Form::Image(Image::new(geometry, storage.address()));
    let image = Memory::new(context, form, flags, properties, size, storage);
    let all = validate::image::pixels(&image.context, &image, [0; 3], geometry.size)?.shape;
    super::memory::initialize(image, &contents, all)
}

pub fn supported_formats(
    _: Arc<Context>,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    formats: OutList<cl_image_format>,
) -> Result<()> {
    validate::memory::flags(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    validate::image::kind(image_type, code!(CL_INVALID_VALUE))?;
    formats.check_room(1)?;
    let raw = |format: Format| cl_image_format {
        image_channel_order: format.order,
        image_channel_data_type: format.channel_type,
    };
    formats.fill(Vec::from_iter(Format::all().map(raw)).into_iter());
    Ok(())
}

pub fn info(image: Arc<Memory>, name: cl_image_info) -> Result<Info> {
    let &Geometry { kind, format, size: [width, second, third], pitches } = validate::image::image(&image)?;
    let (height, depth, layers) = match kind {
        ImageKind::Image1d | ImageKind::Image1dBuffer => (0, 0, 0),
        ImageKind::Image1dArray => (0, 0, second),
        ImageKind::Image2d => (second, 0, 0),
        ImageKind::Image2dArray => (second, 0, third),
        ImageKind::Image3d => (second, third, 0),
    };
    Ok(match name {
        CL_IMAGE_FORMAT => Info::uints([format.order, format.channel_type]),
        CL_IMAGE_ELEMENT_SIZE => Info::size(format.layout.pixel_bytes()),
        CL_IMAGE_ROW_PITCH => Info::size(pitches.row),
        CL_IMAGE_SLICE_PITCH => Info::size(pitches.slice),
        CL_IMAGE_WIDTH => Info::size(width),
        CL_IMAGE_HEIGHT => Info::size(height),
        CL_IMAGE_DEPTH => Info::size(depth),
        CL_IMAGE_ARRAY_SIZE => Info::size(layers),
        CL_IMAGE_BUFFER => Info::optional_handle(image.parent().map(|(parent, _)| parent)),
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => Info::uint(0),
        _ => return Err(unknown_query(name)),
    })
}
