//! What the passes have done to a kernel, for its author and for tests.

use std::collections::BTreeSet;

use ferrocl_abi::code::Runtime;

use super::gang::Gang;
use super::kernel::CutKernel;
use super::pass::Pass;
use super::plan::Plan;
use super::remark::Remark;

#[derive(Default)]
pub struct Report {
    /// The gang that usually runs each region.
    pub gangs: Vec<Gang>,
    pub transformations: BTreeSet<Transformation>,
    /// Only for a module that knows its source.
    pub remarks: BTreeSet<Remark>,
}

impl Report {
    pub(super) fn new(
        kernel: &CutKernel,
        plan: &Plan,
        effective: &BTreeSet<Pass>,
        remarks: BTreeSet<Remark>,
    ) -> Self {
        use Transformation::*;
        let applied = [
            (Reducible, kernel.was_irreducible),
            (Regions, kernel.regions.first_parked > 1),
            (Waiting, kernel.runtime == Runtime::MayWait),
            (EarlyExits, kernel.regions.has_early_exits),
            (Peeling, effective.contains(&Pass::Peel)),
            (Unrolling, effective.contains(&Pass::Unroll)),
            (Combining, effective.contains(&Pass::Combine)),
            (WideGang, plan.wide.iter().any(Option::is_some)),
            (PackedRows, plan.narrow.rows > 1),
            (AcrossGroups, plan.spans_groups()),
            (FlatGroups, kernel.sub_groups.is_flat),
            (Scalar, plan.narrow.lanes == 1),
            (Calls, !kernel.callees.is_empty()),
        ];
        Self {
            gangs: (0..plan.wide.len()).map(|region| plan.usual_gang(region)).collect(),
            transformations: applied
                .into_iter()
                .filter_map(|(it, is_applied)| is_applied.then_some(it))
                .collect(),
            remarks,
        }
    }
}

/// What is done only for some kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray)]
pub enum Transformation {
    #[strum(to_string = "irreducible flow is made reducible")]
    Reducible,
    #[strum(to_string = "the kernel is cut at its barriers")]
    Regions,
    #[strum(to_string = "a loop may wait for another work-item, and gives way")]
    Waiting,
    #[strum(to_string = "work-items may return before a barrier")]
    EarlyExits,
    #[strum(to_string = "a loop runs without masks while the whole gang stays in it")]
    Peeling,
    #[strum(to_string = "a walk along rows is unrolled")]
    Unrolling,
    #[strum(to_string = "neighbouring accesses are joined")]
    Combining,
    #[strum(to_string = "a wide gang runs wherever it fits")]
    WideGang,
    #[strum(to_string = "a register holds several rows")]
    PackedRows,
    #[strum(to_string = "gangs span work-groups")]
    AcrossGroups,
    #[strum(to_string = "sub-groups straddle rows, so ids are computed by division")]
    FlatGroups,
    #[strum(to_string = "work-items run one at a time")]
    Scalar,
    #[strum(to_string = "calls stay calls")]
    Calls,
}
