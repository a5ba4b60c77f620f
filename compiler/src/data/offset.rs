//! The constant and the variable part of address arithmetic.

use crate::llvm::{Form, Unit, Value};
use crate::unsupported::{Result, unsupported};

/// What a `getelementptr` adds to its base.
pub struct Offset<'m> {
    pub constant: i64,
    /// Indices with their strides in bytes.
    pub terms: Vec<(Value<'m>, u64)>,
}

impl<'m> Offset<'m> {
    pub fn of(gep: Value<'m>, unit: &Unit<'m>) -> Result<Self> {
        let mut offset = Self { constant: 0, terms: Vec::new() };
        let mut ty = gep.indexed_type();
        for (position, index) in gep.operands().skip(1).enumerate() {
            match (position, ty.form(), index.as_signed()) {
                (0, ..) => {}
                (_, Form::Array(element, _) | Form::Vector(element, _), _) => ty = element,
                (_, Form::Struct(_), Some(field)) => {
                    let start;
                    (start, ty) = unit.members(ty)[field as usize];
                    offset.constant = offset.constant.wrapping_add_unsigned(start);
                    continue;
                }
                _ => return unsupported(format!("`{gep}`")),
            }
            let stride = unit.size_of(ty);
            match index.as_signed() {
                Some(index) => {
                    offset.constant = offset.constant.wrapping_add(index.wrapping_mul(stride as i64))
                }
                None => offset.terms.push((index, stride)),
            }
        }
        Ok(offset)
    }
}
