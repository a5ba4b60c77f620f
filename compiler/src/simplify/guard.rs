//! LLVM sees one work-item, and takes it for a C program. This keeps it from breaking valid kernels.

use llvm_sys::LLVMCallConv;

use crate::llvm::{Place, Unit, Value};
use crate::primitive;

/// libclc and Clang disagree on calling conventions, and LLVM deletes a call that has the wrong one.
const CONVENTION: u32 = LLVMCallConv::LLVMCCallConv as u32;

pub fn against_false_assumptions(unit: &Unit) {
    for function in unit.functions().filter(|function| !function.is_intrinsic()) {
        function.set_convention(CONVENTION);
        // Or else `printf` turns into `puts`, and a function that has a name from C is taken for it.
        function.add_label("no-builtins");
        function.users().filter(Value::is_call).for_each(|call| call.set_call_convention(CONVENTION));
    }
    if let Some(barrier) = unit.function(primitive::BARRIER) {
        // This keeps loops that have a barrier from being unrolled.
        barrier.add_attribute(Place::Function, "noduplicate", 0);
        make_convergent(barrier);
    }
    primitive::lane_operations(unit).for_each(make_convergent);
}

/// Clang calls every function convergent, which pins its calls. Only those are in which work-items meet.
fn make_convergent(function: Value) {
    if function.attribute(Place::Function, "convergent").is_none() {
        function.add_attribute(Place::Function, "convergent", 0);
        function.add_attribute(Place::Function, "nomerge", 0);
        function.using_functions().into_iter().for_each(make_convergent);
    }
}
