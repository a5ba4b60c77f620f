//! What a work-item can ask about its launch, and what the facts say of the answers.

use std::ops::Range;

use ferrocl_abi::MAX_GROUP_SIZE;
use ferrocl_abi::facts::{COMPACT_LIMIT, Facts};
use strum::{Display, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
    /// Its dimension is 0.
    WorkDim,
    /// The position among the group's work-items, in dimension 0. A kernel that asks for it has no other id
    /// of a work-item.
    LinearId,
}

impl Query {
    /// The answer, if the facts leave only one.
    pub fn answer(self, dim: usize, facts: &Facts) -> Option<u64> {
        let range = self.range(dim, facts);
        (range.end - range.start == 1).then_some(range.start)
    }

    /// The answers that a kernel can get.
    pub fn range(self, dim: usize, facts: &Facts) -> Range<u64> {
        let limit = if facts.compact { COMPACT_LIMIT } else { u64::MAX - 1 };
        let local = facts.local_size.map(|size| u64::from(size[dim]).max(1));
        let global = facts.global_size_in(dim).map(|size| size.clamp(1, limit));
        let groups = global.zip(local).map(|(global, local)| global.div_ceil(local));
        let most_local = global.unwrap_or(limit).min(MAX_GROUP_SIZE as u64);
        let most_groups = global.unwrap_or(limit).div_ceil(local.unwrap_or(1));
        let size = |known: Option<u64>, most: u64| known.map_or(1..most + 1, |size| size..size + 1);
        match self {
            Self::GlobalId => 0..global.filter(|_| facts.zero_offset).unwrap_or(limit + 1),
            Self::LocalId => 0..local.unwrap_or(most_local),
            Self::GroupId => 0..most_groups,
            Self::LinearId => {
                0..facts
                    .local_size
                    .map_or(MAX_GROUP_SIZE as u64, |size| size.map(u64::from).iter().product())
                    .max(2)
            }
            Self::GlobalSize => size(global, limit),
            Self::LocalSize => size(local, most_local),
            Self::GroupCount => size(groups, most_groups),
            Self::GlobalOffset => 0..if facts.zero_offset { 1 } else { limit + 1 },
            Self::WorkDim => size(facts.work_dim.map(u64::from), 3),
        }
    }
}
