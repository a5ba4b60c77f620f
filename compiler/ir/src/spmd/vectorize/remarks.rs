//! Notes what the vectorizer has decided, and traces each decision back to a value.

use rustc_hash::FxHashSet;

use super::Vectorizer;
use crate::spmd::remark::{Cause, Event, Pattern, Remark};
use crate::spmd::shape::Stride;
use crate::{Arith, Block, Definition, InstData, Location, Op, Space, Value, Values};

impl Vectorizer<'_, '_> {
    pub(super) fn remark_on_branch(&mut self, from: Block, condition: Value) {
        if self.module.remarks.is_some() {
            let leaves_loop = self.flow.function.successors(from).any(|to| self.flow.loops.is_left(from, to));
            let event = if leaves_loop { Event::DivergentLoop } else { Event::DivergentBranch };
            self.remark(self.location_near(condition), event, Some(condition));
        }
    }

    pub(super) fn remark_on_access(&mut self, inst: &InstData) {
        if self.module.remarks.is_none() {
            return;
        }
        let (address, pattern) = (inst.operands[0], self.pattern(inst));
        let event = match (inst.op, pattern) {
            // At one offset, private memory is as good as registers.
            (op, Pattern::Shared) if op.space() == Some(Space::Private) => return,
            (Op::Load(_), _) => Event::Load(pattern),
            (Op::Store(_), _) => Event::Store(pattern),
            _ => Event::AtomicInTurns,
        };
        let location = if inst.location.is_known() { inst.location } else { self.location_near(address) };
        let is_irregular = matches!(pattern, Pattern::Tested | Pattern::Scattered);
        self.remark(location, event, is_irregular.then_some(address));
    }

    fn pattern(&self, inst: &InstData) -> Pattern {
        let transfer = self.transfer(inst);
        match self.uniformity.shape(inst.operands[0]).along {
            Stride::SAME => Pattern::Shared,
            _ if inst.op.space() == Some(Space::Private) => Pattern::Scattered,
            Stride::Step(stride) if stride == i64::from(transfer.scalar.bytes() * transfer.count) => {
                Pattern::Contiguous
            }
            Stride::Step(stride) if transfer.moves_vectors(stride, self.gang.lanes) => {
                Pattern::Strided(stride)
            }
            Stride::Step(stride) => Pattern::Distant(stride),
            _ if matches!(inst.op, Op::Load(_)) && self.table(inst, transfer).is_some() => Pattern::Table,
            _ if self.patterns(inst, transfer).has_test() => Pattern::Tested,
            _ => Pattern::Scattered,
        }
    }

    fn remark(&mut self, location: Location, event: Event, culprit: Option<Value>) {
        let cause = culprit
            .map(|value| self.cause(value, matches!(event, Event::DivergentBranch | Event::DivergentLoop)));
        self.module
            .remarks
            .iter_mut()
            .for_each(|remarks| _ = remarks.insert(Remark { location, event, cause }));
    }

    /// Follows irregular operands as far as they go. For a branch any difference counts, so it goes on to an id.
    fn cause(&self, mut value: Value, is_for_branch: bool) -> (Cause, Location) {
        let (function, along) = (&self.flow.function, |value: Value| self.uniformity.shape(value).along);
        let mut seen = FxHashSet::default();
        loop {
            seen.insert(value);
            let inst = function.producer(value);

            let sources = self.sources(value);
            let mut differing =
                sources.iter().filter(|&&source| !seen.contains(&source) && along(source) != Stride::SAME);
            let irregular = differing.clone().find(|&&source| along(source) == Stride::Varying);
            let regular = differing.next().filter(|_| is_for_branch || along(value) != Stride::Varying);
            match irregular.or(regular) {
                Some(&source) => value = source,
                None if function.parameters().contains(&value) => {
                    return (Cause::Argument, Location::default());
                }
                None => {
                    return (inst.map_or(Cause::Merge, |inst| cause_of(inst.op)), self.location_near(value));
                }
            }
        }
    }

    /// The values that a value is made of, short of memory and calls.
    fn sources(&self, value: Value) -> Values {
        let function = &self.flow.function;
        match *function.definition(value) {
            Definition::Result(inst) if function.insts[inst].op.is_pure() => {
                function.insts[inst].operands.clone()
            }
            Definition::Parameter(block) => {
                let position =
                    function.blocks[block].parameters.iter().position(|&parameter| parameter == value);
                let edges = self
                    .flow
                    .cfg
                    .predecessors(block)
                    .iter()
                    .flat_map(|&from| function.edges_between(from, block));
                edges.flat_map(|edge| edge.arguments.get(position?).copied()).collect()
            }
            _ => Values::new(),
        }
    }

    /// Passes make values that stand nowhere in the source. Such a one stands where its nearest source does.
    fn location_near(&self, value: Value) -> Location {
        let (mut pending, mut seen) = (std::collections::VecDeque::from([value]), FxHashSet::default());
        while let Some(value) = pending.pop_front() {
            match self.flow.function.producer(value) {
                Some(inst) if inst.location.is_known() => return inst.location,
                _ => pending.extend(self.sources(value).into_iter().filter(|&source| seen.insert(source))),
            }
        }
        Location::default()
    }
}

fn cause_of(op: Op) -> Cause {
    match op {
        Op::Query(..) => Cause::Id,
        Op::Load(_) => Cause::Load,
        Op::Atomic(..) | Op::CompareSwap(..) => Cause::Atomic,
        Op::Call(_) => Cause::Call,
        Op::Arith(Arith::Mul) => Cause::Product,
        Op::Arith(Arith::SDiv | Arith::UDiv) => Cause::Quotient,
        Op::Arith(Arith::SRem | Arith::URem) => Cause::Remainder,
        Op::Select | Op::Arith(Arith::SMin | Arith::SMax | Arith::UMin | Arith::UMax) => Cause::Choice,
        Op::Convert(_) => Cause::Conversion,
        _ => Cause::Other,
    }
}
