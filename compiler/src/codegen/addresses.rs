//! Computes the addresses of each gather and scatter beside it.
//!
//! Instruction selection sees one block at a time. Only if it sees a scalar base and 32-bit offsets does
//! it make one gather of a whole register, instead of two with 64-bit addresses.

use crate::llvm::{Builder, Opcode, Value};

pub fn bring_to_accesses(function: Value) {
    for call in function.calls() {
        for (index, argument) in (0..).zip(call.operands()) {
            if argument.is(Opcode::LLVMGetElementPtr)
                && argument.ty().is_vector()
                && call.callee().is_intrinsic()
            {
                let address = repeat_before(call, index);
                let last = address.operands().count() as u32 - 1;
                if [Opcode::LLVMSExt, Opcode::LLVMZExt]
                    .into_iter()
                    .any(|opcode| address.operand(last).is(opcode))
                {
                    repeat_before(address, last);
                }
            }
        }
    }
}

/// Gives an instruction its own copy of the one that is its operand.
fn repeat_before(user: Value<'_>, index: u32) -> Value<'_> {
    let copy = user.operand(index).duplicate();
    Builder::before(user).place(copy);
    user.set_operand(index, copy);
    copy
}
