//! The payload of format 2, which has no limits on the sizes of arguments.

use ferrocl_abi::signature::Signature;
use serde::Deserialize;

use crate::program::{self, ProgramKind, Segment};

#[derive(Deserialize)]
pub struct Program {
    kind: ProgramKind,
    #[serde(with = "serde_bytes")]
    bitcode: Vec<u8>,
    kernels: Vec<Signature>,
    segment: Option<Segment>,
}

impl From<Program> for program::Program {
    fn from(Program { kind, bitcode, kernels, segment }: Program) -> Self {
        Self { kind, bitcode, kernels, segment, size_limits: [].into() }
    }
}
