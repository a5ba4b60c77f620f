//! Settles floating point. Afterwards no pass may change a result, so all variants give the same bits.

use ferrocl_ir::target::Target;
use llvm_sys::{LLVMFastMathAllowReassoc, LLVMFastMathAllowReciprocal};

use crate::llvm::{Builder, Opcode, TypeKind, Unit, Value};

pub fn settle(unit: &Unit, target: &Target) {
    for instruction in unit.instructions().filter(Value::has_fast_math) {
        let allows = |flag| instruction.fast_math() & flag != 0;
        let scalar = instruction.ty().scalar().kind();
        let fuses = target.has_fma && scalar != TypeKind::LLVMHalfTypeKind;
        let replacement = match instruction.opcode() {
            Opcode::LLVMCall if instruction.callee().name().starts_with("llvm.fmuladd.") => {
                Some(multiply_add(unit, instruction, fuses))
            }
            Opcode::LLVMFAdd | Opcode::LLVMFSub if fuses && allows(LLVMFastMathAllowReassoc) => {
                fuse(unit, instruction)
            }
            Opcode::LLVMFDiv
                if scalar == TypeKind::LLVMFloatTypeKind && allows(LLVMFastMathAllowReciprocal) =>
            {
                Some(multiply_by_reciprocal(instruction))
            }
            _ => None,
        };
        match replacement {
            Some(replacement) => instruction.replace(replacement),
            None => instruction.clear_fast_math(),
        }
    }
}

fn multiply_add<'c>(unit: &Unit<'c>, call: Value<'c>, fuses: bool) -> Value<'c> {
    let builder = Builder::before(call);
    let [a, b, c] = [0, 1, 2].map(|index| call.operand(index));
    if fuses {
        return builder.call(unit.intrinsic("llvm.fma", &[call.ty()]), &[a, b, c]);
    }
    builder.binary(Opcode::LLVMFAdd, builder.binary(Opcode::LLVMFMul, a, b), c)
}

/// Joins a sum or difference with a product that nothing else uses, even from another statement.
fn fuse<'c>(unit: &Unit<'c>, sum: Value<'c>) -> Option<Value<'c>> {
    let is_fusable =
        |term: Value| term.is(Opcode::LLVMFMul) && term.block() == sum.block() && term.users().count() == 1;
    let side = (0..2).find(|&side| is_fusable(sum.operand(side)))?;
    let (product, other) = (sum.operand(side), sum.operand(1 - side));
    let builder = Builder::before(sum);
    let mut operands = [product.operand(0), product.operand(1), other];
    if sum.is(Opcode::LLVMFSub) {
        let subtracted = &mut operands[if side == 0 { 2 } else { 0 }];
        *subtracted = builder.negate_float(*subtracted);
    }
    Some(builder.call(unit.intrinsic("llvm.fma", &[sum.ty()]), &operands))
}

/// The reciprocal is often constant, the same for all work-items, or shared by several quotients.
fn multiply_by_reciprocal(quotient: Value<'_>) -> Value<'_> {
    let builder = Builder::before(quotient);
    let reciprocal = builder.binary(Opcode::LLVMFDiv, quotient.ty().float(1.0), quotient.operand(1));
    builder.binary(Opcode::LLVMFMul, quotient.operand(0), reciprocal)
}
