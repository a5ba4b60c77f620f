//! A program after the front end, with the checksum that names it.

use ferrocl_protocol::container::{self, BinaryError, Checksum};
use ferrocl_protocol::program::Program;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Binary {
    program: Program,
    checksum: Checksum,
    size: usize,
}

impl Binary {
    pub(super) fn new(program: Program) -> Self {
        let (bytes, checksum) = container::encode(&program);
        Self { program, checksum, size: bytes.len() }
    }

    /// Reads what [`Self::to_bytes`] wrote, in this version or an earlier one.
    pub fn open(bytes: &[u8]) -> Result<Self, BinaryError> {
        container::decode(bytes).map(Self::new)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        container::encode(&self.program).0
    }

    /// The length of [`Self::to_bytes`].
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn checksum(&self) -> &Checksum {
        &self.checksum
    }
}
