//! What the passes do only for some kernels.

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
