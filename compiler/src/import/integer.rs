//! Arithmetic on integers of any width, in terms of the widths that the small IR has.

use ferrocl_ir::Arith::{self, *};
use ferrocl_ir::IntCondition::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use ferrocl_ir::{Scalar, Value, Values};

use super::builder::SharedBuilder;
use super::number::{Kind, Number, flatten, unflatten};

impl SharedBuilder {
    /// Applies an operation that LLVM has, to scalars of any kind.
    pub fn compute(&self, arith: Arith, operands: &[&Number]) -> Number {
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        let kind = a.kind;
        let choose = |condition| self.select_number(self.compare_numbers(condition, a, b), a, b);
        match arith {
            _ if kind.is_native() || matches!(arith, And | Or | Xor) => {
                let limb = |index| {
                    self.arith(arith, &operands.iter().map(|number| number.limbs[index]).collect::<Values>())
                };
                Number { kind, limbs: (0..kind.limb_count()).map(limb).collect() }
            }
            Add | Sub if kind.bits == 1 => self.compute(Xor, operands),
            Mul if kind.bits == 1 => self.compute(And, operands),
            SMin => choose(Slt),
            SMax => choose(Sgt),
            UMin => choose(Ult),
            UMax => choose(Ugt),
            Abs => self.negate_if(self.sign_bit(a), a),
            SAddSat => self.saturate(Add, true, a, b),
            UAddSat => self.saturate(Add, false, a, b),
            SSubSat => self.saturate(Sub, true, a, b),
            USubSat => self.saturate(Sub, false, a, b),
            FunnelLeft | FunnelRight => self.funnel(arith, a, b, operands[2]),
            ByteSwap => self.reverse_bytes(a),
            Clz | Ctz | Popcount => self.count_bits(arith, a),
            _ if kind.bits != kind.padded_bits() => {
                let pad =
                    |number| self.resize(number, kind.padded_bits(), matches!(arith, SDiv | SRem | AShr));
                self.resize(&self.compute(arith, &[&pad(a), &pad(b)]), kind.bits, false)
            }
            Add | Sub => self.wide_sum(arith, a, b),
            Mul => self.wide_product(a, b),
            Shl | LShr | AShr => self.wide_shift(arith, a, b.value()),
            UDiv | URem => self.wide_division(arith, a, b),
            SDiv | SRem => {
                let (a_negative, b_negative) = (self.sign_bit(a), self.sign_bit(b));
                let (a, b) = (self.negate_if(a_negative, a), self.negate_if(b_negative, b));
                if arith == SRem {
                    return self.negate_if(a_negative, &self.wide_division(URem, &a, &b));
                }
                self.negate_if(self.arith(Xor, &[a_negative, b_negative]), &self.wide_division(UDiv, &a, &b))
            }
            _ => unreachable!("LLVM has no `{arith}` of {} bits", kind.bits),
        }
    }

    pub fn compute_with(&self, arith: Arith, left: &Number, right: u64) -> Number {
        self.compute(arith, &[left, &self.literal(left.kind, &[right])])
    }

    pub fn compare_numbers(&self, condition: IntCondition, left: &Number, right: &Number) -> Value {
        let unsigned = match condition {
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            other => other,
        };
        let kind = left.kind;
        if kind.bits == 1 && matches!(condition, Eq | Ne) {
            let differ = self.arith(Xor, &[left.value(), right.value()]);
            return if condition == Ne { differ } else { self.arith_with(Xor, differ, 1) };
        }
        if kind.bits != kind.padded_bits() {
            let pad = |number| self.resize(number, kind.padded_bits(), condition != unsigned);
            return self.compare_numbers(condition, &pad(left), &pad(right));
        }
        // The highest limb that differs decides, and only the top limb has a sign.
        let compare = |index: usize| {
            let is_top = index + 1 == kind.limb_count();
            self.compare(if is_top { condition } else { unsigned }, left.limbs[index], right.limbs[index])
        };
        (1..kind.limb_count()).fold(compare(0), |lower, index| {
            self.select(self.compare(Eq, left.limbs[index], right.limbs[index]), lower, compare(index))
        })
    }

    pub fn negate_if(&self, condition: Value, number: &Number) -> Number {
        let negated = self.compute(Sub, &[&self.literal(number.kind, &[]), number]);
        self.select_number(condition, &negated, number)
    }

    /// The least and the greatest integer of a kind.
    pub fn limits(&self, kind: Kind, signed: bool) -> [Number; 2] {
        let ones = |count: u32| -> Vec<u64> {
            let word = |start| u64::MAX.unbounded_shr(64 - count.saturating_sub(start).min(64));
            (0..kind.bits).step_by(64).map(word).collect()
        };
        let greatest = ones(kind.bits - u32::from(signed));
        let least: Vec<_> = ones(kind.bits).iter().zip(&greatest).map(|(all, set)| all ^ set).collect();
        [self.literal(kind, &least), self.literal(kind, &greatest)]
    }

    /// A sum, difference or product, and whether it overflowed.
    pub fn overflowing(&self, arith: Arith, signed: bool, a: &Number, b: &Number) -> (Number, Value) {
        let result = self.compute(arith, &[a, b]);
        let overflow = match (arith, signed) {
            (Add, false) => self.compare_numbers(Ult, &result, a),
            (Sub, false) => self.compare_numbers(Ult, a, b),
            (Add | Sub, true) => {
                let moved = self.compare_numbers(if arith == Add { Slt } else { Sgt }, &result, a);
                self.arith(Xor, &[moved, self.sign_bit(b)])
            }
            _ => {
                let widen = |number| self.resize(number, 2 * a.kind.bits, signed);
                self.compare_numbers(Ne, &self.compute(Mul, &[&widen(a), &widen(b)]), &widen(&result))
            }
        };
        (result, overflow)
    }

    fn saturate(&self, arith: Arith, signed: bool, a: &Number, b: &Number) -> Number {
        let (result, overflow) = self.overflowing(arith, signed, a, b);
        let [least, greatest] = self.limits(a.kind, signed);
        let downward =
            if signed { self.sign_bit(a) } else { self.constant(Scalar::I1, (arith == Sub).into()) };
        self.select_number(overflow, &self.select_number(downward, &least, &greatest), &result)
    }

    fn funnel(&self, arith: Arith, high: &Number, low: &Number, count: &Number) -> Number {
        let bits = high.kind.bits;
        let count = self.resize(count, 2 * bits, false);
        let count = match bits.is_power_of_two() {
            true => self.compute_with(And, &count, u64::from(bits) - 1),
            false => self.compute_with(URem, &count, bits.into()),
        };
        let joined = self.slice(&[low.clone(), high.clone()], 0, count.kind);
        let (shift, start) = if arith == FunnelLeft { (Shl, bits) } else { (LShr, 0) };
        self.slice(&[self.compute(shift, &[&joined, &count])], start, high.kind)
    }

    fn count_bits(&self, arith: Arith, number: &Number) -> Number {
        let kind = number.kind;
        let mut limbs = self.resize(number, kind.padded_bits(), false).limbs;
        if arith == Ctz {
            limbs.reverse();
        }
        let count = |limb| self.fit(self.arith(arith, &[limb]), Scalar::I32);
        // Runs of zeros are counted from the last limb, and reach an earlier one only through zero limbs.
        let total = limbs[1..].iter().fold(count(limbs[0]), |earlier, &limb| {
            let own = count(limb);
            let sum = self.arith(Add, &[earlier, own]);
            if arith == Popcount { sum } else { self.select(self.compare_with(Eq, limb, 0), sum, own) }
        });
        let total = match arith {
            Clz => self.arith_with(Sub, total, (kind.padded_bits() - kind.bits).into()),
            _ => self.arith_with(UMin, total, kind.bits.into()),
        };
        self.resize(&self.number(total), kind.bits, false)
    }

    fn wide_sum(&self, arith: Arith, a: &Number, b: &Number) -> Number {
        let mut carry = self.constant(Scalar::I1, 0);
        let limb = |(&a, &b)| {
            let (partial, first) = self.overflowing(arith, false, &self.number(a), &self.number(b));
            let (sum, second) =
                self.overflowing(arith, false, &partial, &self.number(self.fit(carry, Scalar::I64)));
            carry = self.arith(Or, &[first, second]);
            sum.value()
        };
        Number { kind: a.kind, limbs: a.limbs.iter().zip(&b.limbs).map(limb).collect() }
    }

    fn wide_product(&self, a: &Number, b: &Number) -> Number {
        let zero = self.literal(a.kind, &[]);
        let mut total = zero.clone();
        for (i, &left) in a.limbs.iter().enumerate() {
            for (j, &right) in b.limbs.iter().enumerate().take(b.limbs.len() - i) {
                let mut term = zero.clone();
                for (limb, half) in term.limbs[i + j..].iter_mut().zip([Mul, UMulHi]) {
                    *limb = self.arith(half, &[left, right]);
                }
                total = self.wide_sum(Add, &total, &term);
            }
        }
        total
    }

    fn wide_shift(&self, arith: Arith, number: &Number, count: Value) -> Number {
        let mut limbs = number.limbs.clone();
        let top = limbs[limbs.len() - 1];
        let fill = if arith == AShr { self.arith_with(AShr, top, 63) } else { self.like(top, 0) };
        // In this order, bits always move toward the first limb.
        if arith == Shl {
            limbs.reverse();
        }
        let mut combine = |distance: usize, with: &dyn Fn(Value, Value) -> Value| {
            for index in 0..limbs.len() {
                limbs[index] = with(limbs[index], limbs.get(index + distance).copied().unwrap_or(fill));
            }
        };
        for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < number.limbs.len()) {
            let moves = self.compare_with(Ne, self.arith_with(And, count, 64 * distance as u64), 0);
            combine(distance, &|own, further| self.select(moves, further, own));
        }
        combine(1, &|own, next| match arith {
            Shl => self.arith(FunnelLeft, &[own, next, count]),
            _ => self.arith(FunnelRight, &[next, own, count]),
        });
        if arith == Shl {
            limbs.reverse();
        }
        Number { kind: number.kind, limbs }
    }

    /// Long division, a bit at a time: the quotient moves in as the dividend moves out.
    fn wide_division(&self, arith: Arith, dividend: &Number, divisor: &Number) -> Number {
        let kind = dividend.kind;
        let kinds = [kind, kind, Scalar::I32.into()];
        let initial =
            [dividend.clone(), self.literal(kind, &[]), self.literal(kinds[2], &[kind.bits.into()])];
        let last = self.repeat(&flatten(&initial), |state| {
            let state = unflatten(&kinds, state);
            let rest = self.slice(&state[..2], kind.bits - 1, kind);
            let fits = self.compare_numbers(Uge, &rest, divisor);
            let quotient = self.slice(&[self.number(fits), state[0].clone()], 0, kind);
            let rest = self.select_number(fits, &self.wide_sum(Sub, &rest, divisor), &rest);
            let steps = self.compute_with(Sub, &state[2], 1);
            let again = self.compare_with(Ne, steps.value(), 0);
            (flatten(&[quotient, rest, steps]), again)
        });
        unflatten(&kinds, &last).swap_remove(usize::from(arith == URem))
    }
}
