//! LLVM sees one work-item, and takes C's rules for granted. This keeps it from breaking valid kernels.

use inkwell::llvm_sys::LLVMCallConv;

use crate::llvm::{Builder, Opcode, Place, Unit, Value};
use crate::primitive;

/// With `noundef`, a value that only one work-item sets loses the branch around it. With `noalias`,
/// accesses move across barriers; it comes back where that is safe.
const FALSE_OF_VALUES: [&str; 3] = ["noundef", "noalias", "nofpclass"];

/// Clang calls every function convergent, which pins its calls. Only those are in which work-items meet.
const FALSE_OF_FUNCTIONS: [&str; 2] = ["convergent", "optnone"];

/// libclc and Clang disagree on calling conventions, and LLVM deletes a call that has the wrong one.
const CONVENTION: u32 = LLVMCallConv::LLVMCCallConv as u32;

pub fn against_false_assumptions(unit: &Unit) {
    for function in unit.functions().filter(|function| !function.is_intrinsic()) {
        function.set_convention(CONVENTION);
        // Or else `printf` turns into `puts`, and a function that has a name from C is taken for it.
        function.add_label("no-builtins");
        strip(function, function.parameter_count());
        for call in function.users().filter(Value::is_call) {
            call.set_call_convention(CONVENTION);
            strip(call, call.argument_count());
        }
    }
    if let Some(barrier) = unit.function(primitive::BARRIER) {
        // This keeps loops that have a barrier from being unrolled.
        barrier.add_attribute(Place::Function, "noduplicate", 0);
        make_convergent(barrier);
    }
    primitive::lane_operations(unit).for_each(make_convergent);
}

fn make_convergent(function: Value) {
    if function.attribute(Place::Function, "convergent").is_none() {
        function.add_attribute(Place::Function, "convergent", 0);
        function.add_attribute(Place::Function, "nomerge", 0);
        function.using_functions().into_iter().for_each(make_convergent);
    }
}

fn strip(value: Value, parameter_count: u32) {
    for place in (0..parameter_count).map(Place::Parameter).chain([Place::Result]) {
        FALSE_OF_VALUES.iter().for_each(|name| value.remove_attribute(place, name));
    }
    FALSE_OF_FUNCTIONS.iter().for_each(|name| value.remove_attribute(Place::Function, name));
}

/// Defines integer division for all operands, with the small IR's results.
///
/// The guard reads only the divisor, so a divisor that all work-items share stays shared.
pub fn divisions(unit: &Unit) {
    for division in unit.instructions() {
        let opcode = division.opcode();
        let signed = match opcode {
            Opcode::LLVMSDiv | Opcode::LLVMSRem => true,
            Opcode::LLVMUDiv | Opcode::LLVMURem => false,
            _ => continue,
        };
        let (ty, dividend, divisor) = (division.ty(), division.operand(0), division.operand(1));
        let builder = Builder::before(division);
        let is_zero = builder.equal(divisor, ty.zero());
        let is_minus_one = signed.then(|| builder.equal(divisor, ty.all_ones()));
        let is_unsafe = is_minus_one.map_or(is_zero, |test| builder.binary(Opcode::LLVMOr, is_zero, test));
        if is_unsafe == is_unsafe.ty().zero() {
            continue;
        }
        let mut result = builder.binary(opcode, dividend, builder.select(is_unsafe, ty.integer(1), divisor));
        if let (Opcode::LLVMSDiv, Some(is_minus_one)) = (opcode, is_minus_one) {
            result =
                builder.select(is_minus_one, builder.binary(Opcode::LLVMSub, ty.zero(), dividend), result);
        }
        division.replace(result);
    }
}

/// Whether work-items may see each other's writes while they run.
pub fn communicates(unit: &Unit) -> bool {
    let is_called = |name| unit.function(name).is_some_and(|function| function.users().next().is_some());
    is_called(primitive::BARRIER)
        || is_called(primitive::SUB_GROUP_BARRIER)
        || is_called(primitive::FENCE)
        || unit.instructions().any(|value| value.is_atomic())
}
