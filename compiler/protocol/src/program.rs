//! A program after the front end. It holds no machine code, so it opens on any CPU.

use std::collections::BTreeMap;

use ferrocl_abi::signature::Signature;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub kind: ProgramKind,
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
    /// Empty unless the program is an executable.
    pub kernels: Vec<Signature>,
    /// Present in an executable that has variables which kernels can write.
    pub segment: Option<Segment>,
    /// By name, for the kernels that have any.
    pub size_limits: BTreeMap<String, SizeLimits>,
}

/// The most bytes that a buffer or local memory may have, by the position of the argument.
pub type SizeLimits = BTreeMap<u32, u64>;

impl Program {
    /// The kernels, and after them the constructor if there is one.
    pub fn entries(&self) -> impl Iterator<Item = &Signature> {
        self.kernels.iter().chain(self.segment.iter().flat_map(|segment| &segment.constructor))
    }
}

/// The program-scope variables in one piece of memory, which starts at a page boundary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub size: u64,
    /// Bytes with their offset. All others start as zero.
    pub contents: Vec<(u64, ByteBuf)>,
    /// The offset of each pointer, and the offset that it points to.
    pub pointers: Vec<(u64, i64)>,
    /// A kernel without arguments, of which one work-item runs before any other kernel does.
    pub constructor: Option<Signature>,
}

impl Segment {
    pub const MAX_BYTES: u64 = 1 << 30;

    /// Fills zeroed memory that kernels will see at `start`. `None` if the segment names bytes outside it.
    pub fn initialize(&self, memory: &mut [u8], start: u64) -> Option<()> {
        let mut write = |offset: u64, data: &[u8]| {
            memory.get_mut(offset as usize..)?.get_mut(..data.len()).map(|place| place.copy_from_slice(data))
        };
        self.contents.iter().try_for_each(|(offset, data)| write(*offset, data))?;
        self.pointers
            .iter()
            .try_for_each(|&(offset, target)| write(offset, &start.wrapping_add_signed(target).to_le_bytes()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}
