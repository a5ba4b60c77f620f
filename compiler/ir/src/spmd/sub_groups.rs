//! How the sub-groups of a work-group lie in its dimensions.

use ferrocl_abi::facts::Facts;

use crate::{Function, Op, Query};

/// The width of a sub-group, if each is whole rows of its group or a part of one row.
///
/// Otherwise the group must be *flat*: one row, in which work-items know only their [`Query::LinearId`].
pub fn sub_group_width(size: u32, facts: &Facts) -> Option<u32> {
    match facts.local_size {
        _ if facts.work_dim == Some(1) => Some(size),
        Some([_, 1, 1]) => Some(size),
        _ if !facts.whole_groups => None,
        Some([x, ..]) if x.is_multiple_of(size) => Some(size),
        Some([x @ (2..), y, z]) if size.is_multiple_of(x) && (z == 1 || (x * y).is_multiple_of(size)) => {
            Some(x)
        }
        _ => None,
    }
}

/// What a kernel demands of its gangs.
#[derive(Clone, Copy)]
pub struct SubGroupLayout {
    pub is_flat: bool,
    /// The size and the width of the sub-group that each register must be.
    pub sub_group: Option<(u32, u32)>,
}

impl SubGroupLayout {
    pub fn of(kernel: &Function, facts: &Facts) -> Self {
        let size = kernel.sub_group_size();
        let is_flat = size.is_some_and(|size| sub_group_width(size, facts).is_none())
            || kernel.reachable_insts().any(|inst| inst.op == Op::Query(Query::LinearId, 0));
        let width = |size| sub_group_width(size, facts).filter(|_| !is_flat).unwrap_or(size);
        Self { is_flat, sub_group: size.map(|size| (size, width(size))) }
    }
}
