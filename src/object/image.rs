//! What an image adds to a memory object: its format and its geometry.

use ferrocl_abi::image::Descriptor;
use ferrocl_abi::signature::ImageKind;
use opencl_sys::*;

use super::format::Format;
use super::region::Shape;

pub const KINDS: [(cl_mem_object_type, ImageKind); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, ImageKind::Image1d),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageKind::Image1dBuffer),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageKind::Image1dArray),
    (CL_MEM_OBJECT_IMAGE2D, ImageKind::Image2d),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageKind::Image2dArray),
    (CL_MEM_OBJECT_IMAGE3D, ImageKind::Image3d),
];

/// Every image is a box of pixels. An array's layers are its last axis, as in origins and regions.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub kind: ImageKind,
    pub format: Format,
    /// In pixels. Axes that the image lacks have size 1.
    pub size: [usize; 3],
    pub pitches: Pitches,
}

/// Pitches as applications speak of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pitches {
    pub row: usize,
    /// Between slices or layers, and 0 for an image that has neither.
    pub slice: usize,
}

impl Pitches {
    /// The distances along axes 1 and 2. The layers of a 1D array lie along axis 1.
    pub fn along_axes(self, kind: ImageKind) -> [usize; 2] {
        [if kind == ImageKind::Image1dArray { self.slice } else { self.row }, self.slice]
    }
}

impl Geometry {
    pub fn pixel_bytes(&self) -> usize {
        self.format.layout.pixel_bytes()
    }

    /// The bytes of a box of pixels, if the pixels lay at these pitches.
    pub fn shape(&self, origin: [usize; 3], extent: [usize; 3], pitches: Pitches) -> Option<Shape> {
        let in_bytes = |[x, y, z]: [usize; 3]| [x * self.pixel_bytes(), y, z];
        let shape = Shape::at(in_bytes(origin), in_bytes(extent), pitches.along_axes(self.kind))?;
        shape.end().map(|_| shape)
    }

    /// The size of the memory object, which includes the padding after the last row or slice.
    pub fn bytes(&self) -> Option<usize> {
        match self.kind {
            ImageKind::Image2dArray | ImageKind::Image3d => self.pitches.slice.checked_mul(self.size[2]),
            kind => self.pitches.along_axes(kind)[0].checked_mul(self.size[1]),
        }
    }
}

pub struct Image {
    pub geometry: Geometry,
    /// Kernels get its address.
    pub descriptor: Descriptor,
}

impl Image {
    /// An image whose first pixel is at `address`.
    pub fn new(geometry: Geometry, address: usize) -> Self {
        let Geometry { kind, format, size, pitches } = geometry;
        let descriptor = Descriptor {
            layout: format.layout,
            size: size.map(|pixels| pixels as u32),
            data: address as u64,
            pitch: pitches.along_axes(kind).map(|bytes| bytes as u64),
            channel_order: format.order,
            channel_type: format.channel_type,
        };
        Self { geometry, descriptor }
    }

    pub fn object_type(&self) -> cl_mem_object_type {
        KINDS.iter().find(|(_, kind)| *kind == self.geometry.kind).expect("every kind is listed").0
    }
}
