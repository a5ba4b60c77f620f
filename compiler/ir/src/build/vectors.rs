//! Making vectors, taking them apart and rearranging their lanes. A scalar counts as one lane.

use super::Builder;
use crate::{Arith, Conversion, IntCondition, Op, Scalar, Value, Values};

impl Builder {
    pub fn lanes(&self, value: Value) -> u32 {
        self.type_of(value).lanes
    }

    pub fn splat(&mut self, value: Value, lanes: u32) -> Value {
        if lanes == 1 { value } else { self.pure(Op::Splat, &[value], self.type_of(value).scalar.by(lanes)) }
    }

    /// `first`, `first + step` and so on, of integers or pointers.
    pub fn ramp(&mut self, first: Value, step: i64, lanes: u32) -> Value {
        let spread = self.splat(first, lanes);
        if step == 0 {
            return spread;
        }
        let steps = (0..i64::from(lanes)).map(|lane| lane.wrapping_mul(step) as u64);
        let steps = self.function.constant_lanes(self.type_of(first).scalar.as_integer(), steps);
        self.add(spread, steps)
    }

    pub fn extract(&mut self, vector: Value, lane: Value) -> Value {
        let ty = self.type_of(vector);
        if ty.is_vector() { self.pure(Op::Extract, &[vector, lane], ty.scalar) } else { vector }
    }

    pub fn lane(&mut self, vector: Value, lane: u32) -> Value {
        let lane = self.int(Scalar::I32, lane.into());
        self.extract(vector, lane)
    }

    pub fn insert(&mut self, vector: Value, value: Value, lane: Value) -> Value {
        let ty = self.type_of(vector);
        if ty.is_vector() { self.pure(Op::Insert, &[vector, value, lane], ty) } else { value }
    }

    pub fn shuffle(&mut self, left: Value, right: Value, positions: impl IntoIterator<Item = u32>) -> Value {
        let pattern = self.function.constant_lanes(Scalar::I32, positions.into_iter().map(u64::from));
        self.pure(Op::Shuffle, &[left, right, pattern], self.type_of(left).scalar.by(self.lanes(pattern)))
    }

    pub fn slice(&mut self, vector: Value, start: u32, lanes: u32) -> Value {
        if lanes == 1 { self.lane(vector, start) } else { self.shuffle(vector, vector, start..start + lanes) }
    }

    pub fn reverse(&mut self, vector: Value) -> Value {
        self.shuffle(vector, vector, (0..self.lanes(vector)).rev())
    }

    /// Joins values of one type, whose number is a power of two.
    pub fn concat(&mut self, parts: &[Value]) -> Value {
        let ty = self.type_of(parts[0]);
        match parts {
            [only] => *only,
            _ if ty.is_vector() => {
                let (left, right) = parts.split_at(parts.len() / 2);
                let (left, right) = (self.concat(left), self.concat(right));
                self.shuffle(left, right, 0..ty.lanes * parts.len() as u32)
            }
            _ => {
                let empty = self.function.undefined(ty.scalar.by(parts.len() as u32));
                (0..).zip(parts).fold(empty, |vector, (lane, &part)| {
                    let lane = self.int(Scalar::I32, lane);
                    self.insert(vector, part, lane)
                })
            }
        }
    }

    /// A vector like the sources, whose lane `i` is lane `position(i)` of the sources joined.
    pub fn pick(&mut self, sources: &[Value], position: impl Fn(u32) -> u32) -> Value {
        let lanes = self.lanes(sources[0]);
        let mut used =
            (0..).zip(sources).filter(|(index, _)| (0..lanes).any(|i| position(i) / lanes == *index));
        let (_, &first) = used.next().expect("every position is in a source");
        let (mut picked, mut held): (_, Vec<_>) = (first, (0..lanes).map(|i| position(i) % lanes).collect());
        for (index, &source) in used {
            let from =
                |i| if position(i) / lanes == index { lanes + position(i) % lanes } else { held[i as usize] };
            picked = self.shuffle(picked, source, (0..lanes).map(from));
            held = (0..lanes).collect();
        }
        self.shuffle(picked, picked, held)
    }

    /// Every `step`th lane of the sources joined, from lane `start`.
    pub fn deinterleave(&mut self, sources: &[Value], start: u32, step: u32) -> Value {
        if step == 2 || !step.is_multiple_of(2) {
            return self.pick(sources, |i| start + i * step);
        }
        // Halving shares its shuffles between the components of one access.
        let lanes = self.lanes(sources[0]);
        let halve = |pair: &[Value]| {
            self.shuffle(pair[0], pair[pair.len() - 1], (0..lanes).map(|i| start % 2 + 2 * i))
        };
        let halves: Values = sources.chunks(2).map(halve).collect();
        self.deinterleave(&halves, start / 2, step / 2)
    }

    /// The first lanes of all the components, then their second lanes and so on, in as many vectors.
    pub fn interleave(&mut self, components: &[Value]) -> Values {
        let (count, lanes) = (components.len() as u32, self.lanes(components[0]));
        if count == 2 || !count.is_multiple_of(2) {
            let position = |at: u32| at % count * lanes + at / count;
            return (0..count).map(|part| self.pick(components, |i| position(part * lanes + i))).collect();
        }
        let [evens, odds] = [0, 1].map(|parity| {
            let alternate: Values = components.iter().copied().skip(parity).step_by(2).collect();
            self.interleave(&alternate)
        });
        evens.into_iter().zip(odds).flat_map(|(even, odd)| self.interleave(&[even, odd])).collect()
    }

    /// In each lane, the lanes before it combined.
    pub fn exclusive_scan(&mut self, arith: Arith, vector: Value, neutral: Value) -> Value {
        let lanes = self.lanes(vector);
        let shift = |b: &mut Self, vector, by| b.shuffle(neutral, vector, lanes - by..2 * lanes - by);
        let mut scan = shift(self, vector, 1);
        for level in 0..lanes.ilog2() {
            let earlier = shift(self, scan, 1 << level);
            scan = self.binary(arith, scan, earlier);
        }
        scan
    }

    pub fn is_full(&self, mask: Value) -> bool {
        self.function.as_constant(mask) == Some(1)
    }

    /// A mask as an `i32`, with lane 0 in the lowest bit.
    pub fn mask_bits(&mut self, mask: Value) -> Value {
        let bits = self.mask_integer(mask);
        self.resize(bits, Scalar::I32)
    }

    fn mask_integer(&mut self, mask: Value) -> Value {
        let lanes = self.lanes(mask);
        let Some(integer) = Scalar::integer(lanes) else {
            let none = self.int_like(mask, 0);
            let padded = self.shuffle(mask, none, (0..8).map(|lane| lane.min(lanes)));
            return self.mask_integer(padded);
        };
        self.pure(Op::Convert(Conversion::Bitcast), &[mask], integer)
    }

    pub fn any(&mut self, mask: Value) -> Value {
        let bits = self.mask_integer(mask);
        self.compare_to(IntCondition::Ne, bits, 0)
    }

    pub fn all(&mut self, mask: Value) -> Value {
        let bits = self.mask_integer(mask);
        self.compare_to(IntCondition::Eq, bits, (1 << self.lanes(mask)) - 1)
    }

    /// The lowest lane of a mask that is not empty.
    pub fn first_lane(&mut self, mask: Value) -> Value {
        let bits = self.mask_bits(mask);
        self.unary(Arith::Ctz, bits)
    }
}
