//! What the driver knows of a kernel without asking the compiler.

use serde::{Deserialize, Serialize};

/// The sizes that a kernel may require of its sub-groups.
pub const SUB_GROUP_SIZES: [u32; 4] = [4, 8, 16, 32];
const USUAL_SUB_GROUP_SIZE: u32 = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// Size of the argument block.
    pub argument_bytes: u32,
    /// The answer to `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
    pub required_local_size: Option<[u32; 3]>,
    /// Size of the `local` variables, without `local` arguments.
    pub local_bytes: u64,
    /// Size of one work-item's private variables.
    pub private_bytes: u64,
    /// False if the kernel has no barrier or local memory and never asks for a local id, group id,
    /// local size or group count. Such a kernel runs in whatever tiles suit the device.
    pub observes_groups: bool,
    /// The local size need not divide the range.
    pub allows_partial_groups: bool,
    pub required_sub_group_size: Option<u32>,
    /// The number of sub-groups that each work-group must have.
    pub required_sub_groups: Option<u32>,
}

impl Signature {
    /// It is the same on every CPU and in every variant, so results are too.
    pub fn sub_group_size(&self) -> u32 {
        self.required_sub_group_size.unwrap_or(USUAL_SUB_GROUP_SIZE)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub type_name: String,
    pub kind: ArgumentKind,
    /// Place in the argument block.
    pub offset: u32,
    pub size: u32,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

/// An argument's kind, which says what the argument block holds for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    /// The bytes of a scalar integer.
    Integer,
    /// The bytes of any other value.
    Value,
    /// An address.
    Global,
    /// An address.
    Constant,
    /// A 64-bit offset into the entry's `local_arguments`.
    Local,
    /// The address of an image descriptor.
    Image(ImageKind, ImageAccess),
    /// OpenCL C's `CLK_*` sampler bits, in 64 bits.
    Sampler,
}

impl ArgumentKind {
    /// Whether the block holds the application's own bytes.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Integer | Self::Value)
    }

    /// Whether a variant may be made for one value of such an argument, or for one layout of an image.
    pub fn can_be_fact(self) -> bool {
        matches!(self, Self::Integer | Self::Sampler | Self::Image(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
