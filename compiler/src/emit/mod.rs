//! Turns a vector module of the small IR into an LLVM module for one level of CPU.
//!
//! Every operation of the small IR is total, so nothing here may give poison or trap. Halves are carried
//! as 16-bit integers and computed as floats: few CPUs have more for them than conversions.

mod atomic;
mod cells;
mod division;
mod float;
mod function;
mod integer;
mod memory;
#[cfg(test)]
mod tests;
mod variable;
mod vector;

use std::ops::Deref;

use ferrocl_ir::{Function, FunctionId, Scalar, Variable};
use ferrocl_os::arch::CpuLevel;
use llvm_sys::LLVMCallConv::LLVMFastCallConv;
use rustc_hash::FxHashMap;

use crate::arch;
use crate::llvm::Context;
use crate::llvm::{Builder, Linkage, Place, Type, Unit, Value};

/// The symbol of the [`ferrocl_abi::Entry`].
pub const ENTRY_SYMBOL: &str = "ferrocl_entry";

pub fn emit<'c>(context: &'c Context, source: &ferrocl_ir::Module, cpu: CpuLevel) -> Unit<'c> {
    let unit = Unit::new(context, arch::TRIPLE, arch::DATA_LAYOUT);
    let builder = Builder::near(unit.long().zero());
    let mut emitter = Emitter {
        context,
        builder,
        unit,
        cpu,
        functions: FxHashMap::default(),
        variables: FxHashMap::default(),
    };
    emitter.define_constants(source);
    emitter.functions =
        source.functions.iter().map(|(id, function)| (id, emitter.declare(id, function))).collect();
    for (id, function) in &source.functions {
        function::define(&emitter, function, emitter.functions[&id]);
    }
    emitter.unit
}

struct Emitter<'c> {
    context: &'c Context,
    builder: Builder<'c>,
    unit: Unit<'c>,
    cpu: CpuLevel,
    functions: FxHashMap<FunctionId, Value<'c>>,
    variables: FxHashMap<Variable, Value<'c>>,
}

impl<'c> Deref for Emitter<'c> {
    type Target = Builder<'c>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl<'c> Emitter<'c> {
    fn type_for(&self, ty: impl Into<ferrocl_ir::Type>) -> Type<'c> {
        let ty = ty.into();
        let scalar = match ty.scalar {
            Scalar::Ptr => self.unit.pointer(0),
            Scalar::F32 | Scalar::F64 => self.unit.long().floats(ty.scalar.bits()),
            integer => self.unit.long().integers(integer.bits()),
        };
        scalar.by(ty.lanes)
    }

    fn declare(&self, id: FunctionId, source: &Function) -> Value<'c> {
        let lower =
            |types: &[ferrocl_ir::Type]| types.iter().map(|&ty| self.type_for(ty)).collect::<Vec<_>>();
        let result = match &lower(&source.returns)[..] {
            [] => self.unit.void(),
            [only] => *only,
            several => Type::structure(self.context, several),
        };
        let is_entry = id == ferrocl_ir::Module::ENTRY;
        // The suffix keeps a program's own `memcpy` from standing in for the driver's.
        let name = if is_entry { ENTRY_SYMBOL.into() } else { format!("{}.{id}", source.name) };
        let function =
            self.unit.declare(&name, result.function(&lower(&source.types_of(source.parameters()))));
        if !is_entry {
            function.set_linkage(Linkage::LLVMInternalLinkage);
            function.set_convention(LLVMFastCallConv as u32);
        }
        function.add_attribute(Place::Function, "nounwind", 0);
        arch::FUNCTION_LABELS.iter().for_each(|label| function.add_label(label));
        function
    }

    fn intrinsic(&self, name: &str, overloads: &[Type<'c>], arguments: &[Value<'c>]) -> Value<'c> {
        self.call(self.unit.intrinsic(name, overloads), arguments)
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    fn overloaded(&self, name: &str, arguments: &[Value<'c>]) -> Value<'c> {
        self.intrinsic(name, &[arguments[0].ty()], arguments)
    }
}
