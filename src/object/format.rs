//! The image formats that the device supports, and how each holds a colour.

use ferrocl_abi::image::Layout;
use half::f16;
use opencl_sys::*;
use smallvec::SmallVec;

/// A supported format. Each serves every kind of image and of access.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub order: cl_channel_order,
    pub channel_type: cl_channel_type,
    pub layout: Layout,
}

const ORDERS: [(cl_channel_order, u32); 4] = [
    (CL_R, 0),
    (CL_RG, Layout::TWO_CHANNELS),
    (CL_RGBA, Layout::FOUR_CHANNELS),
    (CL_BGRA, Layout::FOUR_CHANNELS | Layout::BLUE_FIRST),
];

const CHANNEL_TYPES: [(cl_channel_type, u32); 12] = [
    (CL_UNORM_INT8, 1),
    (CL_UNORM_INT16, 2),
    (CL_SNORM_INT8, 1 | Layout::SIGNED),
    (CL_SNORM_INT16, 2 | Layout::SIGNED),
    (CL_UNSIGNED_INT8, 1),
    (CL_UNSIGNED_INT16, 2),
    (CL_UNSIGNED_INT32, 4),
    (CL_SIGNED_INT8, 1 | Layout::SIGNED),
    (CL_SIGNED_INT16, 2 | Layout::SIGNED),
    (CL_SIGNED_INT32, 4 | Layout::SIGNED),
    (CL_HALF_FLOAT, 2 | Layout::FLOAT),
    (CL_FLOAT, 4 | Layout::FLOAT),
];

impl Format {
    pub fn all() -> impl Iterator<Item = Self> {
        let with_order = |(order, order_bits)| {
            CHANNEL_TYPES.map(|(channel_type, bits)| Self {
                order,
                channel_type,
                layout: Layout(order_bits | bits),
            })
        };
        let is_supported = |format: &Self| format.order != CL_BGRA || format.channel_type == CL_UNORM_INT8;
        ORDERS.into_iter().flat_map(with_order).filter(is_supported)
    }

    /// The bytes of a pixel, from the bits of a `float4`, `int4` or `uint4`, as `write_image` makes them.
    pub fn pixel(&self, mut color: [u32; 4]) -> SmallVec<[u8; 16]> {
        if self.layout.has(Layout::BLUE_FIRST) {
            color.swap(0, 2);
        }
        let bytes = |&bits| self.channel(bits).to_le_bytes().into_iter().take(self.layout.channel_bytes());
        color[..self.layout.channels()].iter().flat_map(bytes).collect()
    }

    fn channel(&self, bits: u32) -> i64 {
        let is_signed = self.layout.has(Layout::SIGNED);
        let highest = (1 << (8 * self.layout.channel_bytes() - usize::from(is_signed))) - 1;
        let number = match self.channel_type {
            CL_HALF_FLOAT => f16::from_f32(f32::from_bits(bits)).to_bits().into(),
            CL_UNORM_INT8 | CL_UNORM_INT16 | CL_SNORM_INT8 | CL_SNORM_INT16 => {
                (f32::from_bits(bits) * highest as f32).round_ties_even() as i64
            }
            _ if is_signed => bits.cast_signed().into(),
            _ => bits.into(),
        };
        i64::clamp(number, if is_signed { !highest } else { 0 }, highest)
    }
}
