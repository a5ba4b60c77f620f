//! Keeps conversions to integers from LLVM's passes. They see through a fence that a number is zero or NaN, and
//! fold its conversion to zero, which the instruction does not give for a NaN.

use ferrocl_ir::{Conversion, Op};

use crate::llvm::{Builder, Opcode, Unit, Value};
use crate::primitive;

/// Runs `optimize` with a stand-in for each.
pub fn hidden(unit: &Unit, optimize: impl FnOnce()) {
    let conversions: Vec<Value> = unit.instructions().filter(|inst| inst.is(Opcode::LLVMFPToSI)).collect();
    for conversion in conversions {
        let float = conversion.operand(0);
        let function =
            primitive::stand_in(unit, Op::Convert(Conversion::FToS), &[float.ty()], conversion.ty());
        conversion.replace(Builder::before(conversion).call(function, &[float]));
    }
    optimize();
    let stand_ins = unit.functions().filter(|function| primitive::stood_for(&function.name()).is_some());
    for call in stand_ins.flat_map(Value::users) {
        call.replace(Builder::before(call).cast(Opcode::LLVMFPToSI, call.operand(0), call.ty()));
    }
}
