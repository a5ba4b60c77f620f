//! A program after the front end, with the checksum that names it.

use ferrocl_protocol::container::{self, BinaryError, Checksum};
use ferrocl_protocol::program::Program;

pub struct Binary {
    program: Program,
    checksum: Checksum,
    size: usize,
}

impl Binary {
    pub(super) fn new(program: Program) -> Result<Self, String> {
        container::check(&program)?;
        let (bytes, checksum) = container::encode(&program);
        Ok(Self { program, checksum, size: bytes.len() })
    }

    /// Reads what [`Self::to_bytes`] wrote, in this version or an earlier one.
    pub fn open(bytes: &[u8]) -> Result<Self, BinaryError> {
        Self::new(container::decode(bytes)?).map_err(BinaryError::Inconsistent)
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
