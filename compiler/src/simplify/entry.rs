//! Gives a kernel the parameters that the importer expects, and makes by-value copies explicit.

use ferrocl_abi::ALIGNMENT;
use ferrocl_abi::signature::Signature;

use super::groups;
use crate::llvm::{Builder, Place, Type, Unit, Value, space};

/// Puts a new function under the kernel's name, which calls the old one between the `brackets`.
pub fn wrap<'c>(unit: &Unit<'c>, signature: &Signature, brackets: [Option<&str>; 2]) -> Value<'c> {
    let body = unit.function(&signature.name).expect("the kernel is loaded");
    body.rename("kernel.body");
    body.remove_attribute(Place::Function, "noinline");
    let positions = 0..body.parameter_count();
    let outer_type = |position| {
        by_value(body, position).map_or(body.parameter(position).ty(), |_| unit.pointer(space::CONSTANT))
    };
    let types: Vec<_> = positions.clone().map(outer_type).collect();
    let kernel = unit.declare(&signature.name, unit.void().function(&types));
    kernel.add_label("no-builtins");

    let builder = Builder::define(kernel);
    let pass_on = |position| {
        let parameter = kernel.parameter(position);
        let Some((ty, alignment)) = by_value(body, position) else { return parameter };
        // With these, LLVM drops the copy of an aggregate that is never written.
        let (size, placed) = (unit.size_of(ty).max(1), alignment.min(ALIGNMENT as u32));
        for (name, number) in
            [("noalias", 0), ("readonly", 0), ("dereferenceable", size), ("align", placed.into())]
        {
            kernel.add_attribute(Place::Parameter(position), name, number);
        }
        let copy = allocate(&builder, ty, alignment);
        builder.copy(copy, alignment, parameter, placed, unit.long().integer(unit.size_of(ty)));
        copy
    };
    let arguments: Vec<_> = positions.map(pass_on).collect();
    groups::skip_absent_items(unit, kernel, &builder);
    let [before, after] = brackets.map(|name| unit.function(name?));
    before.map(|function| builder.call(function, &[]));
    builder.call(body, &arguments);
    after.map(|function| builder.call(function, &[]));
    builder.finish();
    unit.definitions().for_each(|function| copy_by_value_parameters(unit, function));
    kernel
}

fn copy_by_value_parameters<'c>(unit: &Unit<'c>, function: Value<'c>) {
    for (position, parameter) in (0..).zip(function.parameters()) {
        let Some((ty, alignment)) = by_value(function, position) else { continue };
        let builder = Builder::before(function.first_instruction());
        let copy = allocate(&builder, ty, alignment);
        parameter.replace_uses(copy);
        builder.copy(copy, alignment, parameter, alignment, unit.long().integer(unit.size_of(ty)));
        for holder in function.users().filter(Value::is_call).chain([function]) {
            holder.remove_attribute(Place::Parameter(position), "byval");
        }
    }
}

/// The type and alignment of a parameter that is passed as a pointer to a copy.
fn by_value(function: Value<'_>, position: u32) -> Option<(Type<'_>, u32)> {
    let attribute = |name| function.attribute(Place::Parameter(position), name);
    Some((attribute("byval")?.ty(), attribute("align").map_or(1, |align| align.number() as u32)))
}

fn allocate<'c>(builder: &Builder<'c>, ty: Type<'c>, alignment: u32) -> Value<'c> {
    let variable = builder.allocate(ty);
    variable.set_alignment(alignment);
    variable
}
