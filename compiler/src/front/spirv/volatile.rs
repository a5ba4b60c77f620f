//! SPIR-V can call an object volatile, and LLVM only an access.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::quoted;
use crate::llvm::{Opcode, Unit, Value};

/// Marks the accesses through the pointers that have these names in the assembly, and through all that is made of them.
pub fn mark_accesses(unit: &Unit, names: &FxHashSet<Rc<str>>) {
    if names.is_empty() {
        return;
    }
    let is_named = |name: String| names.contains(&*name);
    let variables = unit.variables().filter(|variable| is_named(format!("@{}", quoted(&variable.name()))));
    let others = unit.functions().flat_map(Value::parameters).chain(unit.instructions());
    let mut pending: Vec<_> =
        variables.chain(others.filter(|value| is_named(format!("%{}", value.name())))).collect();
    let mut seen = FxHashSet::default();
    while let Some(pointer) = pending.pop() {
        if seen.insert(pointer) {
            pending.extend(pointer.users().flat_map(|user| follow(pointer, user)));
        }
    }
}

/// Marks `user` if it is an access through `pointer`, or else gives the values that it passes the pointer on to.
fn follow<'c>(pointer: Value<'c>, user: Value<'c>) -> Vec<Value<'c>> {
    use Opcode::*;
    match user.operation() {
        Some(LLVMLoad | LLVMStore) if user.address() == Some(pointer) => user.set_volatile(),
        // Unoptimized code keeps each pointer in a variable.
        Some(LLVMStore) => return user.operand(1).users().filter(|reader| reader.is(LLVMLoad)).collect(),
        Some(
            LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMPHI | LLVMSelect | LLVMPtrToInt | LLVMIntToPtr
            | LLVMAdd | LLVMSub | LLVMAnd,
        ) => return vec![user],
        Some(LLVMRet) => return user.block().function().users().filter(Value::is_call).collect(),
        Some(LLVMCall) if user.callee().name().starts_with("llvm.memcpy") => {
            user.set_operand(3, user.operand(3).like(1))
        }
        Some(LLVMCall) if user.callee().is_function() => {
            let pairs = user.operands().zip(user.callee().parameters());
            return pairs
                .filter_map(|(argument, parameter)| (argument == pointer).then_some(parameter))
                .collect();
        }
        _ => {}
    }
    Vec::new()
}
