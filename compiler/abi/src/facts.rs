//! What a variant of a kernel may assume. The driver checks these facts at each launch.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::signature::Signature;

/// The largest buffer, and the largest `global_offset + global_size`, of a compact launch. The distance
/// from 2^31 is room for the lanes of a gang that lie past the end.
pub const COMPACT_LIMIT: u64 = (1 << 31) - (1 << 25);

/// The most that [`Facts::alignment`] says.
pub const MAX_ALIGNMENT: u8 = 64;

/// Whether a 64-bit number is too small or too large to be an address, or the distance between two.
pub fn is_near(number: i64) -> bool {
    !(1 << 31..1 << 48).contains(&number.unsigned_abs())
}

/// The [`Facts::near_words`] of a launch with this argument block.
pub fn near_words(signature: &Signature, block: &[u8]) -> u64 {
    let numbers = signature.arguments.iter().filter(|argument| argument.kind.is_data() && argument.size >= 8);
    let words =
        numbers.flat_map(|argument| argument.offset.div_ceil(8)..(argument.offset + argument.size) / 8);
    let is_near = |&word: &u32| is_near(i64::from_ne_bytes(block.as_chunks().0[word as usize]));
    words.take_while(|&word| word < u64::BITS).filter(is_near).fold(0, |words, word| words | 1 << word)
}

/// The default assumes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Facts {
    pub effort: Effort,
    /// No id and no memory object exceeds [`COMPACT_LIMIT`], so ids and byte offsets fit 32 bits.
    pub compact: bool,
    /// The local size divides the range, or the kernel cannot tell.
    pub whole_groups: bool,
    pub zero_offset: bool,
    pub work_dim: Option<u8>,
    /// Given only for a kernel that observes its groups.
    pub local_size: Option<[u32; 3]>,
    /// A hint, on which no result depends: the work-items that the entry is usually given side by side.
    /// That is a tile, or a run of work-groups along dimension 0.
    pub tile: Option<[u32; 3]>,
    /// Given only if the groups are whole.
    pub global_size: Option<[u64; 3]>,
    /// By position: the zero-extended bits of integers and samplers, and the layouts of images.
    pub arguments: Vec<(u32, u64)>,
    /// No two memory objects among the arguments overlap.
    pub disjoint: bool,
    /// Each buffer starts at a multiple of this power of two, unless it is 0.
    pub alignment: u8,
    /// A bit for each 8 bytes of the argument block that are a number that [`is_near`].
    pub near_words: u64,
    /// No fact, but a choice among the thorough variants that the facts allow.
    pub bias: Bias,
    /// No fact either: the code looks for the kernel's faults, and needs a [ledger](crate::check).
    pub checked: bool,
}

impl Facts {
    /// Whether these bytes of the argument block are [`Self::near_words`].
    pub fn are_near(&self, bytes: Range<u64>) -> bool {
        let is_listed =
            |start: u64| start.is_multiple_of(8) && start / 8 < 64 && self.near_words >> (start / 8) & 1 == 1;
        !bytes.is_empty() && bytes.step_by(8).all(is_listed)
    }

    /// The facts that hold wherever these or the others do.
    pub fn shared_with(&self, others: &Self) -> Self {
        let arguments = self.arguments.iter().copied().filter(|argument| others.arguments.contains(argument));
        Self { arguments: arguments.collect(), ..self.shared_without_arguments(others) }
    }

    /// Whether these hold wherever the others do.
    pub fn follow_from(&self, others: &Self) -> bool {
        self.hold_for(others, |position, bits| others.arguments.contains(&(position, bits)))
    }

    /// Whether these hold for a launch that has the facts `known`, and the arguments that `has_argument` admits.
    /// It allocates nothing, since each launch asks.
    #[inline]
    pub fn hold_for(&self, known: &Self, has_argument: impl Fn(u32, u64) -> bool) -> bool {
        let assumed = Self { arguments: Vec::new(), tile: None, checked: false, ..*self };
        assumed.shared_without_arguments(known) == assumed
            && self.arguments.iter().all(|&(position, bits)| has_argument(position, bits))
    }

    /// The one place that says when a fact is weaker than another.
    #[inline]
    fn shared_without_arguments(&self, others: &Self) -> Self {
        let (a, b) = (self, others);
        Self {
            effort: a.effort,
            compact: a.compact && b.compact,
            whole_groups: a.whole_groups && b.whole_groups,
            zero_offset: a.zero_offset && b.zero_offset,
            local_size: a.local_size.filter(|_| a.local_size == b.local_size),
            work_dim: a.work_dim.filter(|_| a.work_dim == b.work_dim),
            tile: a.tile.zip(b.tile).map(|(a, b)| [0, 1, 2].map(|dim| a[dim].max(b[dim]))),
            global_size: a.global_size.filter(|_| a.global_size == b.global_size),
            arguments: Vec::new(),
            disjoint: a.disjoint && b.disjoint,
            alignment: a.alignment.min(b.alignment),
            near_words: a.near_words & b.near_words,
            bias: a.bias,
            checked: false,
        }
    }

    /// Of two sets, one that follows from the other never has more.
    pub fn count(&self) -> usize {
        let sizes = [self.work_dim.is_some(), self.local_size.is_some(), self.global_size.is_some()];
        let flags = [self.compact, self.whole_groups, self.zero_offset, self.disjoint];
        let listed = self.arguments.len()
            + (self.near_words.count_ones() + u32::from(self.alignment).max(1).ilog2()) as usize;
        sizes.into_iter().chain(flags).filter(|&holds| holds).count() + listed
    }

    pub fn global_size_in(&self, dim: usize) -> Option<u64> {
        let is_unused = self.work_dim.is_some_and(|used| dim >= used.into());
        self.global_size.map(|size| size[dim]).or(is_unused.then_some(1))
    }
}

/// How gangs depart from those that the compiler expects to be fastest. No result depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bias {
    /// Among the ways to fill a register, from 0 for the most promising.
    pub rank: u8,
    /// Each wide gang has 2 to this power times the registers.
    pub unroll_log2: i8,
    /// Reverses the choice whether LLVM may reorder the instructions of a gang's rows.
    pub other_order: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Effort {
    /// Somebody waits for this code: gangs of one register, and little unrolling.
    #[default]
    Quick,
    /// The kernel has proved hot.
    Thorough,
}
