//! The zero bits that integers end in.

use crate::{Arith, Conversion, Function, InstData, Op};

/// Of an instruction's result, given those of its operands.
pub fn trailing_zeros(function: &Function, inst: &InstData, operands: &[u32]) -> u32 {
    use Arith::*;
    let bits = function.type_of(inst.results[0]).scalar.bits();
    let count =
        inst.operands.get(1).and_then(|&count| function.as_constant(count)).map(|count| count as u32 % bits);
    let found = match (inst.op, operands) {
        (Op::Arith(Add | Sub | Or | Xor | URem), &[a, b]) => a.min(b),
        (Op::Arith(And), &[a, b]) => a.max(b),
        (Op::Arith(Mul), &[a, b]) => a + b,
        (Op::Arith(Shl), &[a, _]) => a + count.unwrap_or(0),
        (Op::Arith(LShr | AShr), &[a, _]) => count.map_or(0, |count| a.saturating_sub(count)),
        (Op::Convert(Conversion::Trunc | Conversion::ZExt | Conversion::SExt), &[a]) => a,
        _ => 0,
    };
    found.min(bits)
}
