//! LLVM 22 joins a masked load and a choice by the same mask into a new load at the place of the choice,
//! even if a store lies between them.

use crate::llvm::{Builder, Opcode, Unit, Value};

/// Runs `optimize` while a `freeze` hides each masked load from its users.
pub fn held_in_place(unit: &Unit, optimize: impl FnOnce()) {
    for load in unit.instructions().filter(is_masked_load).collect::<Vec<_>>() {
        let builder = Builder::before(load);
        let copy = builder.call(load.callee(), &load.operands().take(3).collect::<Vec<_>>());
        load.replace(builder.freeze(copy));
    }
    optimize();
    // With a full mask, the load has become a plain one.
    let is_load = |value: Value| value.is(Opcode::LLVMLoad) || is_masked_load(&value);
    for freeze in unit.instructions().filter(|value| value.is(Opcode::LLVMFreeze)).collect::<Vec<_>>() {
        if is_load(freeze.operand(0)) {
            freeze.replace(freeze.operand(0));
        }
    }
}

fn is_masked_load(value: &Value) -> bool {
    value.is_call() && value.callee().name().starts_with("llvm.masked.load.")
}
