//! What a kernel knows of an image. `kernels/builtins/image/descriptor.h` is the twin of this file.

/// Every image is a box of pixels, and an array's layers are its last axis.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub layout: Layout,
    /// In pixels. Axes that the image lacks have size 1.
    pub size: [u32; 3],
    /// The address of the first pixel.
    pub data: u64,
    /// The bytes from one pixel to the next along axes 1 and 2.
    pub pitch: [u64; 2],
    pub channel_order: u32,
    pub channel_type: u32,
}

/// The format of a pixel: the size of a channel in bytes, and flags.
///
/// Normalized and plain integers are laid out alike. The function that reads them tells them apart.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout(pub u32);

impl Layout {
    pub const CHANNEL_BYTES: u32 = 0x7;
    pub const TWO_CHANNELS: u32 = 0x8;
    pub const FOUR_CHANNELS: u32 = 0x10;
    pub const SIGNED: u32 = 0x20;
    pub const FLOAT: u32 = 0x40;
    /// Red and blue have changed places.
    pub const BLUE_FIRST: u32 = 0x80;

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    pub fn channel_bytes(self) -> usize {
        (self.0 & Self::CHANNEL_BYTES) as usize
    }

    pub fn channels(self) -> usize {
        1 << ((self.0 & (Self::TWO_CHANNELS | Self::FOUR_CHANNELS)) / Self::TWO_CHANNELS)
    }

    pub fn pixel_bytes(self) -> usize {
        self.channels() * self.channel_bytes()
    }
}
