//! Work-groups that reach past the end of the range. They run at the enqueued size, and the work-items
//! that do not exist return at once.

use crate::llvm::{Builder, Unit, Value};
use crate::primitive;

/// The built-in that tells whether the work-item lies inside the range.
pub const EXISTS: &str = "__ferrocl_exists";

/// Tells the built-ins whether the local size divides the range.
pub fn settle(unit: &Unit, are_whole: bool) {
    for call in unit.function(primitive::WHOLE_GROUPS).into_iter().flat_map(Value::users) {
        call.replace(call.ty().integer(are_whole.into()));
    }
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
