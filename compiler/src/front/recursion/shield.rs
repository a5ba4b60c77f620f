//! Lets LLVM fold constants without drawing conclusions from undefined behaviour, which only a later stage defines.

use std::ops::Range;

use crate::llvm::{Builder, Form, Opcode, Place, Unit, Value};

/// Starts the names of functions that give their argument back, which LLVM does not know.
const HIDE: &str = "ferrocl.hide.";

/// Also takes the function's variables out of memory.
pub fn raise<'c>(unit: &Unit<'c>, function: Value<'c>) {
    function.run("sroa<preserve-cfg>");
    for holder in function.users().filter(Value::is_call).chain([function]) {
        for place in (0..function.parameter_count()).map(Place::Parameter) {
            holder.remove_attribute(place, "noalias");
            if function.attribute(place, "byval").is_none() {
                holder.remove_attribute(place, "align");
            }
        }
    }
    for instruction in function.instructions() {
        instruction.drop_promises();
        for (index, operand) in (0..).zip(instruction.operands()) {
            if is_number(operand) && operand.is_constant() && !operand.is_known() {
                instruction.set_operand(index, operand.ty().zero());
            }
        }
        if let Some((index, _)) = delicate_operand(instruction)
            && !is_hidden(&instruction.operand(index))
        {
            let operand = instruction.operand(index);
            let hide =
                unit.declare(&format!("{HIDE}{}", operand.ty()), operand.ty().function(&[operand.ty()]));
            for attribute in ["memory", "nounwind", "willreturn"] {
                hide.add_attribute(Place::Function, attribute, 0);
            }
            instruction.set_operand(index, Builder::before(instruction).call(hide, &[operand]));
        }
    }
}

/// The operand for which an instruction may be undefined, and values for which it is not.
fn delicate_operand(instruction: Value) -> Option<(u32, Range<i64>)> {
    use Opcode::*;
    let lanes = || 0..instruction.operand(0).ty().lanes().into();
    Some(match instruction.opcode() {
        LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem => (1, 1..i64::MAX),
        LLVMShl | LLVMLShr | LLVMAShr => (1, 0..instruction.ty().bits().into()),
        LLVMExtractElement => (1, lanes()),
        LLVMInsertElement => (2, lanes()),
        LLVMFPToSI | LLVMFPToUI => (0, 0..0),
        // Some intrinsics fold to other results than they have when they run.
        LLVMCall
            if instruction.callee().is_intrinsic()
                && is_number(instruction)
                && is_number(instruction.operand(0)) =>
        {
            (0, 0..0)
        }
        _ => return None,
    })
}

fn is_number(value: Value) -> bool {
    matches!(value.ty().scalar().form(), Form::Integer(_) | Form::Float(_))
}

/// Folds constants and the branches on them, and shows each hidden operand that has turned out harmless.
pub fn fold(function: Value) {
    loop {
        function.run("sccp,instsimplify,dce");
        let harmless = function.instructions().filter_map(|instruction| {
            let (index, defined) = delicate_operand(instruction)?;
            let hidden = Some(instruction.operand(index)).filter(is_hidden)?;
            defined.contains(&hidden.operand(0).as_signed()?).then_some(hidden)
        });
        let harmless: Vec<_> = harmless.collect();
        if harmless.is_empty() {
            return;
        }
        harmless.into_iter().for_each(show);
    }
}

pub fn lower(unit: &Unit) {
    unit.functions().filter(is_hiding).flat_map(Value::users).for_each(show);
}

fn is_hiding(function: &Value) -> bool {
    function.name().starts_with(HIDE)
}

fn is_hidden(operand: &Value) -> bool {
    operand.is_call() && is_hiding(&operand.callee())
}

fn show(hidden: Value) {
    hidden.replace(hidden.operand(0));
}
