//! Atomic updates and fences. What the IR has no opcode for is a compare-and-swap loop.

use ferrocl_ir::{Arith, AtomicOp, IntCondition, Op, Space, Value, Values};
use llvm_sys::LLVMAtomicRMWBinOp::{self, *};
use smallvec::smallvec;

use super::builder::SharedBuilder;
use super::function::FunctionImporter;
use super::number::{Kind, Numbers};
use super::{Result, unsupported};
use crate::{llvm, ordering};

impl<'m> FunctionImporter<'_, 'm> {
    pub fn fence(&self, instruction: llvm::Value<'m>) -> Numbers {
        self.effect(Op::Fence(ordering::of(self.module.unit, instruction)))
    }

    pub fn atomic_update(&mut self, instruction: llvm::Value<'m>) -> Result<Numbers> {
        let old = self.update_by(
            instruction,
            instruction.atomic_operation(),
            instruction.operand(0),
            instruction.operand(1),
        )?;
        Ok(smallvec![self.builder.number(old)])
    }

    pub fn atomic_store(&mut self, store: llvm::Value<'m>) -> Result<Numbers> {
        self.update_by(store, LLVMAtomicRMWBinOpXchg, store.operand(1), store.operand(0))?;
        Ok(Numbers::new())
    }

    /// Gives the old value.
    fn update_by(
        &mut self,
        instruction: llvm::Value<'m>,
        operation: LLVMAtomicRMWBinOp,
        pointer: llvm::Value<'m>,
        operand: llvm::Value<'m>,
    ) -> Result<Value> {
        let (builder, operand) = (self.builder, self.atomic_operand(operand)?);
        let (scalar, bits) = (builder.scalar_of(operand), builder.scalar_of(operand).as_integer());
        let place = self.place(pointer, scalar.bytes(), true)?;
        let (space, ordering) = (place.access.space, ordering::of(self.module.unit, instruction));
        let old = match opcode(operation) {
            None if scalar.bits() >= 32
                && let Some(addend) = float_addend(builder, operation, operand) =>
            {
                atomic(builder, Op::Atomic(AtomicOp::FAdd, space, ordering), &[place.address, addend])
            }
            Some(op) => {
                atomic(builder, Op::Atomic(op, space, ordering), &[place.address, builder.bits_of(operand)])
            }
            None => builder.repeat(&builder.load(place, bits, 1), |state| {
                let new = update(builder, operation, builder.bitcast(state[0], scalar), operand);
                let found = atomic(
                    builder,
                    Op::CompareSwap(space, ordering),
                    &[place.address, state[0], builder.bits_of(new)],
                );
                (Values::from_slice(&[found]), builder.compare(IntCondition::Ne, found, state[0]))
            })[0],
        };
        Ok(builder.bitcast(old, scalar))
    }

    pub fn compare_swap(&mut self, instruction: llvm::Value<'m>) -> Result<Numbers> {
        let (builder, operands) = (self.builder, instruction.operands().collect::<Vec<_>>());
        let (expected, new) = (self.atomic_operand(operands[1])?, self.atomic_operand(operands[2])?);
        let scalar = builder.scalar_of(new);
        let place = self.place(operands[0], scalar.bytes(), true)?;
        let values = [place.address, builder.bits_of(expected), builder.bits_of(new)];
        let op = Op::CompareSwap(place.access.space, ordering::of(self.module.unit, instruction));
        let old = atomic(builder, op, &values);
        let swapped = builder.compare(IntCondition::Eq, old, values[1]);
        Ok(smallvec![builder.number(builder.bitcast(old, scalar)), builder.number(swapped)])
    }

    fn atomic_operand(&mut self, operand: llvm::Value<'m>) -> Result<Value> {
        match Kind::list(operand.ty())?[..] {
            [kind] if kind.is_native() => Ok(self.scalar(operand)?.value()),
            _ => unsupported(format!("an atomic operation on {}", operand.ty())),
        }
    }
}

fn opcode(operation: LLVMAtomicRMWBinOp) -> Option<AtomicOp> {
    Some(match operation {
        LLVMAtomicRMWBinOpXchg => AtomicOp::Swap,
        LLVMAtomicRMWBinOpAdd => AtomicOp::Add,
        LLVMAtomicRMWBinOpSub => AtomicOp::Sub,
        LLVMAtomicRMWBinOpAnd => AtomicOp::And,
        LLVMAtomicRMWBinOpOr => AtomicOp::Or,
        LLVMAtomicRMWBinOpXor => AtomicOp::Xor,
        LLVMAtomicRMWBinOpMin => AtomicOp::SMin,
        LLVMAtomicRMWBinOpMax => AtomicOp::SMax,
        LLVMAtomicRMWBinOpUMin => AtomicOp::UMin,
        LLVMAtomicRMWBinOpUMax => AtomicOp::UMax,
        _ => return None,
    })
}

fn float_addend(builder: &SharedBuilder, operation: LLVMAtomicRMWBinOp, operand: Value) -> Option<Value> {
    match operation {
        LLVMAtomicRMWBinOpFAdd => Some(operand),
        LLVMAtomicRMWBinOpFSub => Some(builder.arith(Arith::FNeg, &[operand])),
        _ => None,
    }
}

/// Nobody else reaches private memory. In local memory an update stays whole until lanes have their turns.
fn atomic(builder: &SharedBuilder, op: Op, operands: &[Value]) -> Value {
    match op.space() {
        Some(Space::Private) => builder.inner().atomic(op, operands),
        _ => builder.op(op, operands, builder.scalar_of(operands[1])),
    }
}

/// The value that an operation leaves in memory.
fn update(builder: &SharedBuilder, operation: LLVMAtomicRMWBinOp, old: Value, operand: Value) -> Value {
    let apply = |arith| builder.arith(arith, &[old, operand]);
    let reached = || builder.compare(IntCondition::Uge, old, operand);
    match operation {
        LLVMAtomicRMWBinOpNand => builder.arith_with(Arith::Xor, apply(Arith::And), u64::MAX),
        LLVMAtomicRMWBinOpFAdd => apply(Arith::FAdd),
        LLVMAtomicRMWBinOpFSub => apply(Arith::FSub),
        LLVMAtomicRMWBinOpFMin => apply(Arith::FMin),
        LLVMAtomicRMWBinOpFMax => apply(Arith::FMax),
        LLVMAtomicRMWBinOpFMinimum => builder.propagating_extreme(Arith::FMin, old, operand),
        LLVMAtomicRMWBinOpFMaximum => builder.propagating_extreme(Arith::FMax, old, operand),
        LLVMAtomicRMWBinOpUSubSat => apply(Arith::USubSat),
        LLVMAtomicRMWBinOpUSubCond => builder.select(reached(), apply(Arith::Sub), old),
        LLVMAtomicRMWBinOpUIncWrap => {
            builder.select(reached(), builder.like(old, 0), builder.arith_with(Arith::Add, old, 1))
        }
        LLVMAtomicRMWBinOpUDecWrap => {
            builder.arith(Arith::UMin, &[builder.arith_with(Arith::Sub, old, 1), operand])
        }
        _ => opcode(operation).and_then(AtomicOp::combiner).map_or(operand, apply),
    }
}
