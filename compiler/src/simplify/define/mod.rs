//! Gives a kernel one meaning, before LLVM optimizes it or knows any fact.
//!
//! LLVM may do anything with poison and undefined behaviour, and what it does depends on what it knows, so a
//! fact could change a result. Afterwards only a race, or an access outside its object, is undefined.

mod audit;
mod operations;
mod promises;
mod variables;

pub use operations::fold_stand_ins;

use crate::llvm::Unit;

/// Needs floating point settled. Fails if anything is left undefined.
pub fn everything(unit: &Unit) -> Result<(), String> {
    promises::drop_all(unit);
    variables::define(unit);
    operations::define(unit);
    audit::check(unit)
}
