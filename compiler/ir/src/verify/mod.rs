//! Checks that a module is well formed. Passes may assume all of this, and must keep it.
//!
//! Module:
//! - It has an entry, which returns nothing and which nothing calls. In a work-item module the entry
//!   has no parameters; in a vector module it has those of a [`ferrocl_abi::Entry`].
//! - No function calls itself, directly or not.
//! - No variable is global. Its alignment is a power of two. A constant one has all its bytes, with
//!   relocations inside them that lead to constant variables; the others have neither.
//!
//! Reachable blocks:
//! - An edge leads to a block other than the entry, with arguments of its parameters' types.
//! - A branch has a scalar condition. A return gives the function's types.
//! - An instruction or parameter stands in one place, and is the definition of its values.
//! - A value is a literal, or its definition dominates each of its uses.
//!
//! Instructions:
//! - Operands and results have the types that [`Op`] describes. No access is of type `i1`.
//! - An alignment is a power of two, nothing writes constant space, and a dimension is below 3.
//! - No atomic update is in private memory, and in a vector module none is in local memory.
//! - Variables and functions that they name exist.
//! - A work-item module has no vector type and no vector operation, and only its entry has queries,
//!   arguments, barriers and operations of sub-groups.
//! - Between the SPMD passes it may also have [`Op::Unanimous`], and an `i32` as a private address.
//! - A vector module has none of those, no `printf` or `segment`, and addresses only constant variables.
//!
//! A region also has the form of [`Canonical`].

mod canonical;
mod flow;
mod signature;
#[cfg(test)]
mod tests;

use cranelift_entity::SecondaryMap;

use crate::transform::canonical::Canonical;
use crate::{FunctionId, Module, Op, Scalar, Space, Type, VariableData};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    WorkItem,
    /// Between the SPMD passes.
    Lowering,
    Vector,
}

/// The first fault found. Its place is quoted as the module's text form has it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {fault}")]
pub struct VerifyError {
    pub place: String,
    pub fault: String,
}

type Check = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($fault:tt)*) => {
        if !$condition {
            return Err(format!($($fault)*));
        }
    };
}
use ensure;

pub fn verify(module: &Module, stage: Stage) -> Result<(), VerifyError> {
    let whole = |fault| VerifyError { place: "module".into(), fault };
    check_entry(module, stage).map_err(whole)?;
    for (variable, data) in &module.variables {
        check_variable(module, data).map_err(|fault| VerifyError { place: variable.to_string(), fault })?;
    }
    for id in module.functions.keys() {
        flow::check_function(module, id, stage)?;
    }
    check_calls(module).map_err(whole)
}

/// Checks a region of a kernel, by putting it in the place of a module's entry.
pub(crate) fn verify_entry_part(module: &mut Module, region: &Canonical) -> Result<(), VerifyError> {
    module.functions[Module::ENTRY] = region.function.clone();
    flow::check_function(module, Module::ENTRY, Stage::Lowering)?;
    canonical::check(region)
        .map_err(|fault| VerifyError { place: format!("a region of \"{}\"", region.function.name), fault })
}

fn check_entry(module: &Module, stage: Stage) -> Check {
    let entry = module.functions.get(Module::ENTRY).ok_or("there is no entry")?;
    let parameters: &[Scalar] = match stage {
        Stage::WorkItem | Stage::Lowering => &[],
        Stage::Vector => &[Scalar::Ptr, Scalar::Ptr, Scalar::Ptr, Scalar::I64, Scalar::I64],
    };
    let expected = parameters.iter().map(|&scalar| Type::from(scalar));
    ensure!(expected.eq(entry.types_of(entry.parameters())), "the entry must take {parameters:?}");
    ensure!(entry.returns.is_empty(), "the entry must return nothing");
    Ok(())
}

fn check_variable(module: &Module, data: &VariableData) -> Check {
    ensure!(data.space != Space::Global, "no variable is global");
    ensure!(data.align.is_power_of_two(), "its alignment {} is not a power of two", data.align);
    let expected = if data.space == Space::Constant { data.size } else { 0 };
    let found = data.contents.len() as u64;
    ensure!(found == expected, "it has {found} bytes of contents instead of {expected}");
    for relocation in &data.relocations {
        ensure!(relocation.offset.saturating_add(8) <= found, "a relocation lies outside its contents");
        let space = module.variables.get(relocation.target).map(|target| target.space);
        ensure!(space == Some(Space::Constant), "{} is not a constant variable", relocation.target);
    }
    Ok(())
}

/// Takes away functions that nothing calls, until none is left or a cycle is.
fn check_calls(module: &Module) -> Check {
    let mut callees = SecondaryMap::<FunctionId, Vec<FunctionId>>::new();
    let mut callers = SecondaryMap::<FunctionId, usize>::new();
    for (id, function) in &module.functions {
        for inst in function.reachable_insts() {
            if let Op::Call(callee) = inst.op {
                callees[id].push(callee);
                callers[callee] += 1;
            }
        }
    }
    ensure!(callers[Module::ENTRY] == 0, "the entry is called");
    let mut uncalled: Vec<_> = module.functions.keys().filter(|&id| callers[id] == 0).collect();
    while let Some(id) = uncalled.pop() {
        for &callee in &callees[id] {
            callers[callee] -= 1;
            if callers[callee] == 0 {
                uncalled.push(callee);
            }
        }
    }
    match module.functions.keys().find(|&id| callers[id] > 0) {
        Some(id) => Err(format!("recursion reaches {id}")),
        None => Ok(()),
    }
}
