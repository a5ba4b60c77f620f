//! Gives generic pointers their named spaces back, through calls too. The importer tests the rest at run time.

use crate::llvm::{Builder, Opcode, Place, Unit, Value, space};
use crate::primitive;

/// Calls deeper than this keep their generic parameters.
const ROUNDS: usize = 16;

pub fn resolve(unit: &Unit) {
    for _ in (0..ROUNDS).take_while(|_| unit.has_generic_pointers()) {
        unit.run("function(sroa,early-cse)");
        let calls = || {
            unit.instructions()
                .filter(Value::is_call)
                .filter(|call| !call.callee().is_intrinsic())
                .collect::<Vec<_>>()
        };
        calls().into_iter().for_each(|call| draw_attention(unit, call));
        unit.definitions().for_each(|function| function.infer_spaces());
        let specialized = calls().into_iter().filter(|&call| specialize(unit, call)).count();
        unit.run("always-inline,globaldce,function(adce)");
        if specialized == 0 {
            break;
        }
    }
}

fn arguments(call: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    call.operands().take(call.argument_count() as usize)
}

/// LLVM looks only at pointers that are accessed or converted, so each argument gets an idle conversion.
fn draw_attention<'c>(unit: &Unit<'c>, call: Value<'c>) {
    for pointer in arguments(call).filter(|argument| argument.ty().is_generic()) {
        Builder::before(call).cast(Opcode::LLVMAddrSpaceCast, pointer, unit.pointer(space::CONSTANT));
    }
}

/// Leads a call to a version of its callee that takes the named pointers. Tells whether it did.
fn specialize<'c>(unit: &Unit<'c>, call: Value<'c>) -> bool {
    let callee = call.callee();
    let named: Vec<_> = arguments(call).map(|argument| argument.named_source().unwrap_or(argument)).collect();
    if named.iter().copied().eq(arguments(call)) {
        return false;
    }
    if callee.name() == primitive::SPACE {
        let position = primitive::GENERIC_SPACES.iter().position(|&space| space == named[0].ty().space());
        call.replace(call.ty().integer(position.unwrap_or(0) as u64));
        return false;
    }
    if !callee.is_declaration() {
        call.replace(Builder::before(call).call(version(unit, callee, &named), &named));
    }
    !callee.is_declaration()
}

/// A function that converts its parameters, and into which `original` is to be inlined.
fn version<'c>(unit: &Unit<'c>, original: Value<'c>, arguments: &[Value<'c>]) -> Value<'c> {
    let types: Vec<_> = arguments.iter().map(Value::ty).collect();
    let spaces: String = types.iter().filter(|ty| ty.is_pointer()).map(|ty| ty.space().to_string()).collect();
    let result = original.value_type().result();
    let version = unit.declare(&format!("{}.in{spaces}", original.name()), result.function(&types));
    if version.is_declaration() {
        version.set_linkage(original.linkage());
        version.add_label("no-builtins");
        let builder = Builder::define(version);
        let convert = |(given, taken): (Value<'c>, Value<'c>)| {
            builder.cast(Opcode::LLVMAddrSpaceCast, given, taken.ty())
        };
        let call = builder.call(
            original,
            &version.parameters().zip(original.parameters()).map(convert).collect::<Vec<_>>(),
        );
        call.add_attribute(Place::Function, "alwaysinline", 0);
        builder.finish_with(Some(call).filter(|_| result != unit.void()).as_slice());
    }
    version
}
