//! Program binaries: a magic number, a format number, a BLAKE3 checksum and the payload.
//!
//! Applications store these, so every released format stays readable. The payload is the postcard
//! encoding of [`Program`]. A change to that encoding takes a new format number, and keeps the old types
//! for reading; the stored files among this crate's tests notice such a change.

mod consistency;
mod format_1;
mod format_2;

pub use consistency::check;

use crate::program::Program;

const MAGIC: &[u8; 8] = b"ferrocl\0";
const FORMAT: u32 = 3;
const CHECKSUM_OFFSET: usize = MAGIC.len() + size_of::<u32>();
const HEADER_BYTES: usize = CHECKSUM_OFFSET + blake3::OUT_LEN;

/// The hash of a binary's payload, which also names the program.
pub type Checksum = [u8; blake3::OUT_LEN];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BinaryError {
    #[error("the bytes are not a ferrocl program binary")]
    Foreign,
    #[error("the binary has format {0}, and this version reads formats up to {FORMAT}")]
    UnknownFormat(u32),
    #[error("the binary is truncated or damaged")]
    Damaged,
    #[error("the binary contradicts itself: {0}")]
    Inconsistent(String),
}

pub fn encode(program: &Program) -> (Vec<u8>, Checksum) {
    let mut binary = Vec::with_capacity(HEADER_BYTES + program.bitcode.len());
    binary.extend(MAGIC.iter().chain(&FORMAT.to_le_bytes()).chain(&Checksum::default()));
    let mut binary = postcard::to_extend(program, binary).expect("a program is plain data");
    let checksum = Checksum::from(blake3::hash(&binary[HEADER_BYTES..]));
    binary[CHECKSUM_OFFSET..HEADER_BYTES].copy_from_slice(&checksum);
    (binary, checksum)
}

pub fn decode(binary: &[u8]) -> Result<Program, BinaryError> {
    let rest = binary.strip_prefix(MAGIC).ok_or(BinaryError::Foreign)?;
    let (format, rest) = rest.split_first_chunk().ok_or(BinaryError::Damaged)?;
    let format = u32::from_le_bytes(*format);
    if !(1..=FORMAT).contains(&format) {
        return Err(BinaryError::UnknownFormat(format));
    }
    let (checksum, payload) = rest.split_first_chunk::<{ blake3::OUT_LEN }>().ok_or(BinaryError::Damaged)?;
    if blake3::hash(payload) != *checksum {
        return Err(BinaryError::Damaged);
    }
    let program = match format {
        1 => postcard::from_bytes::<format_1::Program>(payload).map(Program::from),
        2 => postcard::from_bytes::<format_2::Program>(payload).map(Program::from),
        _ => postcard::from_bytes(payload),
    };
    program.map_err(|_| BinaryError::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::{ProgramKind, Segment};
    use ferrocl_abi::signature::{Argument, ArgumentKind, ImageAccess, ImageKind, Signature};

    const FORMAT_1: &[u8] = include_bytes!("../stored/format-1.bin");
    const FORMAT_2: &[u8] = include_bytes!("../stored/format-2.bin");
    const FORMAT_3: &[u8] = include_bytes!("../stored/format-3.bin");

    /// What the first file holds: every kind of argument, and a different value in each field.
    fn program_1() -> Program {
        use ArgumentKind::*;
        use ImageAccess::*;
        use ImageKind::*;
        let images = [Image1d, Image1dBuffer, Image1dArray, Image2d, Image2dArray, Image3d];
        let images = images.into_iter().zip([ReadOnly, WriteOnly, ReadWrite].repeat(2));
        let kinds = [Integer, Value, Global, Constant, Local, Sampler].into_iter();
        let kinds = kinds.chain(images.map(|(kind, access)| Image(kind, access)));
        let arguments = kinds.zip(0..).map(|(kind, position)| Argument {
            name: format!("argument{position}"),
            type_name: format!("type{position}"),
            kind,
            offset: position * 8,
            size: 8,
            is_const: position & 1 != 0,
            is_restrict: position & 2 != 0,
            is_volatile: position & 4 != 0,
        });
        let kernel = Signature {
            name: "kernel".into(),
            arguments: arguments.collect(),
            argument_bytes: 96,
            attributes: "attributes".into(),
            required_local_size: Some([4, 3, 2]),
            local_bytes: 1000,
            private_bytes: 2000,
            observes_groups: true,
            allows_partial_groups: true,
            required_sub_group_size: None,
            required_sub_groups: None,
        };
        Program {
            kind: ProgramKind::Executable,
            bitcode: b"bitcode".to_vec(),
            kernels: vec![kernel],
            segment: None,
            size_limits: [].into(),
        }
    }

    fn program_2() -> Program {
        let mut program = program_1();
        let constructor = Some(Signature { name: "constructor".into(), ..program.kernels[0].clone() });
        let (contents, pointers) = (vec![(3, b"bytes".to_vec().into())], vec![(8, -16)]);
        program.segment = Some(Segment { size: 3000, contents, pointers, constructor });
        program.kernels[0].required_sub_group_size = Some(8);
        program.kernels[0].required_sub_groups = Some(3);
        program
    }

    fn program_3() -> Program {
        Program { size_limits: [("kernel".into(), [(2, 5000)].into())].into(), ..program_2() }
    }

    #[test]
    fn every_format_stays_readable() {
        assert_eq!(decode(FORMAT_1), Ok(program_1()));
        assert_eq!(decode(FORMAT_2), Ok(program_2()));
        assert_eq!(decode(FORMAT_3), Ok(program_3()));
    }

    #[test]
    fn the_newest_format_is_written() {
        assert_eq!(encode(&program_3()).0, FORMAT_3);
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_refused() {
        for at in 0..FORMAT_3.len() {
            let mut changed = FORMAT_3.to_vec();
            changed[at] ^= 0x40;
            assert!(decode(&changed).is_err() && decode(&FORMAT_3[..at]).is_err(), "byte {at}");
        }
    }
}
