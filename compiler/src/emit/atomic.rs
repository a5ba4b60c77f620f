//! Atomics and fences. The SPMD passes have left only those that other threads can see.

use ferrocl_ir::{AtomicOp, MemoryScope, Order, Ordering};
use llvm_sys::LLVMAtomicOrdering::{self, *};
use llvm_sys::LLVMAtomicRMWBinOp::*;

use super::Emitter;
use crate::llvm::Value;

fn llvm_order(order: Order) -> LLVMAtomicOrdering {
    match order {
        Order::Relaxed => LLVMAtomicOrderingMonotonic,
        Order::Acquire => LLVMAtomicOrderingAcquire,
        Order::Release => LLVMAtomicOrderingRelease,
        Order::AcquireRelease => LLVMAtomicOrderingAcquireRelease,
        Order::Sequential => LLVMAtomicOrderingSequentiallyConsistent,
    }
}

/// What only reads has nothing to release.
fn reading_order(order: Order) -> LLVMAtomicOrdering {
    llvm_order(if matches!(order, Order::Release | Order::AcquireRelease) { Order::Acquire } else { order })
}

fn is_one_thread(ordering: Ordering) -> i32 {
    (ordering.scope == MemoryScope::WorkGroup).into()
}

pub fn order_load(load: Value, ordering: Ordering) {
    load.set_order(reading_order(ordering.order));
    load.set_single_thread(is_one_thread(ordering));
}

impl<'c> Emitter<'c> {
    pub fn update(
        &self,
        op: AtomicOp,
        ordering: Ordering,
        address: Value<'c>,
        operand: Value<'c>,
    ) -> Value<'c> {
        let operation = match op {
            AtomicOp::Swap => LLVMAtomicRMWBinOpXchg,
            AtomicOp::Add => LLVMAtomicRMWBinOpAdd,
            AtomicOp::Sub => LLVMAtomicRMWBinOpSub,
            AtomicOp::And => LLVMAtomicRMWBinOpAnd,
            AtomicOp::Or => LLVMAtomicRMWBinOpOr,
            AtomicOp::Xor => LLVMAtomicRMWBinOpXor,
            AtomicOp::SMin => LLVMAtomicRMWBinOpMin,
            AtomicOp::SMax => LLVMAtomicRMWBinOpMax,
            AtomicOp::UMin => LLVMAtomicRMWBinOpUMin,
            AtomicOp::UMax => LLVMAtomicRMWBinOpUMax,
            AtomicOp::FAdd => LLVMAtomicRMWBinOpFAdd,
        };
        self.in_place(ordering, || {
            self.atomic(operation, address, operand, llvm_order(ordering.order), is_one_thread(ordering))
        })
    }

    pub fn replace(
        &self,
        ordering: Ordering,
        address: Value<'c>,
        expected: Value<'c>,
        new: Value<'c>,
    ) -> Value<'c> {
        let (success, failure) = (llvm_order(ordering.order), reading_order(ordering.order));
        let swap = || self.compare_swap(address, expected, new, success, failure, is_one_thread(ordering));
        self.field(self.in_place(ordering, swap), 0)
    }

    pub fn ordered_fence(&self, ordering: Ordering) -> Value<'c> {
        match ordering.order {
            Order::Relaxed => self.compiler_fence(),
            order => self.fence_with(llvm_order(order), is_one_thread(ordering)),
        }
    }

    /// A weak order is for the processor. LLVM must [still move nothing](crate::ordering) past the atomic.
    fn in_place(&self, ordering: Ordering, atomic: impl FnOnce() -> Value<'c>) -> Value<'c> {
        let fence = || (ordering.order != Order::Sequential).then(|| self.compiler_fence());
        fence();
        let result = atomic();
        fence();
        result
    }
}
