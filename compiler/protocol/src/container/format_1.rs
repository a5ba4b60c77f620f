//! The payload of format 1, which has no program-scope variables and says nothing of sub-groups.

use ferrocl_abi::signature::{self, Argument};
use serde::Deserialize;

use crate::program::{self, ProgramKind};

#[derive(Deserialize)]
pub struct Program {
    kind: ProgramKind,
    #[serde(with = "serde_bytes")]
    bitcode: Vec<u8>,
    kernels: Vec<Signature>,
}

#[derive(Deserialize)]
pub struct Signature {
    name: String,
    arguments: Vec<Argument>,
    argument_bytes: u32,
    attributes: String,
    required_local_size: Option<[u32; 3]>,
    local_bytes: u64,
    private_bytes: u64,
    observes_groups: bool,
    allows_partial_groups: bool,
    _prints: bool,
}

impl From<Program> for program::Program {
    fn from(Program { kind, bitcode, kernels }: Program) -> Self {
        Self {
            kind,
            bitcode,
            kernels: kernels.into_iter().map(Into::into).collect(),
            segment: None,
            size_limits: [].into(),
        }
    }
}

impl From<Signature> for signature::Signature {
    fn from(old: Signature) -> Self {
        Self {
            name: old.name,
            arguments: old.arguments,
            argument_bytes: old.argument_bytes,
            attributes: old.attributes,
            required_local_size: old.required_local_size,
            local_bytes: old.local_bytes,
            private_bytes: old.private_bytes,
            observes_groups: old.observes_groups,
            allows_partial_groups: old.allows_partial_groups,
            required_sub_group_size: None,
            required_sub_groups: None,
        }
    }
}
