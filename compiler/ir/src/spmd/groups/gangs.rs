//! Runs one region for a whole group: the loops over its gangs.
//!
//! A region may have a wide gang, which runs without a mask and under its assumptions. Wherever that
//! gang does not fit or an assumption fails, the narrow gang, of one register, covers the same tile.

use super::{EntryBuilder, Group, Point, advance};
use crate::build::{Builder, Slot};
use crate::spmd::gang::{AXES, GROUPS, Gang};
use crate::spmd::regions::{FINISHED, Passed, Region};
use crate::spmd::uniformity::{Scope, Speculation, Uniformity};
use crate::spmd::vectorize::{Ids, Start, Vectorized, Vectorizer};
use crate::{Arith, IntCondition, Scalar, Value, Values};

/// One region of one group, while its gangs are built.
struct RegionRun<'a> {
    group: Group,
    region: &'a Region,
    inputs: Values,
    parks: bool,
    /// Where gangs leave the next region's number and the outputs.
    results: Vec<Slot>,
}

impl EntryBuilder<'_, '_> {
    fn slot_for(&mut self, passed: Passed) -> Slot {
        *self.passed.entry(passed).or_insert_with(|| self.builder.slot(passed.ty))
    }

    /// Runs a region for the whole group.
    pub(super) fn run_region(&mut self, group: Group, number: usize) {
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
