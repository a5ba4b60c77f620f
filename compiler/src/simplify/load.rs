//! Reads one kernel, with the functions and built-ins that it reaches and no others.

use crate::library::{self, Excerpt};
use crate::llvm::Context;
use crate::llvm::{Linkage, Place, Unit};

/// In the result every definition is internal. `extra` are built-ins to load though nothing calls them yet.
pub fn kernel<'c>(
    context: &'c Context,
    bitcode: &[u8],
    name: &str,
    extra: &[&str],
) -> Result<Unit<'c>, String> {
    let program = Unit::read_lazily(context, bitcode)?;
    let kernel = program.function(name).ok_or_else(|| format!("the program has no kernel '{name}'"))?;
    let unit = program.sibling();
    unit.declare(name, kernel.value_type());
    unit.link(program)?;
    for function in unit.definitions() {
        function.set_linkage(Linkage::LLVMInternalLinkage);
        // Obeyed, this could make a kernel a hundred times as large.
        function.remove_attribute(Place::Function, "alwaysinline");
    }
    for extra in extra {
        unit.declare(extra, unit.long().function(&[]));
    }
    builtins(&unit)?;
    Ok(unit)
}

/// Defines the built-ins that are only declared.
pub fn builtins(unit: &Unit) -> Result<(), String> {
    let excerpt = Excerpt::for_declarations(unit)?;
    excerpt.definitions().for_each(|function| function.add_label(library::LABEL));
    unit.link(excerpt)?;
    unit.definitions().for_each(|function| function.set_linkage(Linkage::LLVMInternalLinkage));
    Ok(())
}
