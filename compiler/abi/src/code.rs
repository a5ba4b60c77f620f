//! Machine code for one variant of a kernel.

use std::num::NonZero;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::check::Checks;
use crate::facts::Bias;

/// Code and constant data in one piece, to be mapped at a page boundary.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Code {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Offset of the [`crate::Entry`].
    pub entry: u32,
    pub fixups: Vec<Fixup>,
    pub scratch: Scratch,
    /// An upper bound on the thread stack that a call of the entry uses.
    pub stack_bytes: u64,
    pub runtime: Runtime,
    pub workload: Workload,
    /// The biases that give other code for the same facts, which may be faster. The most promising is first.
    pub challengers: Vec<Bias>,
    pub checks: Option<Checks>,
    /// The processor time that it took to make.
    pub compile_time: Duration,
}

/// How long a work-item can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Runtime {
    /// At most about this many instructions.
    Steps(u64),
    /// It ends by itself, but no constant says when.
    Unbounded,
    /// It may wait for another work-item, or for the host.
    MayWait,
}

/// A guess at a work-item's instructions: the loops around some, and how many those are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Workload(pub Vec<(Vec<Count>, u64)>);

/// A loop that counts up to an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Count {
    /// Its offset in the argument block.
    pub argument: u32,
    pub step: NonZero<u32>,
}

impl Workload {
    pub fn steps(&self, arguments: &[u8]) -> f64 {
        // The lower half of a `long` will do.
        let bound = |count: &Count| {
            Some(i32::from_le_bytes(*arguments.get(count.argument as usize..)?.first_chunk()?))
        };
        let trips = |count: &Count| f64::from(bound(count).unwrap_or(0).max(0)) / f64::from(count.step.get());
        self.0.iter().map(|(loops, steps)| loops.iter().map(trips).product::<f64>() * *steps as f64).sum()
    }
}

/// Eight bytes that the driver sets to an address before it makes the code executable.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fixup {
    pub offset: u32,
    pub target: FixupTarget,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum FixupTarget {
    /// This many bytes from the start of the mapped code.
    Own(i64),
    Helper(Helper),
}

/// A function of the driver that code may call, named by its symbol. LLVM chooses all but the first two.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Helper {
    #[strum(serialize = "ferrocl_printf")]
    Printf,
    #[strum(serialize = "sched_yield")]
    Yield,
    Memcpy,
    Memmove,
    Memset,
    Fma,
    Fmaf,
}

/// The per-thread memory for a kernel's local variables and its work-items' private memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scratch {
    pub fixed_bytes: u64,
    /// What each work-item keeps across barriers.
    pub item_bytes: u64,
    /// Work-items are counted with the local size rounded up to a multiple of this.
    pub padding: [u64; 3],
}

impl Scratch {
    pub fn bytes(&self, local_size: [u64; 3]) -> u64 {
        let padded = (0..3).map(|dim| local_size[dim].next_multiple_of(self.padding[dim]));
        padded.fold(self.item_bytes, u64::saturating_mul).saturating_add(self.fixed_bytes)
    }
}
