//! Builds a kernel's entry: loops over work-groups, over each group's regions, and over its gangs.
//!
//! A region may have a wide gang, which runs without a mask and under its assumptions. Wherever that
//! gang does not fit or an assumption fails, the narrow gang, of one register, covers the same tile.
//!
//! Before a group passes a barrier or ends, its parked work-items take turns until none is left.

use std::collections::BTreeSet;

use cranelift_entity::PrimaryMap;
use ferrocl_abi::facts::Facts;
use rustc_hash::FxHashMap;

use super::gang::{AXES, GROUPS, Gang};
use super::kernel::CutKernel;
use super::launch::{Context, ScratchLayout};
use super::plan::Plan;
use super::regions::{FINISHED, Passed, Region, Regions};
use super::remark::Remark;
use super::uniformity::{Scope, Speculation, Uniformity};
use super::vectorize::{Ids, ModuleState, Start, Vectorized, Vectorizer};
use crate::build::{Builder, Slot};
use crate::target::Target;
use crate::{
    Arith, Block, Edge, Function, FunctionId, IntCondition, Op, Query, Scalar, Terminator, Value, Values,
};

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

/// One region of one group, while its gangs are built.
struct RegionRun<'a> {
    group: Group,
    region: &'a Region,
    inputs: Values,
    parks: bool,
    /// Where gangs leave the next region's number and the outputs.
    results: Vec<Slot>,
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

    fn slot_for(&mut self, passed: Passed) -> Slot {
        *self.passed.entry(passed).or_insert_with(|| self.builder.slot(passed.ty))
    }

    /// Runs a region for the whole group.
    fn run_region(&mut self, group: Group, number: usize) {
        let (region, parks) = (&self.regions.regions[number], self.regions.parks(number));
        let mut inputs = Values::new();
        for &input in &region.inputs {
            let slot = self.slot_for(input);
            inputs.push(self.builder.get(slot));
        }
        let outputs: Vec<_> = region.outputs.iter().map(|&output| self.slot_for(output)).collect();
        // Parked work-items add to what the others of their group have left.
        if number < self.regions.first_parked {
            self.builder.set_int(self.next, FINISHED);
            self.builder.set_int(self.has_parked, 0);
            outputs.iter().for_each(|&slot| self.builder.forget(slot));
        }
        let run = RegionRun { group, region, inputs, parks, results: [vec![self.next], outputs].concat() };

        let start = [self.builder.int(Scalar::I64, 0); AXES];
        match self.plan.wide[number] {
            None => self.run_narrow(&run, start, group.size),
            Some(wide) => {
                let uniformity = Uniformity::new(&region.flow, &Scope::gang(wide, Speculation::Checkable));
                self.for_each_tile(start, group.size, wide.extent(), GROUPS, &mut |this, at| {
                    this.run_wide(&run, wide, &uniformity, at)
                });
            }
        }
    }

    /// Builds a body for each point from `at` up to `end`, in steps, over dimensions 0 to `dim`.
    fn for_each_tile(
        &mut self,
        mut at: Point,
        end: Point,
        step: [u32; AXES],
        dim: usize,
        body: &mut dyn FnMut(&mut Self, Point),
    ) {
        let mut inner = |this: &mut Self, at| match dim {
            0 => body(this, at),
            _ => this.for_each_tile(at, end, step, dim - 1, body),
        };
        let length = self.builder.binary(Arith::Sub, end[dim], at[dim]);
        if self.builder.function.as_constant(length).is_some_and(|length| length <= step[dim].into()) {
            return inner(self, at);
        }
        let counter = self.builder.slot_holding(at[dim]);
        Builder::repeat(self, |this| {
            at[dim] = this.builder.get(counter);
            inner(this, at);
            let step = this.builder.int(Scalar::I64, step[dim].into());
            advance(&mut this.builder, counter, step, end[dim])
        });
    }

    /// Whether every tile of this length lies inside the group.
    fn divides(&self, length: u32, size: Value) -> bool {
        length == 1
            || self.builder.function.as_constant(size).is_some_and(|size| size.is_multiple_of(length.into()))
    }

    fn run_wide(&mut self, run: &RegionRun, gang: Gang, uniformity: &Uniformity, at: Point) {
        let (extent, size) = (gang.extent(), run.group.size);
        let mut end: Point = std::array::from_fn(|dim| self.builder.offset(at[dim], extent[dim].into()));
        let mut fits = self.builder.int(Scalar::I1, 1);
        for dim in 0..AXES {
            if !self.divides(extent[dim], size[dim]) {
                let is_inside = self.builder.compare(IntCondition::Ule, end[dim], size[dim]);
                fits = self.builder.binary(Arith::And, fits, is_inside);
                end[dim] = self.builder.binary(Arith::UMin, end[dim], size[dim]);
            }
        }
        let whole = self.builder.int(Scalar::I1.by(gang.lanes), 1);
        let start = self.start(run, gang, at, Values::from_elem(whole, gang.registers() as usize));
        let flow = &run.region.flow;
        let mut vectorizer =
            Vectorizer::new(&mut self.builder, &mut self.context, self.module, flow, uniformity, start);
        let holds = vectorizer.check_assumptions();
        let b = vectorizer.as_mut();
        let is_usual = b.binary(Arith::And, fits, holds);
        let unusual = (!b.is_full(is_usual)).then(|| {
            let [usual, unusual] = b.fork(is_usual);
            b.block = usual;
            unusual
        });
        let returned = vectorizer.run();
        self.report(run, gang, &returned, whole);
        if let Some(unusual) = unusual {
            let join = self.builder.function.add_block();
            self.builder.jump(join);
            self.builder.block = unusual;
            // What happens at the edges is not worth a remark.
            let remarks = self.module.remarks.take();
            self.run_narrow(run, at, end);
            self.module.remarks = remarks;
            self.builder.jump(join);
            self.builder.block = join;
        }
    }

    fn run_narrow(&mut self, run: &RegionRun, start: Point, end: Point) {
        let (gang, flow) = (self.plan.narrow, &run.region.flow);
        let uniformity = Uniformity::new(flow, &Scope::gang(gang, Speculation::None));
        self.for_each_tile(start, end, gang.extent(), GROUPS, &mut |this, at| {
            let mask = this.lanes_inside(gang, at, run.group.size);
            let start = this.start(run, gang, at, Values::from_elem(mask, 1));
            let returned =
                Vectorizer::new(&mut this.builder, &mut this.context, this.module, flow, &uniformity, start)
                    .run();
            this.report(run, gang, &returned, mask);
        });
    }

    fn lanes_inside(&mut self, gang: Gang, at: Point, size: Point) -> Value {
        let mut mask = self.builder.int(Scalar::I1.by(gang.lanes), 1);
        for (dim, length) in gang.extent().into_iter().enumerate() {
            if self.divides(length, size[dim]) {
                continue;
            }
            let b = &mut self.builder;
            let left = b.binary(Arith::Sub, size[dim], at[dim]);
            let left = b.binary_by(Arith::UMin, left, length.into());
            let left = b.resize(left, Scalar::I32);
            let left = b.splat(left, gang.lanes);
            let zero = b.int(Scalar::I32, 0);
            let places =
                Vectorized::one(gang.shape_of(std::array::from_fn(|axis| (axis == dim).into())), zero)
                    .register(b, gang, 0);
            let is_inside = b.compare(IntCondition::Slt, places, left);
            mask = b.binary(Arith::And, mask, is_inside);
        }
        mask
    }

    fn start(&mut self, run: &RegionRun, gang: Gang, at: Point, mask: Values) -> Start {
        let (b, Group { mut id, origin, size }) = (&mut self.builder, run.group);
        let mut global = [0, 1, 2].map(|dim| b.add(origin[dim], at[dim]));
        let skipped = b.binary(Arith::Mul, at[GROUPS], size[0]);
        (id[0], global[0]) = (b.add(id[0], at[GROUPS]), b.add(global[0], skipped));
        let frames =
            (0..gang.registers()).map(|register| self.frame(run.group, gang, at, register)).collect();
        let arguments = run.inputs.iter().map(|&input| Vectorized::uniform(input)).collect();
        Start {
            gang,
            mask,
            frames,
            arguments,
            ids: Some(Ids { local: [at[0], at[1], at[2]], global, group: id }),
        }
    }

    /// The interleaved frames of one register's lanes. Across cuts, each tile of the narrow gang has its own.
    fn frame(&mut self, group: Group, gang: Gang, mut at: Point, register: u32) -> Value {
        let b = &mut self.builder;
        let mut tile = b.int(Scalar::I64, if self.regions.is_cut() { 0 } else { register.into() });
        if self.regions.is_cut() {
            let mut distance = [0; AXES];
            distance[gang.row_axis] = gang.rows_of(register).start * gang.row_step();
            for (dim, length) in self.plan.narrow.extent().into_iter().enumerate().rev() {
                let padded = b.offset(group.size[dim], i64::from(length) - 1);
                let tiles = b.binary_by(Arith::LShr, padded, length.ilog2().into());
                at[dim] = b.binary_by(Arith::LShr, at[dim], length.ilog2().into());
                let index = b.offset(at[dim], (distance[dim] / length).into());
                let earlier = b.binary(Arith::Mul, tile, tiles);
                tile = b.add(earlier, index);
            }
        }
        let bytes = b.binary_by(Arith::Mul, tile, (self.module.frame_bytes * u64::from(gang.lanes)) as i64);
        let bytes = b.offset(bytes, self.module.layout.bytes as i64);
        b.add(self.context.scratch, bytes)
    }

    /// Takes the group's results from a lane that reached a barrier. If all do, any lane will do.
    fn report(&mut self, run: &RegionRun, gang: Gang, returned: &[Vectorized], mask: Value) {
        let b = &mut self.builder;
        let take = |b: &mut Builder, register, lane| {
            for (value, &slot) in returned.iter().zip(&run.results) {
                let value = value.lane(b, gang, register, lane);
                b.set(slot, value);
            }
        };
        let Some(next) = returned.first().filter(|_| self.regions.has_early_exits || run.parks) else {
            let first = b.int(Scalar::I32, 0);
            return take(b, 0, first);
        };
        for register in 0..gang.registers() {
            let next = next.register(b, gang, register);
            let mut goes_on = b.compare_to(IntCondition::Ne, next, FINISHED);
            if run.parks {
                let is_parked = b.compare_to(IntCondition::Uge, next, self.regions.first_parked as i64);
                goes_on = b.binary(Arith::Xor, goes_on, is_parked);
                let is_parked = b.binary(Arith::And, is_parked, mask);
                let (any, earlier) = (b.any(is_parked), b.get(self.has_parked));
                let any = b.binary(Arith::Or, any, earlier);
                b.set(self.has_parked, any);
            }
            let goes_on = b.binary(Arith::And, goes_on, mask);
            let any = b.any(goes_on);
            Builder::when(b, any, |b| {
                let lane = b.first_lane(goes_on);
                take(b, register, lane);
            });
        }
    }
}

/// Adds to a counter, and tells whether it is still below its end.
fn advance(builder: &mut Builder, counter: Slot, step: Value, end: Value) -> Value {
    let current = builder.get(counter);
    let next = builder.add(current, step);
    builder.set(counter, next);
    builder.compare(IntCondition::Ult, next, end)
}
