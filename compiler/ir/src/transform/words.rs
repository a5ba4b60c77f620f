//! Reads the same bytes as values of another size.

use crate::build::Builder;
use crate::{Arith, Scalar, Value, Values};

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
