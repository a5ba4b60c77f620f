//! Makes a work-item module look for its own faults, and record them in a [ledger](ferrocl_abi::check).
//!
//! Each pointer travels with the bounds of the object that it came from, so an access that strays into a
//! neighbour is found too. That test is made in line. The rest is left to the [`Routine`]s, which are OpenCL C.
//! The result is an ordinary module, which the SPMD passes vectorize like any other.

mod catalogue;
mod components;
mod instrument;
mod routines;

use ferrocl_abi::check::Checks;
use ferrocl_abi::signature::Signature;

pub use routines::Routine;

use self::catalogue::Catalogue;
use self::routines::Routines;
use crate::{Function, Module};

/// Needs a module as the importer gives it, with every [`Routine`].
pub fn insert_checks(module: &mut Module, signature: &Signature) -> Checks {
    let is_own = |&id: &_| id == Module::ENTRY || !module.source.is_built_in[id];
    let own: Vec<_> = module.functions.keys().filter(is_own).collect();
    own.iter().for_each(|&id| components::drop_unused(&mut module.functions[id]));
    let routines = Routines::new(module);
    let mut catalogue = Catalogue::new(module, &own, signature);
    for id in own {
        let function = std::mem::replace(&mut module.functions[id], Function::new(""));
        module.functions[id] = instrument::function(function, id, module, &routines, &mut catalogue);
    }
    catalogue.checks
}
