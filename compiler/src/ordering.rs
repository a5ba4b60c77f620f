//! Carries the order and scope of atomics and fences through LLVM.
//!
//! To LLVM's passes each is sequentially consistent, so that none moves an access past it: programs for GPUs often ask
//! for less than they need, and a fact must not change their results. What was asked for is metadata. Where a pass
//! drops that, or the order is no constant, the strongest ordering remains.

use std::fmt::Display;

use ferrocl_ir::{MemoryScope, Order, Ordering};
use strum::VariantArray;

use crate::llvm::{Unit, Value};
use crate::primitive;

/// Moves what each [`primitive::ORDERED`] says to the atomic or fence before it. Needs the built-ins inlined.
pub fn attach(unit: &Unit) {
    let marks: Vec<_> = unit.function(primitive::ORDERED).into_iter().flat_map(Value::users).collect();
    for mark in marks {
        let effect =
            std::iter::successors(mark.previous(), Value::previous).find(|it| it.is_call() || it.is_atomic());
        let is_fence = |call: &Value| call.callee().name() == primitive::FENCE;
        if let Some(atomic) = effect.filter(|it| !it.is_call() || is_fence(it))
            && let Some(Ordering { order, scope }) = asked_by(mark)
        {
            for kind in [kind(unit, order), kind(unit, scope)] {
                atomic.set_metadata(kind, unit.node(None, &[]));
            }
        }
        mark.erase();
    }
}

pub fn of(unit: &Unit, atomic: Value) -> Ordering {
    fn marked<T: VariantArray + Display + Copy>(unit: &Unit, atomic: Value) -> Option<T> {
        T::VARIANTS.iter().copied().find(|&word| atomic.has_metadata(kind(unit, word)))
    }
    let found = marked(unit, atomic).zip(marked(unit, atomic));
    found.map_or(Ordering::STRONGEST, |(order, scope)| Ordering { order, scope })
}

fn kind(unit: &Unit, word: impl Display) -> u32 {
    unit.metadata_kind(&format!("ferrocl.{word}"))
}

/// The numbers are those of OpenCL C's `memory_order` and `memory_scope`.
fn asked_by(mark: Value) -> Option<Ordering> {
    let order = match mark.operand(0).as_signed()? {
        0 => Order::Relaxed,
        2 => Order::Acquire,
        3 => Order::Release,
        4 => Order::AcquireRelease,
        _ => Order::Sequential,
    };
    let is_within_group = matches!(mark.operand(1).as_signed(), Some(0 | 1 | 4));
    Some(Ordering {
        order,
        scope: if is_within_group { MemoryScope::WorkGroup } else { MemoryScope::System },
    })
}
