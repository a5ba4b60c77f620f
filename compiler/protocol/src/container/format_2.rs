//! The payload of format 2, which has no limits on the sizes of arguments, and still says whether a kernel prints.

use ferrocl_abi::signature;
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::format_1;
use crate::program::{self, ProgramKind};

#[derive(Deserialize)]
pub struct Program {
    kind: ProgramKind,
    #[serde(with = "serde_bytes")]
    bitcode: Vec<u8>,
    kernels: Vec<Signature>,
    segment: Option<Segment>,
}

#[derive(Deserialize)]
struct Signature {
    /// Postcard lays a struct out as its fields.
    of_format_1: format_1::Signature,
    required_sub_group_size: Option<u32>,
    required_sub_groups: Option<u32>,
}

#[derive(Deserialize)]
struct Segment {
    size: u64,
    contents: Vec<(u64, ByteBuf)>,
    pointers: Vec<(u64, i64)>,
    constructor: Option<Signature>,
}

impl From<Program> for program::Program {
    fn from(Program { kind, bitcode, kernels, segment }: Program) -> Self {
        let kernels = kernels.into_iter().map(Into::into).collect();
        Self { kind, bitcode, kernels, segment: segment.map(Into::into), size_limits: [].into() }
    }
}

impl From<Signature> for signature::Signature {
    fn from(Signature { of_format_1, required_sub_group_size, required_sub_groups }: Signature) -> Self {
        Self { required_sub_group_size, required_sub_groups, ..of_format_1.into() }
    }
}

impl From<Segment> for program::Segment {
    fn from(Segment { size, contents, pointers, constructor }: Segment) -> Self {
        Self { size, contents, pointers, constructor: constructor.map(Into::into) }
    }
}
