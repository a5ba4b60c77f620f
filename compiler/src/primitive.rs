//! The functions that the compiler itself implements, as `kernels/builtins/primitives.h` declares them.

use ferrocl_ir::Query;

pub const BARRIER: &str = "__ferrocl_barrier";
pub const FENCE: &str = "__ferrocl_fence";
pub const SIGNED_MUL_HI: &str = "__ferrocl_smul_hi";
pub const UNSIGNED_MUL_HI: &str = "__ferrocl_umul_hi";
pub const HAS_FMA: &str = "__ferrocl_has_fma";
pub const RELAXED_MATH: &str = "__ferrocl_relaxed_math";
pub const WHOLE_GROUPS: &str = "__ferrocl_whole_groups";
pub const PRINTF: &str = "printf";

/// Part of the name of each cast to or from an image, a sampler or an event.
pub const OPAQUE: &str = "__ferrocl_opaque";

pub const QUERIES: [(Query, &str); 8] = [
    (Query::GlobalId, "__ferrocl_global_id"),
    (Query::LocalId, "__ferrocl_local_id"),
    (Query::GroupId, "__ferrocl_group_id"),
    (Query::GlobalSize, "__ferrocl_global_size"),
    (Query::LocalSize, "__ferrocl_local_size"),
    (Query::GroupCount, "__ferrocl_group_count"),
    (Query::GlobalOffset, "__ferrocl_global_offset"),
    (Query::WorkDim, "__ferrocl_work_dim"),
];
