//! Addresses that vary in no proven way, but often have a pattern that a test at run time can find.

use ferrocl_abi::facts::Effort;

use super::Vectorizer;
use super::by_lane::rooted;
use super::transfer::{Places, Transfer};
use crate::build::Builder;
use crate::{Arith, InstData, IntCondition, Op, Scalar, Value, Values};

/// How far back [`Vectorizer::follows_from_ids`] looks.
const DEPTH: u32 = 8;

/// The tests that are worth their cost for one access.
#[derive(Clone, Copy)]
pub struct Patterns {
    /// Lanes may lie this many bytes apart.
    stride: Option<i64>,
    /// Lanes may all read one place.
    shared: bool,
    /// Lanes may all lie in two neighbouring aligned vectors, in any order.
    window: bool,
    transfer: Transfer,
    sink: Value,
}

impl Vectorizer<'_, '_> {
    pub(super) fn patterns(&self, inst: &InstData, transfer: Transfer) -> Patterns {
        let (gang, address) = (self.gang, inst.operands[0]);
        let is_worthwhile =
            |&stride: &i64| gang.width == gang.lanes && transfer.gains_from(stride, gang.lanes);
        let window = matches!(inst.op, Op::Load(access) if access.align >= 4 && !access.volatile)
            && (transfer.scalar.bytes(), transfer.count) == (4, 1)
            && (transfer.target.permutes_words && gang.lanes >= 8)
            && self.module.facts.effort == Effort::Thorough
            && self.follows_from_ids(address, DEPTH);
        let hint = self.hint(address);
        let stride = hint.along.step().filter(is_worthwhile);
        let shared = hint.is_uniform() && !transfer.is_store;
        Patterns { stride, shared, window, transfer, sink: self.context.scratch }
    }

    /// Whether lanes differ only by small steps of their ids, and by no data.
    fn follows_from_ids(&self, value: Value, depth: u32) -> bool {
        match (self.uniformity.shape(value).along.step(), self.flow.function.producer(value)) {
            (Some(step), _) => step.unsigned_abs() <= 8,
            (None, Some(inst)) if inst.op.is_pure() && depth > 0 => {
                let factor = || self.flow.function.as_constant(inst.operands[1]);
                let spreads_out = match inst.op {
                    Op::Arith(Arith::Mul) => factor().is_none_or(|factor| factor > 8),
                    Op::Arith(Arith::Shl) => factor().is_none_or(|count| count > 3),
                    _ => false,
                };
                !spreads_out && inst.operands.iter().all(|&operand| self.follows_from_ids(operand, depth - 1))
            }
            _ => false,
        }
    }
}

impl Patterns {
    pub fn has_test(self) -> bool {
        self.stride.is_some() || self.shared || self.window
    }

    pub fn load(self, b: &mut Builder, addresses: Value, mask: Value) -> Values {
        if !self.shared {
            return self.load_apart(b, addresses, mask);
        }
        // In an empty register this reads the sink.
        let (lane, any, actual) =
            (b.first_lane(mask), b.any(mask), rooted(b, addresses).map_or(addresses, |(_, offsets)| offsets));
        let lane = b.binary_by(Arith::And, lane, i64::from(b.lanes(mask)) - 1);
        let first = b.extract(actual, lane);
        let is_scattered = departs(b, actual, first, 0, mask);
        Builder::either(b, is_scattered, |b, is_scattered| {
            if is_scattered {
                return self.load_apart(b, addresses, mask);
            }
            let address = b.extract(addresses, lane);
            let address = b.select(any, address, self.sink);
            let scalars = self.transfer.load_once(b, address, false);
            scalars.into_iter().map(|scalar| b.splat(scalar, b.lanes(mask))).collect()
        })
    }

    fn load_apart(self, b: &mut Builder, addresses: Value, mask: Value) -> Values {
        self.by_stride(b, addresses, mask, |b, places| match places {
            Places::Scattered(_) if self.window && b.is_full(mask) => self.load_by_window(b, addresses, mask),
            _ => self.transfer.load(b, places, mask, self.sink),
        })
    }

    pub fn store(self, b: &mut Builder, addresses: Value, mask: Value, components: &[Value]) {
        self.by_stride(b, addresses, mask, |b, places| {
            self.transfer.store(b, places, mask, self.sink, components);
            Values::new()
        });
    }

    fn by_stride(
        self,
        b: &mut Builder,
        addresses: Value,
        mask: Value,
        mut access: impl FnMut(&mut Builder, Places) -> Values,
    ) -> Values {
        let Some(stride) = self.stride else { return access(b, Places::Scattered(addresses)) };
        let actual = rooted(b, addresses).map_or(addresses, |(_, offsets)| offsets);
        let first = b.lane(actual, 0);
        let is_scattered = departs(b, actual, first, stride, mask);
        Builder::either(b, is_scattered, |b, is_scattered| {
            let places = if is_scattered {
                Places::Scattered(addresses)
            } else {
                Places::Strided(b.lane(addresses, 0), stride)
            };
            access(b, places)
        })
    }

    /// An aligned vector lies in one page, so it can be loaded whole if any lane reads from it.
    fn load_by_window(self, b: &mut Builder, addresses: Value, mask: Value) -> Values {
        let gather = |b: &mut Builder| self.transfer.load(b, Places::Scattered(addresses), mask, self.sink);
        let Some((_, offsets)) = rooted(b, addresses) else { return gather(b) };
        let (lanes, bytes) = (b.lanes(mask), 4 * i64::from(b.lanes(mask)));
        let first = b.lane(addresses, 0);
        let bits = b.bitcast(first, Scalar::I64);
        let excess = b.binary_by(Arith::And, bits, bytes - 1);
        let (first_offset, narrow_excess) = (b.lane(offsets, 0), b.resize(excess, Scalar::I32));
        let start = b.binary(Arith::Sub, first_offset, narrow_excess);
        let starts = b.splat(start, lanes);
        let distances = b.binary(Arith::Sub, offsets, starts);
        // A misaligned lane counts as outside.
        let beyond = b.binary_by(Arith::And, distances, !(2 * bytes - 4));
        let is_outside = b.compare_to(IntCondition::Ne, beyond, 0);
        let is_scattered = b.any(is_outside);
        Builder::either(b, is_scattered, |b, is_scattered| {
            if is_scattered {
                return gather(b);
            }
            let back = b.binary_by(Arith::Mul, excess, -1);
            let low = b.add(first, back);
            let is_high = b.compare_to(IntCondition::Uge, distances, bytes);
            let (needs_high, next) = (b.any(is_high), b.offset(low, bytes));
            let high = b.select(needs_high, next, low);
            let (positions, ty) = (b.binary_by(Arith::LShr, distances, 2), self.transfer.scalar.by(lanes));
            let halves = [low, high].map(|address| b.load(address, ty));
            let window = b.concat(&halves);
            Values::from_elem(b.pure(Op::Permute, &[window, positions], ty), 1)
        })
    }
}

/// Whether some active lane is not where a stride from `first` would put it.
fn departs(b: &mut Builder, actual: Value, first: Value, stride: i64, mask: Value) -> Value {
    let expected = b.ramp(first, stride, b.lanes(mask));
    let differs = b.compare(IntCondition::Ne, actual, expected);
    let differs = b.binary(Arith::And, differs, mask);
    b.any(differs)
}
