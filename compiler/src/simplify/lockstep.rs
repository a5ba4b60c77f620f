//! Programs for GPUs leave out the barriers between the work-items of a warp, and make their local memory volatile.

use ferrocl_abi::signature::{ArgumentKind, Signature};

use crate::llvm::{Builder, Unit, Value, space};
use crate::{library, primitive};

/// Has a warp meet before each such access, and after a store too.
pub fn mark_steps(unit: &Unit, signature: &Signature) {
    if signature.local_bytes == 0
        && signature.arguments.iter().all(|argument| argument.kind != ArgumentKind::Local)
    {
        return;
    }
    let is_step = |access: &Value| {
        access.address().is_some_and(|address| [space::LOCAL, space::GENERIC].contains(&address.ty().space()))
            && access.is_volatile()
            && !access.is_atomic()
    };
    let own = unit.definitions().filter(|&function| !library::is_built_in(function));
    for access in own.flat_map(Value::instructions).filter(is_step).collect::<Vec<_>>() {
        let step = unit.declare(primitive::STEP, unit.void().function(&[]));
        for place in [access].into_iter().chain(access.next().filter(|_| access.ty() == unit.void())) {
            Builder::before(place).call(step, &[]);
        }
    }
}
