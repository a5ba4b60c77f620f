//! Atomic instructions. Each is followed by a call that gives its [ordering](crate::ordering).

use spirv::Op;

use super::types::Type;
use super::value::{Value, emit};
use super::{Operands, Reader, Result};

/// LLVM's word for the update, and its operand if the instruction has none.
fn update(op: Op) -> Option<(&'static str, Option<i64>)> {
    Some(match op {
        Op::AtomicExchange | Op::AtomicStore => ("xchg", None),
        Op::AtomicFlagTestAndSet => ("xchg", Some(1)),
        Op::AtomicFlagClear => ("xchg", Some(0)),
        Op::AtomicIIncrement => ("add", Some(1)),
        Op::AtomicIDecrement => ("sub", Some(1)),
        Op::AtomicIAdd => ("add", None),
        Op::AtomicISub => ("sub", None),
        Op::AtomicSMin => ("min", None),
        Op::AtomicUMin => ("umin", None),
        Op::AtomicSMax => ("max", None),
        Op::AtomicUMax => ("umax", None),
        Op::AtomicAnd => ("and", None),
        Op::AtomicOr => ("or", None),
        Op::AtomicXor => ("xor", None),
        Op::AtomicFAddEXT => ("fadd", None),
        Op::AtomicFMinEXT => ("fmin", None),
        Op::AtomicFMaxEXT => ("fmax", None),
        _ => return None,
    })
}

impl Reader<'_> {
    pub fn atomic(&mut self, op: Op, operands: &mut Operands) -> Result<Option<Value>> {
        if update(op).is_none()
            && !matches!(op, Op::AtomicLoad | Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak)
        {
            return Ok(None);
        }
        let [pointer, scope, semantics] = self.several(operands)?;
        let ordering = [
            self.resize(&scope, &Type::integer(32), false)?,
            self.resize(&semantics, &Type::integer(32), false)?,
        ];
        let ty = self.pointee(&pointer.ty)?;
        let old = match update(op) {
            Some((word, fixed)) => {
                let operand =
                    fixed.map_or_else(|| self.next(operands), |fixed| Ok(Value::new(&ty, fixed)))?;
                emit!(self, &operand.ty, "atomicrmw {word} {pointer}, {operand} seq_cst")?
            }
            None if op == Op::AtomicLoad => {
                emit!(self, &ty, "load atomic {ty}, {pointer} seq_cst, align {}", ty.align)?
            }
            None => {
                let (_semantics, [new, expected]) = (operands.word()?, self.several(operands)?);
                // The pair needs only a name.
                let pair =
                    emit!(self, &Type::bool(), "cmpxchg {pointer}, {expected}, {new} seq_cst seq_cst")?;
                emit!(self, &new.ty, "extractvalue {{{}, i1}} {}, 0", new.ty, pair.text)?
            }
        };
        self.call_plain("__ferrocl_spirv_ordered", &ordering, &Type::void())?;
        if op == Op::AtomicFlagTestAndSet { self.is_nonzero(&old) } else { Ok(old) }.map(Some)
    }
}
