//! Operations that lanes take turns at: atomics and `printf`.

use std::mem::offset_of;

use ferrocl_abi::frame::{Frame, WORD};

use super::{Vectorized, Vectorizer};
use crate::build::{ANY_MEMORY, Builder};
use crate::{Access, Arith, AtomicOp, InstData, IntCondition, Op, Scalar, Space, Value, Values};

impl Vectorizer<'_, '_> {
    pub(super) fn atomic(&mut self, inst: &InstData) -> Values {
        let operands = self.all_vectorized(&inst.operands);
        let has_one_address = operands[0].shape.is_uniform() && self.gang.lanes > 1;
        match inst.op {
            Op::Atomic(AtomicOp::FAdd, space, ordering) if has_one_address => {
                self.combined_sum(inst, Op::CompareSwap(space, ordering), &operands)
            }
            Op::Atomic(op, ..) if has_one_address && let Some(applied) = op.combiner() => {
                self.combined_atomic(inst.op, applied, operands[0].parts[0], &operands[1])
            }
            op if has_one_address && operands.iter().all(|operand| operand.shape.is_uniform()) => {
                self.combined_swap(op, &operands.iter().map(|operand| operand.parts[0]).collect::<Values>())
            }
            op => {
                self.remark_on_access(inst);
                let is_short = op.space() == Some(Space::Local);
                self.lane_by_lane(inst, &operands, is_short, |b, _, operands| b.atomic(op, operands))
            }
        }
    }

    pub(super) fn printf(&mut self, inst: &InstData) -> Values {
        let operands = self.all_vectorized(&inst.operands);
        let sink = self.context.printf_sink(self.builder);
        let slots = self.builder.offset(self.context.scratch, self.module.layout.printf_slots as i64);
        let (frames, frame_bytes) = (self.start.frames.clone(), self.module.frame_bytes);
        let stride = WORD * self.gang.lanes;
        self.lane_by_lane(inst, &operands, false, |b, (register, lane), operands| {
            for (index, &value) in (0..).zip(&operands[1..]) {
                let slot = b.offset(slots, 8 * index);
                b.store(slot, value);
            }
            let within = b.binary_by(Arith::Mul, lane, WORD.into());
            for (field, value) in [
                (offset_of!(Frame, start), super::index(b, frames[register as usize], within)),
                (offset_of!(Frame, stride), b.int(Scalar::I64, stride.into())),
                (offset_of!(Frame, bytes), b.int(Scalar::I64, frame_bytes as i64)),
            ] {
                let place = b.offset(slots, (8 * (operands.len() - 1) + field) as i64);
                b.store(place, value);
            }
            let count = b.int(Scalar::I32, operands.len() as i64 - 1);
            b.inst(Op::HostPrintf, &[sink, operands[0], slots, count], &[Scalar::I32.into()])[0]
        })
    }

    /// Builds `turn` for each active lane in order, and collects its results. Only a short turn is unrolled.
    /// A turn gets its register and lane, and its operands.
    fn lane_by_lane(
        &mut self,
        inst: &InstData,
        operands: &[Vectorized],
        is_short: bool,
        turn: impl Fn(&mut Builder, (u32, Value), &[Value]) -> Value,
    ) -> Values {
        let (b, gang) = (&mut *self.builder, self.gang);
        let ty = self.flow.function.type_of(inst.results[0]).scalar.by(gang.lanes);
        let register_result = |(register, &mask): (u32, &Value)| {
            let vectors: Values =
                operands.iter().map(|operand| operand.register(b, gang, register)).collect();
            let zero = b.int(ty, 0);
            let results = b.slot_holding(zero);
            let take_turn = |b: &mut Builder, lane| {
                let scalars: Values = vectors.iter().map(|&vector| b.extract(vector, lane)).collect();
                let (result, earlier) = (turn(b, (register, lane), &scalars), b.get(results));
                let updated = b.insert(earlier, result, lane);
                b.set(results, updated);
            };
            let is_unrolled = if is_short || gang.lanes == 1 { b.all(mask) } else { b.int(Scalar::I1, 0) };
            Builder::either(b, is_unrolled, |b, is_unrolled| {
                if is_unrolled {
                    for lane in 0..gang.lanes {
                        let lane = b.int(Scalar::I32, lane.into());
                        take_turn(b, lane);
                    }
                } else {
                    for_each_active_lane(b, mask, take_turn);
                }
                Values::new()
            });
            b.get(results)
        };
        (0..).zip(&self.mask).map(register_result).collect()
    }

    /// One compare-and-swap for the whole gang. The lanes add in turn, because rounding tells orders apart.
    fn combined_sum(&mut self, inst: &InstData, swap: Op, operands: &[Vectorized]) -> Values {
        let (address, scalar) = (operands[0].parts[0], self.flow.function.type_of(inst.results[0]).scalar);
        let access = Access { volatile: true, ..ANY_MEMORY };
        let mut results = Values::new();
        Builder::repeat(self, |this| {
            let start = this.builder.inst(Op::Load(access), &[address], &[scalar.into()])[0];
            let sum = this.builder.slot_holding(start);
            results = this.lane_by_lane(inst, &operands[1..], true, |b, _, addend| {
                let old = b.get(sum);
                let new = b.binary(Arith::FAdd, old, addend[0]);
                b.set(sum, new);
                old
            });
            let b = &mut *this.builder;
            let [start, end] = [start, b.get(sum)].map(|value| b.bitcast(value, scalar.as_integer()));
            let found = b.atomic(swap, &[address, start, end]);
            b.compare(IntCondition::Ne, found, start)
        });
        results
    }

    /// One swap for lanes that all try the same, as at a lock. The others find what the first has left.
    fn combined_swap(&mut self, op: Op, operands: &[Value]) -> Values {
        let (b, lanes) = (&mut *self.builder, self.gang.lanes);
        let old = b.atomic(op, operands);
        let left = b.updated(op, old, operands);
        let (mut found, others, zero) = (old, b.splat(left, lanes), b.int(Scalar::I32, 0));
        let in_register = |&mask: &Value| {
            let (numbers, first) = (b.ramp(zero, 1, lanes), b.first_lane(mask));
            let (first, own, any) = (b.splat(first, lanes), b.splat(found, lanes), b.any(mask));
            found = b.select(any, left, found);
            let is_first = b.compare(IntCondition::Eq, numbers, first);
            b.select(is_first, own, others)
        };
        self.mask.iter().map(in_register).collect()
    }

    /// One atomic for the whole gang. Each lane's result is the old value with the earlier lanes' operands.
    fn combined_atomic(&mut self, op: Op, applied: Arith, address: Value, operand: &Vectorized) -> Values {
        let (b, gang) = (&mut *self.builder, self.gang);
        let scalar = b.type_of(operand.parts[0]).scalar;
        let summed = if applied == Arith::Sub { Arith::Add } else { applied };
        let neutral = b.int(scalar.by(gang.lanes), neutral_element(summed, scalar));

        let (mut total, mut earlier) = (b.lane(neutral, 0), Vec::new());
        for (register, &mask) in (0..).zip(&self.mask) {
            let lanes = operand.register(b, gang, register);
            let lanes = b.select(mask, lanes, neutral);
            let (before, within) = (b.splat(total, gang.lanes), b.exclusive_scan(summed, lanes, neutral));
            earlier.push(b.binary(summed, before, within));
            let own = if summed == Arith::Add && operand.shape.is_uniform() {
                let bits = b.mask_bits(mask);
                let count = b.unary(Arith::Popcount, bits);
                let count = b.resize(count, scalar);
                b.binary(Arith::Mul, count, operand.parts[0])
            } else {
                b.pure(Op::Reduce(summed), &[lanes], scalar)
            };
            total = b.binary(summed, total, own);
        }
        let old = b.atomic(op, &[address, total]);
        let old = b.splat(old, gang.lanes);
        earlier.into_iter().map(|earlier| b.binary(applied, old, earlier)).collect()
    }
}

fn for_each_active_lane(b: &mut Builder, mask: Value, body: impl Fn(&mut Builder, Value)) {
    let (bits, any) = (b.mask_bits(mask), b.any(mask));
    let remaining = b.slot_holding(bits);
    Builder::when(b, any, |b| {
        Builder::repeat(b, |b| {
            let bits = b.get(remaining);
            let lane = b.unary(Arith::Ctz, bits);
            body(b, lane);
            let lower = b.offset(bits, -1);
            let rest = b.binary(Arith::And, bits, lower);
            b.set(remaining, rest);
            b.compare_to(IntCondition::Ne, rest, 0)
        });
    });
}

fn neutral_element(arith: Arith, scalar: Scalar) -> i64 {
    let least = -1 << (scalar.bits() - 1);
    match arith {
        Arith::And | Arith::UMin => -1,
        Arith::SMin => !least,
        Arith::SMax => least,
        _ => 0,
    }
}
