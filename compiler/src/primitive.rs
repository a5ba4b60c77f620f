//! The functions that the compiler itself implements, as `kernels/builtins/primitives.h` declares them.

use ferrocl_ir::Query;

use crate::llvm::{Unit, Value, space};

pub const BARRIER: &str = "__ferrocl_barrier";
pub const FENCE: &str = "__ferrocl_fence";
pub const SIGNED_MUL_HI: &str = "__ferrocl_smul_hi";
pub const UNSIGNED_MUL_HI: &str = "__ferrocl_umul_hi";
pub const HAS_FMA: &str = "__ferrocl_has_fma";
pub const RELAXED_MATH: &str = "__ferrocl_relaxed_math";
pub const WHOLE_GROUPS: &str = "__ferrocl_whole_groups";
pub const SUB_GROUP_SIZE: &str = "__ferrocl_sub_group_size";
/// The start of the name of each operation of a sub-group.
pub const LANES: &str = "__ferrocl_lanes_";
pub const SHUFFLE: &str = "__ferrocl_lanes_shuffle_";
pub const SUB_GROUP_BARRIER: &str = "__ferrocl_lanes_barrier_void";
/// Gives a position in [`GENERIC_SPACES`].
pub const SPACE: &str = "__ferrocl_space";
pub const PRINTF: &str = "printf";

/// Part of the name of each cast to or from an image, a sampler or an event.
pub const OPAQUE: &str = "__ferrocl_opaque";

pub const QUERIES: [(Query, &str); 9] = [
    (Query::GlobalId, "__ferrocl_global_id"),
    (Query::LocalId, "__ferrocl_local_id"),
    (Query::GroupId, "__ferrocl_group_id"),
    (Query::GlobalSize, "__ferrocl_global_size"),
    (Query::LocalSize, "__ferrocl_local_size"),
    (Query::GroupCount, "__ferrocl_group_count"),
    (Query::GlobalOffset, "__ferrocl_global_offset"),
    (Query::WorkDim, "__ferrocl_work_dim"),
    (Query::LinearId, "__ferrocl_linear_id"),
];

/// What a generic pointer may point to.
pub const GENERIC_SPACES: [u32; 3] = [space::GLOBAL, space::LOCAL, space::PRIVATE];

pub fn lane_operations<'c>(unit: &Unit<'c>) -> impl Iterator<Item = Value<'c>> + use<'c> {
    unit.functions().filter(|function| function.name().starts_with(LANES))
}
