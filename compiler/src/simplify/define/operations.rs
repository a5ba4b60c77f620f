//! Defines each operation for all operands, with the small IR's results.

use ferrocl_ir::eval::evaluate;
use ferrocl_ir::{Arith, Conversion, Op, Scalar};

use crate::llvm::{Builder, Form, Opcode, Type, Unit, Value};
use crate::primitive;

pub fn define(unit: &Unit) {
    for instruction in unit.instructions() {
        match instruction.opcode() {
            Opcode::LLVMSDiv | Opcode::LLVMSRem => guard_division(instruction, true),
            Opcode::LLVMUDiv | Opcode::LLVMURem => guard_division(instruction, false),
            Opcode::LLVMShl | Opcode::LLVMLShr | Opcode::LLVMAShr => {
                wrap(instruction, 1, instruction.ty().bits())
            }
            Opcode::LLVMExtractElement => wrap(instruction, 1, instruction.operand(0).ty().lanes()),
            Opcode::LLVMInsertElement => wrap(instruction, 2, instruction.ty().lanes()),
            Opcode::LLVMShuffleVector => fill_pattern(unit, instruction),
            Opcode::LLVMFPToSI => stand_in(unit, instruction, Op::Convert(Conversion::FToS)),
            Opcode::LLVMFPToUI => stand_in(unit, instruction, Op::Convert(Conversion::FToU)),
            Opcode::LLVMCall if instruction.callee().is_intrinsic() => define_intrinsic(unit, instruction),
            _ => {}
        }
    }
}

fn define_intrinsic<'c>(unit: &Unit<'c>, call: Value<'c>) {
    let (callee, ty) = (call.callee(), call.ty());
    match callee.name().split('.').nth(1).unwrap_or_default() {
        // The flag would make poison of the least number, or of zero.
        "abs" | "ctlz" | "cttz" => call.set_operand(1, call.operand(1).ty().zero()),
        // These may give either of two zeros.
        "minnum" => stand_in(unit, call, Op::Arith(Arith::FMin)),
        "maxnum" => stand_in(unit, call, Op::Arith(Arith::FMax)),
        // Clang is told to write casts as saturating ones. It would fold a plain one of a literal to poison.
        "fptosi" => stand_in(unit, call, Op::Convert(Conversion::FToS)),
        "fptoui" => stand_in(unit, call, Op::Convert(Conversion::FToU)),
        // These would tell what the optimizer knows.
        "is" if callee.name().starts_with("llvm.is.constant") => call.replace(ty.zero()),
        "objectsize" => call.replace(if call.operand(1).is_zero() { ty.all_ones() } else { ty.zero() }),
        _ => {}
    }
}

/// The guard reads only the divisor, so a divisor that all work-items share stays shared.
fn guard_division(division: Value, signed: bool) {
    let (opcode, ty) = (division.opcode(), division.ty());
    let (dividend, divisor) = (division.operand(0), division.operand(1));
    if divisor.is_safe_divisor(signed) {
        return;
    }
    let builder = Builder::before(division);
    let is_zero = builder.equal(divisor, ty.zero());
    let is_minus_one = signed.then(|| builder.equal(divisor, ty.all_ones()));
    let is_unsafe = is_minus_one.map_or(is_zero, |test| builder.binary(Opcode::LLVMOr, is_zero, test));
    let mut result = builder.binary(opcode, dividend, builder.select(is_unsafe, ty.integer(1), divisor));
    if let (Opcode::LLVMSDiv, Some(is_minus_one)) = (opcode, is_minus_one) {
        result = builder.select(is_minus_one, builder.binary(Opcode::LLVMSub, ty.zero(), dividend), result);
    }
    division.replace(result);
}

/// Takes a count of bits, or the number of a component, modulo how many there are.
fn wrap(instruction: Value, position: u32, count: u32) {
    let number = instruction.operand(position);
    if !number.is_below(count) {
        let wrapped =
            Builder::before(instruction).binary(Opcode::LLVMURem, number, number.like(count.into()));
        instruction.set_operand(position, wrapped);
    }
}

/// A lane that the pattern leaves open, such as the fourth of a stored `float3`, takes the last that there is.
fn fill_pattern<'c>(unit: &Unit<'c>, shuffle: Value<'c>) {
    if shuffle.shuffle_pattern().any(|lane| lane.is_none()) {
        let (left, right) = (shuffle.operand(0), shuffle.operand(1));
        let last = 2 * left.ty().lanes() as usize - 1;
        let position = |lane: Option<usize>| unit.long().integers(32).integer(lane.unwrap_or(last) as u64);
        let pattern = Value::vector(&shuffle.shuffle_pattern().map(position).collect::<Vec<_>>());
        shuffle.replace(Builder::before(shuffle).shuffle(left, right, pattern));
    }
}

/// Replaces an instruction by calls of the small IR's own operation, which LLVM knows only to be pure.
fn stand_in<'c>(unit: &Unit<'c>, instruction: Value<'c>, op: Op) {
    let count = if let Op::Arith(arith) = op { arith.operand_count() } else { 1 };
    let (operands, ty) = (instruction.operands().take(count).collect::<Vec<_>>(), instruction.ty());
    let function = primitive::stand_in(unit, op, &vec![operands[0].ty().scalar(); count], ty.scalar());
    let builder = Builder::before(instruction);
    let insert = |vector, lane: u32| {
        let lane = unit.long().integer(lane.into());
        let components: Vec<_> = operands.iter().map(|&operand| builder.extract(operand, lane)).collect();
        builder.insert(vector, builder.call(function, &components), lane)
    };
    instruction.replace(match ty.width() {
        Some(lanes) => (0..lanes).fold(ty.zero(), insert),
        None => builder.call(function, &operands),
    });
}

/// Computes the stand-ins whose operands are constants. Tells whether there were any.
pub fn fold_stand_ins(unit: &Unit) -> bool {
    let fold = |op, call: Value| {
        let operands = call.operands().take(call.argument_count() as usize);
        let bits = operands.map(|operand| Some(operand.words()?[0])).collect::<Option<Vec<_>>>()?;
        let result = evaluate(op, scalar(call.operand(0).ty())?, scalar(call.ty())?, &bits)?;
        call.replace(call.ty().constant(result));
        Some(())
    };
    let functions =
        unit.functions().filter_map(|function| Some((primitive::stood_for(&function.name())?, function)));
    functions.flat_map(|(op, function)| function.users().filter_map(move |call| fold(op, call))).count() > 0
}

fn scalar(ty: Type) -> Option<Scalar> {
    match ty.form() {
        Form::Integer(bits) => Scalar::integer(bits),
        Form::Float(bits) => {
            [Scalar::F16, Scalar::F32, Scalar::F64].into_iter().find(|float| float.bits() == bits)
        }
        _ => None,
    }
}
