//! Work-groups that are not run in the shape that they were enqueued with.
//!
//! One that reaches past the end of the range runs at the enqueued size, and the work-items that do not exist
//! return at once. One whose sub-groups straddle rows runs flat, and its ids are computed.

use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::Signature;
use ferrocl_ir::spmd::sub_group_width;

use super::load;
use crate::llvm::{Builder, Unit, Value};
use crate::primitive;

/// The built-in that tells whether the work-item lies inside the range.
pub const EXISTS: &str = "__ferrocl_exists";

/// The functions that give ids, each with its stand-in for a flat group.
const FLAT_IDS: [(&str, &str); 3] = [
    ("__ferrocl_local_id", "__ferrocl_flat_local_id"),
    ("__ferrocl_global_id", "__ferrocl_flat_global_id"),
    ("_Z19get_local_linear_idv", "__ferrocl_flat_linear_id"),
];

/// Without facts, any group may have to be flat.
pub fn flatten(unit: &Unit, signature: &Signature, facts: Option<&Facts>) -> Result<(), String> {
    let size =
        unit.function(primitive::STEP).map_or(signature.sub_group_size(), |_| primitive::WARP_SIZE.into());
    let has_rows = facts.is_some_and(|facts| sub_group_width(size, facts).is_some());
    if has_rows || primitive::lane_operations(unit).next().is_none() {
        return Ok(());
    }
    for (usual, flat) in FLAT_IDS {
        if let Some(usual) = unit.function(usual) {
            usual.replace_uses(unit.declare(flat, usual.value_type()));
        }
    }
    load::builtins(unit)
}

/// If [`EXISTS`] is loaded, has `builder` go on where only existing work-items get.
pub fn skip_absent_items<'c>(unit: &Unit<'c>, kernel: Value<'c>, builder: &Builder<'c>) {
    let Some(exists) = unit.function(EXISTS) else { return };
    let (present, absent) = (kernel.append_block(), kernel.append_block());
    let answer = builder.call(exists, &[]);
    builder.branch(builder.equal(answer, answer.ty().zero()), absent, present);
    builder.move_to(absent);
    builder.finish();
    builder.move_to(present);
}
