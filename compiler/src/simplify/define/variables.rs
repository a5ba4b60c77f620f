//! Defines what has not been written: constants that LLVM calls undefined, and private variables in memory.

use rustc_hash::FxHashMap;

use crate::llvm::{Builder, Dominators, Opcode, Unit, Value};
use crate::primitive;

/// Clearing a larger variable could take longer than the kernel. It starts with bytes that LLVM knows nothing of.
const CLEARED_BYTES: u64 = 256;

pub fn define(unit: &Unit) {
    let mut constants = Constants::default();
    for variable in unit.variables().filter(Value::is_read_only) {
        variable
            .initializer()
            .iter()
            .for_each(|&contents| variable.set_initializer(constants.defined(contents)));
    }
    for instruction in unit.instructions() {
        for (position, operand) in
            (0..).zip(instruction.operands()).filter(|(_, operand)| operand.is_constant())
        {
            instruction.set_operand(position, constants.defined(operand));
        }
    }
    unit.definitions().for_each(|function| initialize_private_memory(unit, function));
}

#[derive(Default)]
struct Constants<'c>(FxHashMap<Value<'c>, Value<'c>>);

impl<'c> Constants<'c> {
    /// With zeros where it was undefined, and with addresses that promise nothing.
    fn defined(&mut self, constant: Value<'c>) -> Value<'c> {
        if constant.is_undefined() {
            return constant.ty().zero();
        }
        if !constant.is_compound() {
            return constant;
        }
        if let Some(&known) = self.0.get(&constant) {
            return known;
        }
        let parts: Vec<_> = constant.operands().map(|part| self.defined(part)).collect();
        *self.0.entry(constant).or_insert(constant.with_parts(&parts))
    }
}

fn initialize_private_memory<'c>(unit: &Unit<'c>, function: Value<'c>) {
    let variables: Vec<_> = function.instructions().filter(|value| value.is(Opcode::LLVMAlloca)).collect();
    let Some(dominators) = (!variables.is_empty()).then(|| Dominators::of(function)) else { return };
    let size = |variable: Value<'c>| unit.size_of(variable.allocated_type());
    // LLVM drops a copy of constant data only if nothing else writes the variable.
    let is_unwritten = |&variable: &Value<'c>| {
        let mut writes = variable.users().filter(|&user| writes_whole(unit, user, variable, size(variable)));
        !writes.any(|write| variable.users().all(|user| user == write || dominators.dominates(write, user)))
    };
    for variable in variables.into_iter().filter(is_unwritten).collect::<Vec<_>>() {
        let builder = Builder::before(variable.next().expect("a block ends in a terminator"));
        let byte = match size(variable) {
            ..=CLEARED_BYTES => unit.long().integers(8).zero(),
            _ => builder.call(primitive::unwritten(unit), &[]),
        };
        builder.fill(variable, byte, unit.long().integer(size(variable)), variable.alignment());
    }
}

fn writes_whole<'c>(unit: &Unit<'c>, user: Value<'c>, variable: Value<'c>, size: u64) -> bool {
    match user.opcode() {
        Opcode::LLVMStore => user.operand(1) == variable && unit.size_of(user.operand(0).ty()) == size,
        Opcode::LLVMCall if user.callee().name().starts_with("llvm.mem") => {
            user.operand(0) == variable && user.operand(2).as_signed() == Some(size as i64)
        }
        _ => false,
    }
}
