//! Drops what a front end has promised on the program's behalf: that a sum does not wrap, a pointer is aligned, a
//! loop ends or a block is never reached.

use crate::library;
use crate::llvm::{Attributes, Builder, Opcode, Place, Unit, Value};

/// The attributes of any function that promise nothing.
const HARMLESS: [&str; 5] = ["alwaysinline", "cold", "noinline", "nomerge", "nounwind"];

/// Those that are believed of our own functions.
const OF_BUILT_INS: [&str; 3] = ["memory", "speculatable", "willreturn"];

/// Intrinsics that only promise or stop.
const IDLE: [&str; 6] = [
    "llvm.assume",
    "llvm.lifetime.",
    "llvm.trap",
    "llvm.debugtrap",
    "llvm.ubsantrap",
    "llvm.experimental.noalias.",
];

pub fn drop_all(unit: &Unit) {
    drop_attributes(unit);
    for instruction in unit.instructions() {
        instruction.drop_promises();
        match instruction.opcode() {
            Opcode::LLVMUnreachable => return_instead(unit, instruction),
            Opcode::LLVMCall if IDLE.iter().any(|name| instruction.callee().name().starts_with(name)) => {
                instruction.erase();
            }
            _ => {}
        }
    }
}

fn drop_attributes(unit: &Unit) {
    let (of_users, of_ours) =
        (Attributes::named(&HARMLESS), Attributes::named(&[&HARMLESS[..], &OF_BUILT_INS].concat()));
    let (of_copies, nothing) = (Attributes::named(&["byval", "align"]), Attributes::named(&[]));
    for function in unit.functions().filter(|function| !function.is_intrinsic()) {
        let is_ours = function.is_declaration() || library::is_built_in(function);
        for holder in function.users().filter(Value::is_call).chain([function]) {
            holder.keep_attributes(Place::Function, if is_ours { &of_ours } else { &of_users });
            holder.keep_attributes(Place::Result, &nothing);
            let count = if holder.is_call() { holder.argument_count() } else { holder.parameter_count() };
            for place in (0..count).map(Place::Parameter) {
                let is_copy = holder.attribute(place, "byval").is_some();
                holder.keep_attributes(place, if is_copy { &of_copies } else { &nothing });
            }
        }
    }
}

fn return_instead<'c>(unit: &Unit<'c>, unreachable: Value<'c>) {
    let result = unreachable.block().function().value_type().result();
    Builder::before(unreachable).finish_with((result != unit.void()).then(|| result.zero()).as_slice());
    unreachable.erase();
}
