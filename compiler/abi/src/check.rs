//! Checked kernels: what their code shares with the driver, and what the driver tells `ferrocl check`.
//!
//! The argument block of a checked launch ends in a *ledger* of 64-bit words: a [`Header`], the [`Bounds`] of
//! each argument and of each local variable, and then a [`Tally`] for each [`Fault`] of each [`Site`].
//! `kernels/builtins/check.cl` mirrors these.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::signature::Signature;

/// Where the ledger starts in the argument block.
pub fn ledger_offset(signature: &Signature) -> u32 {
    signature.argument_bytes.next_multiple_of(8)
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::NoUninit)]
pub struct Header {
    /// Zero. Read as a local argument, it gives the start of local memory.
    pub local_origin: u64,
    /// The local variables, then the local arguments. Their history follows them.
    pub local_bytes: u64,
    pub bounds_count: u64,
}

/// The object that a pointer may access.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::NoUninit)]
pub struct Bounds {
    /// The object's address, or its offset in local memory.
    pub start: u64,
    /// Of the pointer in the object.
    pub offset: u64,
    pub size: u64,
    /// See [`Bounds::object`].
    pub object: u64,
}

impl Bounds {
    pub const READ_ONLY: u64 = 1;
    pub const LOCAL: u64 = 2;
    const FLAG_BITS: u32 = 2;

    /// No access is outside these.
    pub const UNKNOWN: Self = Self { start: 0, offset: 1 << 59, size: 1 << 60, object: !3 };
    pub const NULL: Self = Self { offset: 0, size: 0, ..Self::UNKNOWN };

    /// Objects are numbered as in [`Checks::objects`].
    pub fn object(number: usize, flags: u64) -> u64 {
        (number as u64) << Self::FLAG_BITS | flags
    }

    pub fn number(object: u64) -> usize {
        (object >> Self::FLAG_BITS) as usize
    }
}

/// How often one fault has happened at one site. The rest is of the first time.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::AnyBitPattern)]
pub struct Tally {
    pub count: u64,
    pub global_id: [u64; 3],
    pub offset: i64,
    pub size: u64,
    pub object: u64,
    /// The other work-item's site, in a race or at a barrier.
    pub other_site: u32,
    /// Its position in the group.
    pub other_item: u32,
}

/// The bytes that record the accesses to one cell of local memory.
pub const HISTORY_BYTES: u64 = 40;

/// What the driver needs to run one variant and to read its tallies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Checks {
    /// The first stands for the kernel's end.
    pub sites: Vec<Site>,
    /// The kernel's arguments, then variables, as reports name them.
    pub objects: Vec<String>,
    /// The object, offset and size of each.
    pub local_variables: Vec<(usize, u64, u64)>,
    /// Local arguments start this much later.
    pub variable_bytes: u64,
    /// No access to local memory covers only a part of a cell.
    pub cell_bytes: u64,
}

/// An access to memory, or a barrier.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Site {
    pub position: Position,
    pub bytes: u32,
}

/// A place in the source. Lines and columns count from 1, and are 0 in a program that has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The whole line, if it is known.
    pub text: String,
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            0 => write!(formatter, "<unknown place>"),
            line => write!(formatter, "{}:{line}:{}", self.file, self.column),
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
pub enum Fault {
    #[strum(to_string = "out-of-bounds read")]
    ReadOutside,
    #[strum(to_string = "out-of-bounds write")]
    WriteOutside,
    #[strum(to_string = "write to read-only memory")]
    ReadOnly,
    #[strum(to_string = "race on local memory")]
    Race,
    #[strum(to_string = "read of unwritten local memory")]
    Unwritten,
    #[strum(to_string = "divergent barrier")]
    Barrier,
}

/// What one launch did wrong at one site.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub kernel: String,
    pub site: Site,
    pub fault: Fault,
    pub count: u64,
    pub global_id: [u64; 3],
    /// Absent for a null pointer.
    pub object: Option<String>,
    pub offset: i64,
    pub size: u64,
    pub other_global_id: [u64; 3],
    /// Absent for the kernel's end.
    pub other_position: Option<Position>,
}
