//! Atomic updates: [`Op::Atomic`] and [`Op::CompareSwap`], whose operands start with the address.

use super::Builder;
use crate::{Access, IntCondition, Op, Space, Value};

impl Builder {
    /// Gives the old value. A work-group runs on one thread, so only global memory needs a locked instruction.
    pub fn atomic(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = self.type_of(operands[1]);
        let access = match op.space() {
            Some(space @ (Space::Private | Space::Local)) => Access::plain(space, 1),
            _ => return self.inst(op, operands, &[ty])[0],
        };
        let old = self.inst(Op::Load(access), &operands[..1], &[ty])[0];
        let new = self.updated(op, old, operands);
        self.inst(Op::Store(access), &[operands[0], new], &[]);
        old
    }

    /// What the update leaves in memory.
    pub fn updated(&mut self, op: Op, old: Value, operands: &[Value]) -> Value {
        match op {
            Op::Atomic(op, ..) => {
                op.combiner().map_or(operands[1], |arith| self.binary(arith, old, operands[1]))
            }
            _ => {
                let matches = self.compare(IntCondition::Eq, old, operands[1]);
                self.select(matches, operands[2], old)
            }
        }
    }
}
