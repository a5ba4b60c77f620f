//! How a value differs between the work-items of a gang, and what operations make of that.

use std::fmt::{self, Display, Formatter};

use smallvec::SmallVec;

use crate::{Arith, Conversion, Function, InstData, Op, Scalar};

/// An address stays affine while a gang spans less than this, which is inside the room that
/// [`ferrocl_abi::facts::COMPACT_LIMIT`] leaves.
pub const MAX_DISPLACEMENT: u64 = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    /// Each work-item has its neighbour's value plus this, with wrapping.
    Step(i64),
    Varying,
}

impl Stride {
    pub const SAME: Self = Self::Step(0);

    pub fn step(self) -> Option<i64> {
        match self {
            Self::Step(step) => Some(step),
            Self::Varying => None,
        }
    }

    fn join(self, other: Self) -> Self {
        if self == other { self } else { Self::Varying }
    }

    /// What is left of a stride after an operation that is not affine.
    fn scrambled(self) -> Self {
        self.join(Self::SAME)
    }
}

/// A shape holds among the active lanes. The others count as if they had computed the same formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// From lane to lane in a row.
    pub along: Stride,
    /// From row to row.
    pub across: Stride,
}

impl Shape {
    pub const UNIFORM: Self = Self { along: Stride::SAME, across: Stride::SAME };
    pub const VARYING: Self = Self { along: Stride::Varying, across: Stride::Varying };

    /// Vectors are either shared by all rows or not at all.
    pub fn new(along: Stride, across: Stride) -> Self {
        Self { along, across: if along == Stride::Varying { across.scrambled() } else { across } }
    }

    pub fn is_uniform(self) -> bool {
        self == Self::UNIFORM
    }

    pub fn is_vector(self) -> bool {
        self.along == Stride::Varying
    }

    fn is_affine(self) -> bool {
        self.along != Stride::Varying && self.across != Stride::Varying
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.along.join(other.along), self.across.join(other.across))
    }

    pub fn scrambled(self) -> Self {
        Self::new(self.along.scrambled(), self.across.scrambled())
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let words = |stride| match stride {
            Stride::SAME => "uniform".into(),
            Stride::Step(step) => format!("{step:+}"),
            Stride::Varying => "varying".into(),
        };
        match self.across {
            Stride::SAME => f.write_str(&words(self.along)),
            across => write!(f, "{} / {}", words(self.along), words(across)),
        }
    }
}

/// A pure instruction in a gang of `width` by `rows`, with the shapes of its operands.
pub struct Operation<'a> {
    pub function: &'a Function,
    pub inst: &'a InstData,
    pub operands: &'a [Shape],
    pub width: u32,
    pub rows: u32,
}

impl Operation<'_> {
    /// The shape that the result surely has.
    pub fn proven(&self) -> Shape {
        Shape::new(self.stride(|shape| shape.along, self.width), self.stride(|shape| shape.across, self.rows))
    }

    fn stride(&self, axis: impl Fn(&Shape) -> Stride, count: u32) -> Stride {
        let steps: Option<SmallVec<[i64; 3]>> =
            self.operands.iter().map(|shape| axis(shape).step()).collect();
        steps.and_then(|steps| self.step(&steps, count)).map_or(Stride::Varying, Stride::Step)
    }

    fn step(&self, steps: &[i64], count: u32) -> Option<i64> {
        if steps.iter().all(|&step| step == 0) {
            return Some(0);
        }
        let result = self.function.type_of(self.inst.results[0]).scalar;
        let step = match (self.inst.op, steps) {
            _ if result.is_float() || result == Scalar::I1 => return None,
            (Op::Arith(Arith::Add) | Op::PtrAdd, &[a, b]) => a.wrapping_add(b),
            (Op::Arith(Arith::Sub), &[a, b]) => a.wrapping_sub(b),
            (Op::Arith(Arith::Mul), &[a, _]) => a.wrapping_mul(self.constant()?),
            (Op::Arith(Arith::Shl), &[a, _]) => a << (self.constant()? as u32 % result.bits()),
            (Op::Arith(Arith::Xor), &[a, _]) if self.constant() == Some(-1) => a.wrapping_neg(),
            (Op::Convert(Conversion::Trunc | Conversion::Bitcast), &[a]) => a,
            (Op::Select, &[0, a, b]) if a == b => a,
            (Op::Index, &[0, a]) if a.unsigned_abs() * u64::from(count) <= MAX_DISPLACEMENT => a,
            _ => return None,
        };
        Some(result.sign_extend(step as u64))
    }

    pub fn constant(&self) -> Option<i64> {
        self.function.as_signed(*self.inst.operands.get(1)?)
    }

    /// The shape that the result has in most gangs: those that do not lie on a boundary, such as the edge of
    /// a clamp, the end of a row that `/` and `%` make, or the place where an index wraps.
    pub fn usual(&self) -> Option<Shape> {
        self.between_boundaries(8)
    }

    /// The shape between boundaries that lie at least this many rows apart.
    fn between_boundaries(&self, rows_apart: i64) -> Option<Shape> {
        use Arith::*;
        let (moving, still) = match *self.operands {
            [only] => (only, Shape::UNIFORM),
            [a, b] if a.is_uniform() && matches!(self.inst.op, Op::Arith(arith) if arith.commutes()) => {
                (b, a)
            }
            [a, b] => (a, b),
            _ => return None,
        };
        let step = moving.along.step().filter(|_| still.is_uniform())?;
        let within = |period: Option<i64>, along: i64| {
            let span = step.checked_mul(self.width.into()).filter(|&span| span > 0)?;
            let is_long =
                period.is_none_or(|period| period > 0 && (period % span == 0 || period / span >= rows_apart));
            is_long.then(|| Shape::new(Stride::Step(along), moving.across.scrambled()))
        };
        let constant = self.constant();
        let power = |bits: i64| 1i64.wrapping_shl(bits as u32);
        match self.inst.op {
            _ if self.function.type_of(self.inst.results[0]).scalar == Scalar::I1 => None,
            Op::Convert(Conversion::ZExt | Conversion::SExt) | Op::Arith(SMin | SMax | UMin | UMax) => {
                Some(moving)
            }
            Op::Arith(Abs | USubSat | UAddSat | SAddSat | SSubSat) => Some(moving),
            Op::Arith(SDiv | UDiv) => within(constant, 0),
            Op::Arith(LShr | AShr) => within(constant.map(power), 0),
            Op::Arith(SRem | URem) => within(constant, step),
            Op::Arith(And) => match constant {
                None => None,
                Some(mask) if mask & 1 == 0 && power(mask.trailing_zeros().into()) > step => {
                    within(Some(power(mask.trailing_zeros().into())), 0)
                }
                Some(mask) if mask.trailing_zeros() > step.trailing_zeros() => None,
                Some(mask) => {
                    let kept = (mask | mask.wrapping_sub(1)).trailing_ones();
                    within(Some(power(kept.min(62).into())), step)
                }
            },
            _ => None,
        }
    }

    /// Of a selection between affine values, the shape of the one that moves forward: the other is usually
    /// what stands in for it beyond an edge.
    pub fn usual_arm(&self) -> Option<Shape> {
        let arms =
            self.operands[1..].iter().copied().map(|arm| Some((arm.along.step()?, arm.across.step()?)));
        let (along, across) = arms.collect::<Option<SmallVec<[_; 2]>>>()?.into_iter().max()?;
        Some(Shape::new(Stride::Step(along), Stride::Step(across)))
    }

    /// Whether the operands are integers that cannot go round their whole range within a gang.
    pub fn spans_little(&self) -> bool {
        let scalar = self.function.type_of(self.inst.operands[self.operands.len() - 1]).scalar;
        let span = |stride: Stride, count: u32| {
            u128::from(stride.step().unwrap_or(0).unsigned_abs()) * u128::from(count)
        };
        let is_small = |shape: &Shape| {
            4 * (span(shape.along, self.width) + span(shape.across, self.rows)) < 1 << scalar.bits()
        };
        scalar.is_integer() && self.operands.iter().all(is_small)
    }

    /// Whether this compares values that move slowly through the range, so that most gangs agree on it.
    pub fn is_slow_comparison(&self) -> bool {
        let is_slow = |shape: &Shape| {
            shape.is_affine() && shape.along.step().is_some_and(|step| step.unsigned_abs() <= 64)
        };
        matches!(self.inst.op, Op::IntCompare(_)) && self.operands.iter().all(is_slow)
    }

    /// Whether this scales a number and rounds it, as resampling does with a position. Neighbours often get one result.
    pub fn quantizes(&self) -> bool {
        let scales = |inst: &InstData| matches!(inst.op, Op::Arith(Arith::FDiv | Arith::FMul));
        matches!(self.inst.op, Op::Convert(Conversion::FToS | Conversion::FToU))
            && self.function.producer(self.inst.operands[0]).is_some_and(scales)
    }

    /// A shape that is worth a test before a gather, though it may often fail.
    pub fn hopeful(&self) -> Option<Shape> {
        use Arith::*;
        let candidates = match self.inst.op {
            Op::Select => &self.operands[1..],
            Op::Arith(And | Or | Xor) if self.constant().is_none() => self.operands,
            Op::Arith(Or | Xor) if self.constant().is_some_and(|bits| bits % i64::from(self.width) == 0) => {
                self.operands
            }
            _ => return self.between_boundaries(2),
        };
        let steps =
            candidates.iter().map(|shape| shape.along.step()).collect::<Option<SmallVec<[_; 2]>>>()?;
        let step = steps.into_iter().find(|&step| step != 0)?;
        Some(Shape::new(Stride::Step(step), Stride::Varying))
    }
}
