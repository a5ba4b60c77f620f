//! Reads the same bytes as values of another size.

use super::rewrite::{Rewriter, rewrite};
use crate::build::Builder;
use crate::{Arith, Function, InstData, Op, Scalar, Space, Value, Values};

/// The bytes of `values`, lowest first, as values of another type.
pub fn regroup(builder: &mut Builder, values: &[Value], to: Scalar) -> Values {
    let from = builder.type_of(values[0]).scalar;
    let integers: Values = values.iter().map(|&value| builder.bitcast(value, from.as_integer())).collect();
    let mut grouped = Values::new();
    if from.bits() >= to.bits() {
        for integer in integers {
            for shift in (0..from.bits()).step_by(to.bits() as usize) {
                let shifted = builder.binary_by(Arith::LShr, integer, shift.into());
                grouped.push(builder.resize(shifted, to.as_integer()));
            }
        }
    } else {
        for group in integers.chunks((to.bits() / from.bits()) as usize) {
            let place = |(index, &integer): (i64, &Value)| {
                let wide = builder.resize(integer, to.as_integer());
                builder.binary_by(Arith::Shl, wide, index * i64::from(from.bits()))
            };
            let placed: Values = (0..).zip(group).map(place).collect();
            grouped.push(builder.combine(Arith::Or, &placed));
        }
    }
    grouped.into_iter().map(|integer| builder.bitcast(integer, to)).collect()
}

/// The widest integer of at most `limit` bytes that `bytes` is a whole number of.
pub fn widest_piece(bytes: u32, limit: u32) -> Scalar {
    Scalar::integer(8 << (bytes | limit).trailing_zeros()).expect("the limit is at most 8")
}

/// Moves the small components of one access in words. Shifts take a word apart faster than shuffles
/// take a vector of bytes apart.
pub fn pack_small_components(function: &Function) -> Function {
    rewrite(function, |rewriter: &mut Rewriter, inst: &InstData| {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return rewriter.copy(inst) };
        let (scalar, count) = rewriter.old.accessed(inst);
        let piece = widest_piece(scalar.bytes() * count, 4);
        if access.space == Space::Private || access.volatile || piece.bytes() <= scalar.bytes() {
            return rewriter.copy(inst);
        }
        let mut operands = rewriter.values(&inst.operands);
        let builder = &mut rewriter.builder;
        if inst.results.is_empty() {
            let pieces = regroup(builder, &operands[1..], piece);
            operands.truncate(1);
            operands.extend(pieces);
            builder.inst(inst.op, &operands, &[])
        } else {
            let types = vec![piece.into(); (scalar.bytes() * count / piece.bytes()) as usize];
            let pieces = builder.inst(inst.op, &operands, &types);
            regroup(builder, &pieces, scalar)
        }
    })
}
