//! Keeps LLVM 22 from joining a mask to a `vpternlog` that has an operand in memory. It reorders the
//! operands, and the truth table another way: <https://github.com/llvm/llvm-project/issues/157929>.

use crate::llvm::{Builder, Form, Opcode, Unit, Value};

/// Puts a fence between each choice by a mask and such an operation.
pub fn keep_masks_apart(unit: &Unit) {
    let choices: Vec<Value> = unit.instructions().filter(|&inst| chooses_words(inst)).collect();
    for choice in choices {
        let arms = [1, 2].map(|position| choice.operand(position));
        if !arms.into_iter().any(may_merge_bits) || arms.into_iter().any(Value::is_zero) {
            continue;
        }
        let builder = Builder::before(choice);
        let [yes, no] = arms.map(|arm| if may_merge_bits(arm) { builder.opaque(unit, arm) } else { arm });
        choice.replace(builder.select(choice.operand(0), yes, no));
    }
}

fn chooses_words(inst: Value) -> bool {
    inst.is(Opcode::LLVMSelect)
        && inst.operand(0).ty().is_vector()
        && matches!(inst.ty().scalar().form(), Form::Integer(32 | 64))
}

/// Whether this may take some bits from one value and the rest from another, as `copysign` does.
fn may_merge_bits(value: Value) -> bool {
    let may_be_or = value.is(Opcode::LLVMAdd) || value.is(Opcode::LLVMXor);
    value.is(Opcode::LLVMOr)
        || value.is(Opcode::LLVMBitCast)
        || (may_be_or && value.operands().any(|operand| operand.is(Opcode::LLVMAnd)))
}
