//! Builds a kernel's entry: loops over work-groups, over each group's regions, and over its gangs.
//!
//! Before a group passes a barrier or ends, its parked work-items take turns until none is left.

mod gangs;

use std::collections::BTreeSet;

use cranelift_entity::PrimaryMap;
use ferrocl_abi::facts::Facts;
use rustc_hash::FxHashMap;

use super::gang::AXES;
use super::kernel::CutKernel;
use super::launch::{Context, ScratchLayout};
use super::plan::Plan;
use super::regions::{Passed, Regions};
use super::remark::Remark;
use super::vectorize::ModuleState;
use crate::build::{Builder, Slot};
use crate::target::Target;
use crate::{Arith, Block, Edge, Function, FunctionId, IntCondition, Op, Query, Scalar, Terminator, Value};

/// After so many turns in a row, a group is probably waiting for another thread.
const TURNS_BEFORE_YIELD: i64 = 256;

/// An `i64` for each axis of a gang.
type Point = [Value; AXES];

/// Gives the functions of the vector module, and what there is to remark on them.
pub fn vectorize(
    kernel: &CutKernel,
    plan: &Plan,
    layout: ScratchLayout,
    facts: &Facts,
    target: Target,
) -> (PrimaryMap<FunctionId, Function>, BTreeSet<Remark>) {
    let mut module = ModuleState::new(kernel, layout, facts, target);
    let entry = EntryBuilder::build(&mut module, kernel, plan);
    ([entry].into_iter().chain(module.callees).collect(), module.remarks.unwrap_or_default())
}

struct EntryBuilder<'a, 'p> {
    builder: Builder,
    context: Context<'p>,
    module: &'a mut ModuleState<'p>,
    regions: &'a Regions,
    plan: &'a Plan,
    /// Each group runs as one row.
    is_flat: bool,
    passed: FxHashMap<Passed, Slot>,
    /// The number of the region after the barrier that the group has come to.
    next: Slot,
    has_parked: Slot,
}

impl AsMut<Builder> for EntryBuilder<'_, '_> {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

/// A work-group, or a run of them if gangs span groups.
#[derive(Clone, Copy)]
struct Group {
    id: [Value; 3],
    /// The global id of its first work-item.
    origin: [Value; 3],
    size: Point,
}

impl<'a, 'p> EntryBuilder<'a, 'p> {
    fn build(module: &'a mut ModuleState<'p>, kernel: &'a CutKernel, plan: &'a Plan) -> Function {
        let (regions, is_flat) = (&kernel.regions, kernel.sub_groups.is_flat);
        let mut builder = Builder::new(Function::new(&regions.regions[0].flow.function.name));
        let context = Context::new(&mut builder, module.facts);
        let [first, end] = [(); 2].map(|()| builder.function.add_parameter(Function::ENTRY, Scalar::I64));
        let (passed, next, has_parked) =
            (FxHashMap::default(), builder.slot(Scalar::I32), builder.slot(Scalar::I1));
        let mut this = Self { builder, context, module, regions, plan, is_flat, passed, next, has_parked };
        let has_work = this.builder.compare(IntCondition::Ult, first, end);
        Builder::when(&mut this, has_work, |this| this.for_each_group(first, end));
        this.builder.finish()
    }

    fn sizes(&mut self, query: Query) -> [Value; 3] {
        [0, 1, 2].map(|dim| self.context.size(&mut self.builder, query, dim))
    }

    fn for_each_group(&mut self, first: Value, end: Value) {
        let counts = self.sizes(Query::GroupCount);
        let b = &mut self.builder;
        // The last dimension with several groups never wraps, and those after it stay at 0.
        let last = (0..3).rfind(|&dim| b.function.as_constant(counts[dim]) != Some(1)).unwrap_or(0);
        let (mut rest, mut id) = (first, [b.int(Scalar::I64, 0); 3]);
        for dim in 0..last {
            id[dim] = b.binary(Arith::URem, rest, counts[dim]);
            rest = b.binary(Arith::UDiv, rest, counts[dim]);
        }
        id[last] = rest;
        let id_slots = id.map(|id| b.slot_holding(id));
        let number = if last == 0 { id_slots[0] } else { b.slot_holding(first) };
        Builder::repeat(self, |this| {
            (0..=last).for_each(|dim| id[dim] = this.builder.get(id_slots[dim]));
            let run = this.run_length(number, end, id[0], counts[0]);
            let group = this.group(id, run);
            this.run_regions(group);

            let b = &mut this.builder;
            let mut carry = run;
            for dim in 0..last {
                let (next, zero) = (b.add(id[dim], carry), b.int(Scalar::I64, 0));
                let wraps = b.compare(IntCondition::Eq, next, counts[dim]);
                let next = b.select(wraps, zero, next);
                b.set(id_slots[dim], next);
                carry = b.resize(wraps, Scalar::I64);
            }
            if last > 0 {
                let next = b.add(id[last], carry);
                b.set(id_slots[last], next);
            }
            advance(b, number, run, end)
        });
    }

    /// How many groups run together: at most to the end of the range, and to the end of their row.
    fn run_length(&mut self, number: Slot, end: Value, id: Value, count: Value) -> Value {
        let b = &mut self.builder;
        if !self.plan.spans_groups() {
            return b.int(Scalar::I64, 1);
        }
        let number = b.get(number);
        let (in_range, in_row) = (b.binary(Arith::Sub, end, number), b.binary(Arith::Sub, count, id));
        b.binary(Arith::UMin, in_range, in_row)
    }

    fn group(&mut self, id: [Value; 3], run: Value) -> Group {
        let [mut size, global_size, offset] =
            [Query::LocalSize, Query::GlobalSize, Query::GlobalOffset].map(|query| self.sizes(query));
        let b = &mut self.builder;
        let origin = [0, 1, 2].map(|dim| {
            let start = b.binary(Arith::Mul, id[dim], size[dim]);
            if b.function.as_constant(global_size[dim]) == Some(1) {
                size[dim] = global_size[dim];
                return offset[dim];
            }
            if self.module.facts.local_size.is_none() {
                let left = b.binary(Arith::Sub, global_size[dim], start);
                size[dim] = b.binary(Arith::UMin, size[dim], left);
            }
            b.add(start, offset[dim])
        });
        if self.is_flat {
            let one = b.int(Scalar::I64, 1);
            size = [b.combine(Arith::Mul, &size), one, one];
        }
        Group { id, origin, size: [size[0], size[1], size[2], run] }
    }

    fn run_regions(&mut self, group: Group) {
        let Regions { regions, first_parked, .. } = self.regions;
        let starts: Vec<Block> = (0..*first_parked).map(|_| self.builder.function.add_block()).collect();
        let [turns, finished] = [(); 2].map(|()| self.builder.function.add_block());
        self.builder.jump(starts[0]);
        for (number, &start) in starts.iter().enumerate() {
            self.builder.block = start;
            self.run_region(group, number);
            match self.regions.parks(number) {
                true => self.builder.jump(turns),
                false => self.pass_barrier(regions[number].successors.iter().copied(), &starts, finished),
            }
        }
        if regions.len() > *first_parked {
            self.builder.block = turns;
            self.take_turns(group);
            let parking = (0..regions.len()).filter(|&number| self.regions.parks(number));
            let successors: BTreeSet<_> =
                parking.flat_map(|number| regions[number].successors.clone()).collect();
            self.pass_barrier(successors.range(..first_parked).copied(), &starts, finished);
        }
        self.builder.block = finished;
    }

    fn pass_barrier(&mut self, successors: impl Iterator<Item = usize>, starts: &[Block], finished: Block) {
        let b = &mut self.builder;
        let next = b.get(self.next);
        for successor in successors {
            let is_next = b.compare_to(IntCondition::Eq, next, successor as i64);
            let [yes, no] = b.fork(is_next);
            b.function.blocks[yes].terminator = Terminator::Jump(Edge::to(starts[successor]));
            b.block = no;
        }
        b.jump(finished);
    }

    fn take_turns(&mut self, group: Group) {
        let (has_parked, zero) = (self.builder.get(self.has_parked), self.builder.int(Scalar::I32, 0));
        let turns = self.builder.slot_holding(zero);
        Builder::when(self, has_parked, |this| {
            Builder::repeat(this, |this| {
                this.builder.set_int(this.has_parked, 0);
                (this.regions.first_parked..this.regions.regions.len())
                    .for_each(|number| this.run_region(group, number));
                let b = &mut this.builder;
                let taken = b.get(turns);
                let taken = b.offset(taken, 1);
                b.set(turns, taken);
                let rest = b.binary_by(Arith::URem, taken, TURNS_BEFORE_YIELD);
                let is_long = b.compare_to(IntCondition::Eq, rest, 0);
                Builder::when(b, is_long, |b| drop(b.inst(Op::Yield, &[], &[])));
                b.get(this.has_parked)
            });
        });
    }
}

/// Adds to a counter, and tells whether it is still below its end.
fn advance(builder: &mut Builder, counter: Slot, step: Value, end: Value) -> Value {
    let current = builder.get(counter);
    let next = builder.add(current, step);
    builder.set(counter, next);
    builder.compare(IntCondition::Ult, next, end)
}
