//! The functions that the compiler itself implements, as `kernels/builtins/primitives.h` declares them.

use ferrocl_ir::{Op, Query};

use crate::llvm::{Place, Type, Unit, Value, space};

pub const BARRIER: &str = "__ferrocl_barrier";
pub const MAY_EXIT_EARLY: &str = "__ferrocl_may_exit_early";
pub const FENCE: &str = "__ferrocl_fence";
pub const ORDERED: &str = "__ferrocl_ordered";
pub const SIGNED_MUL_HI: &str = "__ferrocl_smul_hi";
pub const UNSIGNED_MUL_HI: &str = "__ferrocl_umul_hi";
pub const HAS_FMA: &str = "__ferrocl_has_fma";
pub const RELAXED_MATH: &str = "__ferrocl_relaxed_math";
pub const WHOLE_GROUPS: &str = "__ferrocl_whole_groups";
pub const SUB_GROUP_SIZE: &str = "__ferrocl_sub_group_size";
/// The start of the name of each operation of a sub-group.
pub const LANES: &str = "__ferrocl_lanes_";
pub const SHUFFLE: &str = "__ferrocl_lanes_shuffle_";
pub const STEP: &str = "__ferrocl_lanes_step_void";
/// The neighbours that run in lockstep, as on a GPU, between the calls of [`STEP`].
pub const WARP_SIZE: u8 = 32;
/// Gives a position in [`GENERIC_SPACES`].
pub const SPACE: &str = "__ferrocl_space";
pub const PRINTF: &str = "printf";

/// A byte of private memory that has not been written. Filling memory with it does nothing.
pub const UNWRITTEN: &str = "__ferrocl_unwritten";
/// The start of the name of a function that is an operation of the small IR. Its word and its types follow.
const STAND_IN: &str = "__ferrocl_op.";

/// The kind of metadata that marks an address that may lie in another object than its base.
pub const FAR: &str = "ferrocl.far";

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

pub fn unwritten<'c>(unit: &Unit<'c>) -> Value<'c> {
    declare_pure(unit, UNWRITTEN, unit.long().integers(8).function(&[]))
}

/// The function that stands for an arithmetic operation or a conversion, on scalars.
pub fn stand_in<'c>(unit: &Unit<'c>, op: Op, operands: &[Type<'c>], result: Type<'c>) -> Value<'c> {
    declare_pure(unit, &format!("{STAND_IN}{op}.{}.{result}", operands[0]), result.function(operands))
}

pub fn stood_for(function: &str) -> Option<Op> {
    let word = function.strip_prefix(STAND_IN)?.split('.').next()?;
    word.parse().map(Op::Arith).or(word.parse().map(Op::Convert)).ok()
}

fn declare_pure<'c>(unit: &Unit<'c>, name: &str, ty: Type<'c>) -> Value<'c> {
    unit.function(name).unwrap_or_else(|| {
        let function = unit.declare(name, ty);
        for attribute in ["memory", "nounwind", "speculatable", "willreturn"] {
            function.add_attribute(Place::Function, attribute, 0);
        }
        function
    })
}
