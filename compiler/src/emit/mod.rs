//! Turns a vector module of the small IR into an LLVM module for one level of CPU.
//!
//! Every operation of the small IR is total, so nothing here may give poison or trap. Halves are carried
//! as 16-bit integers and computed as floats: few CPUs have more for them than conversions.

mod float;
mod function;
mod integer;
mod llvm;
mod memory;
mod variable;
mod vector;
pub mod x86;

use std::ops::Deref;

use ferrocl_ir::{Function, FunctionId, Scalar, Variable};
use ferrocl_protocol::cpu::CpuLevel;
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::llvm_sys::LLVMCallConv::LLVMFastCallConv;
use inkwell::module::{Linkage, Module};
use inkwell::values::{FunctionValue, GlobalValue};
use rustc_hash::FxHashMap;

use llvm::{Builder, Type};

/// The symbol of the [`ferrocl_protocol::abi::Entry`].
pub const ENTRY_SYMBOL: &str = "ferrocl_entry";

pub fn emit<'c>(context: &'c Context, source: &ferrocl_ir::Module, cpu: CpuLevel) -> Module<'c> {
    let module = context.create_module(&source.entry().name);
    x86::describe_target(&module);
    let mut emitter = Emitter {
        builder: Builder::new(context, &module),
        cpu,
        functions: FxHashMap::default(),
        variables: variable::define_constants(context, &module, source),
    };
    emitter.functions =
        source.functions.iter().map(|(id, function)| (id, emitter.declare(id, function))).collect();
    for (id, function) in &source.functions {
        function::define(&emitter, function, emitter.functions[&id]);
    }
    drop(emitter);
    module
}

struct Emitter<'a, 'c> {
    builder: Builder<'a, 'c>,
    cpu: CpuLevel,
    functions: FxHashMap<FunctionId, FunctionValue<'c>>,
    variables: FxHashMap<Variable, GlobalValue<'c>>,
}

impl<'a, 'c> Deref for Emitter<'a, 'c> {
    type Target = Builder<'a, 'c>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl<'c> Emitter<'_, 'c> {
    fn type_for(&self, ty: impl Into<ferrocl_ir::Type>) -> Type<'c> {
        let (ty, byte) = (ty.into(), Type::of(self.context.i8_type()));
        let element = match ty.scalar {
            Scalar::Ptr => Type::of(self.context.ptr_type(AddressSpace::default())),
            Scalar::F32 | Scalar::F64 => byte.floats(ty.scalar.bits()),
            integer => byte.integers(integer.bits()),
        };
        element.by(ty.lanes)
    }

    fn add_function(&self, name: &str, result: Type<'c>, parameters: &[Type<'c>]) -> FunctionValue<'c> {
        let function =
            self.module.add_function(name, result.function(parameters).typed().into_function_type(), None);
        let no_unwind = self.context.create_enum_attribute(Attribute::get_named_enum_kind_id("nounwind"), 0);
        function.add_attribute(AttributeLoc::Function, no_unwind);
        function
    }

    fn declare(&self, id: FunctionId, source: &Function) -> FunctionValue<'c> {
        let lower =
            |types: &[ferrocl_ir::Type]| types.iter().map(|&ty| self.type_for(ty)).collect::<Vec<_>>();
        let result = match &lower(&source.returns)[..] {
            [] => Type::of(self.context.void_type()),
            [only] => *only,
            several => self.structure(several),
        };
        let is_entry = id == ferrocl_ir::Module::ENTRY;
        // The suffix keeps a program's own `memcpy` from standing in for the driver's.
        let name = if is_entry { ENTRY_SYMBOL.into() } else { format!("{}.{id}", source.name) };
        let function = self.add_function(&name, result, &lower(&source.types_of(source.parameters())));
        if !is_entry {
            function.set_linkage(Linkage::Internal);
            function.set_call_conventions(LLVMFastCallConv as u32);
        }
        for (key, value) in x86::FUNCTION_ATTRIBUTES {
            function.add_attribute(AttributeLoc::Function, self.context.create_string_attribute(key, value));
        }
        function
    }
}
