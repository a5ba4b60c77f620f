//! Prepares a kernel for [`ferrocl_ir::check`]. Every access stays as the program wrote it, because an optimizer
//! drops or moves the bad ones.

use ferrocl_abi::facts::Effort;
use ferrocl_abi::signature::Signature;
use ferrocl_ir::check::Routine;
use ferrocl_protocol::message::Failure;

use super::inline;
use crate::library;
use crate::llvm::{Builder, Form, Linkage, Opcode, Place, Type, Unit, Value};

/// The built-ins that go before and after the kernel's body.
pub fn brackets(signature: &Signature) -> [Option<&'static str>; 2] {
    match signature.observes_groups {
        true => [Some("__ferrocl_enter_checked_group"), Some("__ferrocl_leave_checked_group")],
        false => [Some("__ferrocl_enter_checked_item"), None],
    }
}

pub fn prepare<'c>(unit: &Unit<'c>, kernel: Value<'c>) -> Result<(), Failure> {
    Routine::names()
        .flat_map(|name| unit.function(name))
        .for_each(|routine| routine.set_linkage(Linkage::LLVMExternalLinkage));
    // What a built-in does through a pointer is checked as part of the line that calls it.
    for function in unit.definitions().filter(|&function| library::is_built_in(function)) {
        let takes_pointer = function.parameters().any(|parameter| parameter.ty().is_pointer());
        if takes_pointer && function.attribute(Place::Function, "noinline").is_none() {
            function.add_attribute(Place::Function, "alwaysinline", 0);
        }
    }
    inline::within_budget(unit, kernel, Effort::Quick)?;
    unit.run("function(mem2reg)");
    let own = unit.definitions().filter(|&function| !library::is_built_in(function));
    for instruction in own.flat_map(Value::instructions).collect::<Vec<_>>() {
        if instruction.is(Opcode::LLVMAlloca) && !holds_pointer(unit, instruction.allocated_type()) {
            keep_in_memory(unit, instruction);
        }
    }
    // A pointer keeps its bounds only outside memory.
    unit.run("function(sroa)");
    Ok(())
}

fn holds_pointer<'c>(unit: &Unit<'c>, ty: Type<'c>) -> bool {
    match ty.form() {
        Form::Array(element, _) => holds_pointer(unit, element),
        Form::Struct(_) => unit.members(ty).into_iter().any(|(_, member)| holds_pointer(unit, member)),
        _ => ty.is_pointer(),
    }
}

fn keep_in_memory<'c>(unit: &Unit<'c>, variable: Value<'c>) {
    let next = variable.next().expect("a block ends in a terminator");
    Builder::before(next).cast(Opcode::LLVMPtrToInt, variable, unit.long());
}
