//! Constant variables, as structures of byte strings and addresses.

use ferrocl_ir::{Space, Variable, VariableData};
use inkwell::AddressSpace;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValueEnum, GlobalValue, PointerValue, StructValue};
use rustc_hash::FxHashMap;

pub fn define_constants<'c>(
    context: &'c Context,
    module: &Module<'c>,
    source: &ferrocl_ir::Module,
) -> FxHashMap<Variable, GlobalValue<'c>> {
    let constants = || source.variables.iter().filter(|(_, data)| data.space == Space::Constant);
    // Variables may point at each other, so all are declared before any has its contents.
    let declare = |(variable, data): (Variable, &VariableData)| {
        let null = context.ptr_type(AddressSpace::default()).const_null();
        let global =
            module.add_global(contents(context, data, |_| null).get_type(), None, &variable.to_string());
        global.set_constant(true);
        global.set_linkage(Linkage::Private);
        global.set_alignment(data.align);
        (variable, global)
    };
    let globals: FxHashMap<_, _> = constants().map(declare).collect();
    for (variable, data) in constants() {
        globals[&variable]
            .set_initializer(&contents(context, data, |target| globals[&target].as_pointer_value()));
    }
    globals
}

fn contents<'c>(
    context: &'c Context,
    data: &VariableData,
    address: impl Fn(Variable) -> PointerValue<'c>,
) -> StructValue<'c> {
    let mut relocations = data.relocations.clone();
    relocations.sort_by_key(|relocation| relocation.offset);
    let mut fields: Vec<BasicValueEnum> = Vec::new();
    let mut written = 0;
    for relocation in relocations {
        let addend = context.i64_type().const_int(relocation.addend as u64, true);
        // SAFETY: one index on a byte type fits that type.
        let target = unsafe { address(relocation.target).const_gep(context.i8_type(), &[addend]) };
        fields.push(context.const_string(&data.contents[written..relocation.offset as usize], false).into());
        fields.push(target.into());
        written = relocation.offset as usize + size_of::<u64>();
    }
    fields.push(context.const_string(&data.contents[written..], false).into());
    context.const_struct(&fields, true)
}
