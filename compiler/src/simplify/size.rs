//! The transformation of code that all budgets use.

use crate::llvm::{Opcode, Value};

/// About how many operations the instructions are once vectors are split into components; at least one.
pub fn of<'c>(instructions: impl Iterator<Item = Value<'c>>) -> u64 {
    instructions.map(|instruction| u64::from(operations(instruction))).sum::<u64>().max(1)
}

fn operations(instruction: Value) -> u32 {
    match instruction.opcode() {
        Opcode::LLVMAlloca
        | Opcode::LLVMExtractElement
        | Opcode::LLVMInsertElement
        | Opcode::LLVMShuffleVector
        | Opcode::LLVMRet => 0,
        Opcode::LLVMCall if !instruction.callee().is_intrinsic() => 1,
        Opcode::LLVMStore => instruction.operand(0).ty().width().unwrap_or(1),
        _ => instruction.ty().width().unwrap_or(1),
    }
}
