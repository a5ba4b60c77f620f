//! Work-groups that reach past the end of the range. They run at the enqueued size, and the work-items
//! that do not exist return at once.

use crate::llvm::{Builder, Unit, Value};

/// The built-in that tells whether the work-item lies inside the range.
pub const EXISTS: &str = "__ferrocl_exists";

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
