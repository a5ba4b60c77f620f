//! Removes recursion, which OpenCL C forbids and optimizing compilers let pass.
//!
//! Functions that call each other only as their last act become loops. Any other is copied for each set of constant
//! arguments, which ends if constants decide how deep it goes. A program without recursion is left as it is.

mod copies;
mod loops;
mod shield;

use std::collections::HashSet;

use llvm_sys::LLVMCallConv;

use self::copies::Copies;
use super::{is_kernel, source_name};
use crate::llvm::{Linkage, Unit, Value};
use crate::{calls, limits};

/// Needs calls that match their callees.
pub fn remove(unit: &Unit) -> Result<(), String> {
    let affected = leading_to_recursion(unit);
    if affected.is_empty() {
        return Ok(());
    }
    affected.iter().for_each(|&function| shield::raise(unit, function));
    let mut budget = Budget(limits::RECURSION_OPERATIONS);
    for cycle in calls::groups(unit).iter().filter(|group| calls::is_cycle(group)) {
        loops::replace(unit, cycle, &affected, &mut budget);
    }
    unit.run("globaldce");

    let unsettled = leading_to_recursion(unit);
    let kernels: Vec<_> =
        unit.definitions().filter(|function| is_kernel(function) && unsettled.contains(function)).collect();
    let mut copies = Copies::new(unsettled, Budget(limits::RECURSION_OPERATIONS));
    for kernel in kernels {
        let recursive = calls::bottom_up(kernel).err().unwrap_or(kernel);
        copies.settle(kernel, 0).ok_or_else(|| {
            format!(
                "'{}' is recursive, which OpenCL C forbids. Only tail calls and a small constant depth can be removed",
                source_name(recursive)
            )
        })?;
    }
    shield::lower(unit);
    unit.run("globaldce");
    Ok(())
}

/// The recursive functions, and those that reach one.
fn leading_to_recursion<'c>(unit: &Unit<'c>) -> HashSet<Value<'c>> {
    let mut found = HashSet::new();
    for group in calls::groups(unit) {
        if calls::is_cycle(&group) || calls::callees(group[0]).any(|callee| found.contains(&callee)) {
            found.extend(group);
        }
    }
    found
}

/// The operations that may still be copied.
struct Budget(u64);

impl Budget {
    fn spend(&mut self, function: Value) -> Option<()> {
        self.0 = self.0.checked_sub(function.instructions().count() as u64)?;
        Some(())
    }

    /// The copy is no kernel.
    fn copy<'c>(&mut self, function: Value<'c>) -> Option<Value<'c>> {
        let copy = self.spend(function).map(|()| function.copy_function())?;
        copy.set_linkage(Linkage::LLVMInternalLinkage);
        copy.set_convention(LLVMCallConv::LLVMSPIRFUNCCallConv as u32);
        Some(copy)
    }
}

fn redirect<'c>(call: Value<'c>, callee: Value<'c>) {
    call.set_operand(call.argument_count(), callee);
}
