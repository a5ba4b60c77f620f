//! A program after the front end. It holds no machine code, so it opens on any CPU.

use serde::{Deserialize, Serialize};

use crate::signature::Signature;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub kind: ProgramKind,
    #[serde(with = "serde_bytes")]
    pub bitcode: Vec<u8>,
    /// Empty unless the program is an executable.
    pub kernels: Vec<Signature>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProgramKind {
    Object,
    Library,
    Executable,
}
