//! Program binaries: a magic number, a format number, a BLAKE3 checksum and the payload.
//!
//! Applications store these, so every released format stays readable. The payload of format 1 is the
//! postcard encoding of [`Program`]. A change to that encoding takes a new format number, and keeps the
//! old types for reading; the stored file among this crate's tests notices such a change.

use crate::program::Program;

const MAGIC: &[u8; 8] = b"ferrocl\0";
const FORMAT: u32 = 1;
const CHECKSUM_OFFSET: usize = MAGIC.len() + size_of::<u32>();
const HEADER_BYTES: usize = CHECKSUM_OFFSET + blake3::OUT_LEN;

/// The hash of a binary's payload, which also names the program.
pub type Checksum = [u8; blake3::OUT_LEN];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BinaryError {
    #[error("the bytes are not a ferrocl program binary")]
    Foreign,
    #[error("the binary has format {0}, and this version reads formats up to {FORMAT}")]
    UnknownFormat(u32),
    #[error("the binary is truncated or damaged")]
    Damaged,
}

pub fn encode(program: &Program) -> (Vec<u8>, Checksum) {
    let mut binary = Vec::with_capacity(HEADER_BYTES + program.bitcode.len());
    binary.extend(MAGIC.iter().chain(&FORMAT.to_le_bytes()).chain(&Checksum::default()));
    let mut binary = postcard::to_extend(program, binary).expect("a program is plain data");
    let checksum = Checksum::from(blake3::hash(&binary[HEADER_BYTES..]));
    binary[CHECKSUM_OFFSET..HEADER_BYTES].copy_from_slice(&checksum);
    (binary, checksum)
}

pub fn decode(binary: &[u8]) -> Result<(Program, Checksum), BinaryError> {
    let rest = binary.strip_prefix(MAGIC).ok_or(BinaryError::Foreign)?;
    let (format, rest) = rest.split_first_chunk().ok_or(BinaryError::Damaged)?;
    let format = u32::from_le_bytes(*format);
    if format != FORMAT {
        return Err(BinaryError::UnknownFormat(format));
    }
    let (checksum, payload) = rest.split_first_chunk().ok_or(BinaryError::Damaged)?;
    if blake3::hash(payload) != *checksum {
        return Err(BinaryError::Damaged);
    }
    Ok((postcard::from_bytes(payload).map_err(|_| BinaryError::Damaged)?, *checksum))
}
