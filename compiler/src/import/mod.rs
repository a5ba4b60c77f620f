//! Turns an LLVM module for `spir64` into a work-item module of the small IR.
//!
//! Vectors and aggregates become lists of scalars, and integers of any width become integers that the
//! IR has. The result is neither folded nor cleaned up: the SPMD passes begin with that.

mod atomic;
mod bits;
mod builder;
mod call;
mod control;
mod float;
mod function;
mod generic;
mod instruction;
mod integer;
mod intrinsic;
mod memory;
mod number;
mod source;
#[cfg(test)]
mod tests;
mod transfer;
mod variable;

use ferrocl_abi::signature::Signature;
use ferrocl_ir::check::Routine;
use ferrocl_ir::{FunctionId, Module, Variable};
use rustc_hash::FxHashMap;

use crate::llvm::{self, Unit};
use crate::unsupported::{Result, unsupported};
use crate::{library, primitive};
use function::FunctionImporter;

/// Imports the kernel that the signature names, with the functions and variables that it uses.
pub fn import(unit: &Unit, signature: &Signature) -> Result<Module> {
    let Some(kernel) = unit.function(&signature.name) else {
        return unsupported(format!("a module without its kernel `{}`", signature.name));
    };
    let mut importer = ModuleImporter {
        unit,
        module: Module::default(),
        functions: FxHashMap::default(),
        pending: Vec::new(),
        variables: FxHashMap::default(),
        files: FxHashMap::default(),
        generic_spaces: generic::possible_spaces(unit),
        far: unit.metadata_kind(primitive::FAR),
        sub_group_size: signature.sub_group_size() as u8,
    };
    importer.function_id(kernel);
    for routine in Routine::names().flat_map(|name| unit.function(name)) {
        importer.function_id(routine);
    }
    while let Some((id, source)) = importer.pending.pop() {
        let signature = (id == Module::ENTRY).then_some(signature);
        let function = FunctionImporter::import(&mut importer, source, signature)?;
        importer.module.functions[id] = function;
    }
    Ok(importer.module)
}

struct ModuleImporter<'m> {
    unit: &'m Unit<'m>,
    module: Module,
    functions: FxHashMap<llvm::Value<'m>, FunctionId>,
    /// Functions that have an id and no body yet.
    pending: Vec<(FunctionId, llvm::Value<'m>)>,
    variables: FxHashMap<llvm::Value<'m>, Variable>,
    /// By name and text.
    files: FxHashMap<(llvm::Text<'m>, llvm::Text<'m>), u16>,
    generic_spaces: Vec<u32>,
    /// The number of [`primitive::FAR`].
    far: u32,
    sub_group_size: u8,
}

impl<'m> ModuleImporter<'m> {
    fn function_id(&mut self, function: llvm::Value<'m>) -> FunctionId {
        *self.functions.entry(function).or_insert_with(|| {
            let id = self.module.functions.push(ferrocl_ir::Function::new(function.name()));
            self.module.source.is_built_in[id] = library::is_built_in(function);
            self.pending.push((id, function));
            id
        })
    }
}
