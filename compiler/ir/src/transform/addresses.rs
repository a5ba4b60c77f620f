//! Rewrites addresses as the start of an object plus a 32-bit offset.
//!
//! An access lies inside its object. If the object is compact, the low 32 bits of the offset therefore
//! say everything, however the source mixed signs and widths. In those bits every extension is the
//! identity and wrapping does no harm, so `p[(uint)(gid - 1)]` is as contiguous as `p[gid]`.
//!
//! Each `i64` gets a companion that holds its low half, and each pointer into a known object one for
//! its root and one for its offset. Comparisons of small numbers use the low halves too. Whatever
//! nothing needs is dead code afterwards.

use cranelift_entity::SecondaryMap;
use ferrocl_abi::facts::Facts;

use super::rewrite::{Rewrite, Rewriter, rewrite};
use super::simplify::tidy;
use crate::analysis::cfg::Cfg;
use crate::analysis::ranges::Ranges;
use crate::{Arith, Conversion, Function, InstData, IntCondition, Op, Scalar, Space, Value, Values};

/// Needs private variables placed. A private access gets an `i32` in place of its address.
pub fn narrow_addresses(function: &mut Function, facts: &Facts) {
    let cfg = Cfg::new(function);
    let (rooted, ranges) =
        (rooted_pointers(function, &cfg, facts.compact), Ranges::new(function, &cfg, facts));
    *function = rewrite(function, Narrowing { rooted, ranges, companions: SecondaryMap::new() });
    tidy(function);
}

/// The pointers that surely derive from the start of a compact object.
fn rooted_pointers(function: &Function, cfg: &Cfg, compact: bool) -> SecondaryMap<Value, bool> {
    let mut rooted = SecondaryMap::new();
    // Parameters count as rooted until an edge shows otherwise.
    for &parameter in cfg.order[1..].iter().flat_map(|&block| &function.blocks[block].parameters) {
        rooted[parameter] = function.type_of(parameter).scalar == Scalar::Ptr;
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            for inst in function.insts_in(block) {
                let Some(&result) = inst.results.first() else { continue };
                rooted[result] = match inst.op {
                    Op::Argument(_) => compact && function.type_of(result).scalar == Scalar::Ptr,
                    Op::Address(_)
                    | Op::Segment
                    | Op::ImageArgument(_)
                    | Op::LocalArgument(_)
                    | Op::ArgumentAddress(_) => true,
                    Op::Load(_) => compact && loads_pixel_address(function, inst),
                    Op::PtrAdd => rooted[inst.operands[0]],
                    Op::Select => rooted[inst.operands[1]] && rooted[inst.operands[2]],
                    _ => false,
                };
            }
            for edge in function.blocks[block].terminator.edges() {
                for (&parameter, &argument) in
                    function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
                {
                    if rooted[parameter] && !rooted[argument] {
                        (rooted[parameter], changed) = (false, true);
                    }
                }
            }
        }
    }
    rooted
}

/// The only pointer in an image's descriptor is that to its first pixel.
fn loads_pixel_address(function: &Function, load: &InstData) -> bool {
    let field = function.producer(load.operands[0]).filter(|field| field.op == Op::PtrAdd);
    let base = field.and_then(|field| function.producer(field.operands[0]));
    function.type_of(load.results[0]).scalar == Scalar::Ptr
        && base.is_some_and(|base| matches!(base.op, Op::ImageArgument(_)))
}

struct Narrowing<'a> {
    ranges: Ranges<'a>,
    rooted: SecondaryMap<Value, bool>,
    companions: SecondaryMap<Value, Option<Companions>>,
}

#[derive(Clone, Copy)]
struct Companions {
    /// The low half of the value, less its root if it has one.
    low: Value,
    root: Option<Value>,
}

impl Narrowing<'_> {
    /// The low 32 bits of an `i64` or an unrooted pointer, or the offset of a rooted one.
    fn low(&self, rewriter: &mut Rewriter, old: Value) -> Value {
        self.companions[old].map(|companions| companions.low).unwrap_or_else(|| {
            let value = rewriter.value(old);
            let bits = rewriter.builder.bitcast(value, Scalar::I64);
            rewriter.builder.resize(bits, Scalar::I32)
        })
    }

    fn root(&self, old: Value) -> Option<Value> {
        self.companions[old]?.root
    }

    /// The high half of an `i64` whose low half is plainly zero: LLVM extends by shifting up and down.
    fn high(&self, rewriter: &mut Rewriter, old: Value, depth: u32) -> Option<Value> {
        let function = rewriter.old;
        if let Some(constant) = function.as_signed(old) {
            return (constant as u32 == 0).then(|| rewriter.builder.int(Scalar::I32, constant >> 32));
        }
        let inst = function.producer(old).filter(|_| depth < 4)?;
        let (Op::Arith(arith), &[left, right]) = (inst.op, &inst.operands[..]) else { return None };
        let (left, right) = match (arith, function.as_signed(right)) {
            (Arith::Shl, Some(count @ 32..64)) => {
                (self.low(rewriter, left), rewriter.builder.int(Scalar::I32, count - 32))
            }
            (Arith::Mul, _) => (self.low(rewriter, left), self.high(rewriter, right, depth + 1)?),
            (Arith::Add | Arith::Sub, _) => {
                (self.high(rewriter, left, depth + 1)?, self.high(rewriter, right, depth + 1)?)
            }
            _ => return None,
        };
        Some(rewriter.builder.binary(arith, left, right))
    }

    /// The low half of a 64-bit result, where the low halves of the operands give it.
    fn low_result(&self, rewriter: &mut Rewriter, inst: &InstData) -> Option<Value> {
        use Arith::*;
        let function = rewriter.old;
        let count = inst.operands.get(1).and_then(|&count| function.as_signed(count));
        let (arith, left, right) = match (inst.op, &inst.operands[..], count) {
            (Op::PtrAdd, &[left, right], _) => (Add, self.low(rewriter, left), self.low(rewriter, right)),
            (Op::Arith(arith @ (Add | Sub | Mul | And | Or | Xor)), &[left, right], _)
            | (Op::Arith(arith @ Shl), &[left, right], Some(0..32)) => {
                (arith, self.low(rewriter, left), self.low(rewriter, right))
            }
            (Op::Arith(arith @ (UMin | UMax | USubSat | UDiv | URem)), &[left, right], _)
            | (Op::Arith(arith @ LShr), &[left, right], Some(0..32))
                if self.all_fit::<u32>(inst) =>
            {
                (arith, self.low(rewriter, left), self.low(rewriter, right))
            }
            (Op::Arith(arith @ (SMin | SMax)), &[left, right], _) if self.all_fit::<i32>(inst) => {
                (arith, self.low(rewriter, left), self.low(rewriter, right))
            }
            (Op::Arith(AShr | LShr), &[shifted, _], Some(count @ 1..=32)) => {
                (Shl, self.high(rewriter, shifted, 0)?, rewriter.builder.int(Scalar::I32, 32 - count))
            }
            (Op::Select, &[condition, a, b], _) if self.rooted[a] == self.rooted[b] => {
                let (condition, a, b) =
                    (rewriter.value(condition), self.low(rewriter, a), self.low(rewriter, b));
                return Some(rewriter.builder.select(condition, a, b));
            }
            _ => return None,
        };
        Some(rewriter.builder.binary(arith, left, right))
    }

    fn all_fit<T: TryFrom<i64>>(&self, inst: &InstData) -> bool {
        inst.operands.iter().all(|&operand| self.ranges.fits::<T>(operand))
    }

    /// The operation that gives an instruction's result from the low halves of its operands.
    fn narrowed(&self, inst: &InstData) -> Option<Op> {
        use IntCondition::*;
        let (signed, unsigned) = (self.all_fit::<i32>(inst), self.all_fit::<u32>(inst));
        match inst.op {
            Op::IntCompare(_) | Op::Convert(Conversion::SToF) if signed => Some(inst.op),
            Op::IntCompare(Eq | Ne | Ult | Ule | Ugt | Uge) if unsigned => Some(inst.op),
            Op::Convert(Conversion::UToF) if signed && unsigned => Some(Op::Convert(Conversion::SToF)),
            Op::Convert(Conversion::Trunc) if signed || unsigned => Some(inst.op),
            _ => None,
        }
    }

    fn companions_of(&self, rewriter: &mut Rewriter, inst: &InstData, copy: Value) -> Option<Companions> {
        let low = self.low_result(rewriter, inst);
        if !self.rooted[inst.results[0]] {
            return low.map(|low| Companions { low, root: None });
        }
        let root = match inst.op {
            Op::PtrAdd => self.root(inst.operands[0])?,
            Op::Select => {
                let condition = rewriter.value(inst.operands[0]);
                rewriter.builder.select(condition, self.root(inst.operands[1])?, self.root(inst.operands[2])?)
            }
            _ => copy,
        };
        Some(Companions {
            low: low.unwrap_or_else(|| rewriter.builder.int(Scalar::I32, 0)),
            root: Some(root),
        })
    }

    fn access(&self, rewriter: &mut Rewriter, inst: &InstData, space: Space) -> Values {
        let mut operands = rewriter.values(&inst.operands);
        let address = inst.operands[0];
        if space == Space::Private {
            operands[0] = self.low(rewriter, address);
        } else if let Some(Companions { low, root: Some(root) }) = self.companions[address] {
            operands[0] = rewriter.builder.pure(Op::Index, &[root, low], Scalar::Ptr);
        }
        rewriter.builder.inst(inst.op, &operands, &rewriter.old.types_of(&inst.results))
    }
}

fn is_wide(function: &Function, value: Value) -> bool {
    matches!(function.type_of(value).scalar, Scalar::I64 | Scalar::Ptr)
}

impl Rewrite for Narrowing<'_> {
    fn inst(&mut self, rewriter: &mut Rewriter, inst: &InstData) -> Values {
        if let Some(op) = self.narrowed(inst) {
            let operands: Values = inst.operands.iter().map(|&operand| self.low(rewriter, operand)).collect();
            return rewriter.builder.inst(op, &operands, &rewriter.old.types_of(&inst.results));
        }
        let results = match inst.op.space() {
            Some(space) => self.access(rewriter, inst, space),
            None => rewriter.copy(inst),
        };
        let needs_companions =
            |&result: &Value| self.rooted[result] || inst.op.is_pure() && is_wide(rewriter.old, result);
        if inst.results.first().is_some_and(needs_companions) {
            self.companions[inst.results[0]] = self.companions_of(rewriter, inst, results[0]);
        }
        results
    }

    fn parameter(&mut self, rewriter: &mut Rewriter, parameter: Value) {
        if is_wide(rewriter.old, parameter) {
            let builder = &mut rewriter.builder;
            let low = builder.function.add_parameter(builder.block, Scalar::I32);
            let root =
                self.rooted[parameter].then(|| builder.function.add_parameter(builder.block, Scalar::Ptr));
            self.companions[parameter] = Some(Companions { low, root });
        }
    }

    fn argument(&mut self, rewriter: &mut Rewriter, parameter: Value, argument: Value, to: &mut Values) {
        if self.rooted[parameter] {
            to.extend([
                self.low(rewriter, argument),
                self.root(argument).expect("the argument is rooted too"),
            ]);
        } else if is_wide(rewriter.old, parameter) {
            // Only a private pointer needs the companion, and those have no root.
            to.push(self.low(rewriter, argument));
        }
    }
}
