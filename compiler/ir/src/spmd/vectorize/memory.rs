//! Loads and stores: what the shape of an address makes of them.

use ferrocl_abi::LOCAL_MARGIN;

use super::transfer::{Places, Transfer};
use super::{Vectorized, Vectorizer};
use crate::build::Builder;
use crate::spmd::shape::{Shape, Stride};
use crate::{Access, Arith, InstData, Op, Scalar, Space, Value, Values};

impl Vectorizer<'_, '_> {
    pub(super) fn transfer(&self, inst: &InstData) -> Transfer {
        Transfer::of(&self.flow.function, inst, self.module.target)
    }

    /// Other threads may watch a volatile access, so no access may move past any of its pieces.
    pub(super) fn in_order<T>(&mut self, access: Access, build: impl FnOnce(&mut Self) -> T) -> T {
        let fence = |this: &mut Self| {
            if access.volatile && access.space == Space::Global {
                this.builder.inst(Op::CompilerFence, &[], &[]);
            }
        };
        fence(self);
        let built = build(self);
        fence(self);
        built
    }

    /// Gives the parts of each result.
    pub(super) fn load(&mut self, inst: &InstData, access: Access) -> Vec<Values> {
        self.remark_on_access(inst);
        let (address, transfer) = (self.vectorized(inst.operands[0]), self.transfer(inst));
        if access.space == Space::Private {
            return vec![
                (0..self.gang.registers())
                    .map(|register| self.load_private(transfer, &address, register))
                    .collect(),
            ];
        }
        let shape = address.shape.scrambled();
        let count = self.gang.parts(shape);
        let load_part = |part| match address.shape.along {
            Stride::SAME => self.load_row(transfer, access, &address, part),
            _ => {
                let shared = if access.space == Space::Local && self.stays_in_margin(address.shape) {
                    Some(self.builder.int_like(self.mask[0], 1))
                } else {
                    (count == 1).then(|| self.builder.combine(Arith::Or, &self.mask))
                };
                self.load_register(inst, &address, part, shared.unwrap_or(self.mask[part as usize]))
            }
        };
        let loaded: Vec<Values> = (0..count).map(load_part).collect();
        let results = inst.results.iter().enumerate().map(|(component, &result)| {
            let value = Vectorized { shape, parts: loaded.iter().map(|part| part[component]).collect() };
            value.parts_as(self.builder, self.gang, self.uniformity.shape(result))
        });
        results.collect()
    }

    /// Whether the addresses of all lanes are so near an active lane's that local memory's margin holds them.
    fn stays_in_margin(&self, address: Shape) -> bool {
        let span = |stride: Stride, count: u32| stride.step()?.unsigned_abs().checked_mul(count.into());
        let spans = span(address.along, self.gang.width).zip(span(address.across, self.gang.rows));
        spans.is_some_and(|(along, across)| along.max(across) <= LOCAL_MARGIN as u64 / 2)
    }

    /// The active lanes of a row.
    fn row_mask(&mut self, row: u32) -> Value {
        let (per_register, width) = (self.gang.rows_per_register(), self.gang.width);
        self.builder.slice(self.mask[(row / per_register) as usize], row % per_register * width, width)
    }

    fn load_row(&mut self, transfer: Transfer, access: Access, address: &Vectorized, row: u32) -> Values {
        let mut place = address.row(self.builder, row);
        if !address.shape.is_uniform() {
            let mask = self.row_mask(row);
            let is_active = self.builder.any(mask);
            place = self.builder.select(is_active, place, self.context.scratch);
        }
        transfer.load_once(self.builder, place, access.volatile)
    }

    fn load_register(&mut self, inst: &InstData, address: &Vectorized, register: u32, mask: Value) -> Values {
        let (transfer, sink) = (self.transfer(inst), self.context.scratch);
        let Stride::Step(stride) = address.shape.along else {
            if let Some(table) = self.table(inst, transfer) {
                return self.load_from_table(inst, &table, transfer, register, mask);
            }
            let addresses = address.register(self.builder, self.gang, register);
            return self.patterns(inst, transfer).load(self.builder, addresses, mask);
        };
        let starts: Values = self.gang.rows_of(register).map(|row| address.row(self.builder, row)).collect();
        transfer.load_rows(self.builder, &starts, stride, mask, sink)
    }

    pub(super) fn store(&mut self, inst: &InstData, access: Access) {
        self.remark_on_access(inst);
        let (address, values) = (self.vectorized(inst.operands[0]), self.all_vectorized(&inst.operands[1..]));
        let (transfer, sink, gang) = (self.transfer(inst), self.context.scratch, self.gang);
        if access.space == Space::Private {
            return (0..gang.registers())
                .for_each(|register| self.store_private(transfer, &address, &values[0], register));
        }
        if address.shape.along == Stride::SAME {
            return self.store_once_per_row(transfer, access, &address, &values);
        }
        for (register, mask) in (0..).zip(self.mask.clone()) {
            let components: Values =
                values.iter().map(|value| value.register(self.builder, gang, register)).collect();
            let Stride::Step(stride) = address.shape.along else {
                let addresses = address.register(self.builder, gang, register);
                self.patterns(inst, transfer).store(self.builder, addresses, mask, &components);
                continue;
            };
            let starts: Values = gang.rows_of(register).map(|row| address.row(self.builder, row)).collect();
            transfer.store_rows(self.builder, &starts, stride, mask, sink, &components);
        }
    }

    /// All lanes of a row store to one place, so one active lane does it for them.
    fn store_once_per_row(
        &mut self,
        transfer: Transfer,
        access: Access,
        address: &Vectorized,
        values: &[Vectorized],
    ) {
        let gang = self.gang;
        let is_alike = values.iter().chain([address]).all(|value| value.shape == Shape::UNIFORM);
        for row in 0..if is_alike { 1 } else { gang.rows } {
            let mask = if is_alike { self.builder.int(Scalar::I1, 1) } else { self.row_mask(row) };
            let is_active = self.builder.any(mask);
            Builder::when(self.builder, is_active, |b| {
                let (place, lane) = (address.row(b, row), b.first_lane(mask));
                let lane = b.offset(lane, (row % gang.rows_per_register() * gang.width).into());
                for (component, value) in (0..).zip(values) {
                    let place = b.offset(place, i64::from(component * transfer.scalar.bytes()));
                    let value = value.lane(b, gang, row / gang.rows_per_register(), lane);
                    b.inst(Op::Store(Access { align: 1, ..access }), &[place, value], &[]);
                }
            });
        }
    }

    /// Where the lanes of a register keep the place at some offset of their frames.
    fn private_places(&mut self, scalar: Scalar, offset: &Vectorized, register: u32) -> Places {
        let (b, gang, frames) = (&mut *self.builder, self.gang, self.start.frames[register as usize]);
        if offset.shape.is_uniform() || (offset.shape.along == Stride::SAME && gang.width == gang.lanes) {
            let offset = offset.row(b, register);
            let start = b.binary_by(Arith::Mul, offset, gang.lanes.into());
            return Places::Strided(super::index(b, frames, start), scalar.bytes().into());
        }
        let offsets = offset.register(b, gang, register);
        let starts = b.binary_by(Arith::Shl, offsets, gang.lanes.ilog2().into());
        let zero = b.int(Scalar::I32, 0);
        let within = b.ramp(zero, scalar.bytes().into(), gang.lanes);
        let (frames, offsets) = (b.splat(frames, gang.lanes), b.add(starts, within));
        Places::Scattered(b.pure(Op::Index, &[frames, offsets], Scalar::Ptr.by(gang.lanes)))
    }

    /// At a uniform offset, what is inside one lane's frame is inside every lane's, so no mask is needed.
    fn load_private(&mut self, transfer: Transfer, offset: &Vectorized, register: u32) -> Value {
        match self.private_places(transfer.scalar, offset, register) {
            Places::Strided(address, _) if offset.shape.is_uniform() => {
                self.builder.load(address, transfer.scalar.by(self.gang.lanes))
            }
            places => {
                transfer.load(self.builder, places, self.mask[register as usize], self.context.scratch)[0]
            }
        }
    }

    fn store_private(&mut self, transfer: Transfer, offset: &Vectorized, value: &Vectorized, register: u32) {
        let (mask, mut vector) =
            (self.mask[register as usize], value.register(self.builder, self.gang, register));
        match self.private_places(transfer.scalar, offset, register) {
            Places::Strided(address, _) if offset.shape.is_uniform() => {
                if !self.others_are_idle {
                    let old = self.builder.load(address, self.builder.type_of(vector));
                    vector = self.builder.select(mask, vector, old);
                }
                self.builder.store(address, vector);
            }
            places => transfer.store(self.builder, places, mask, self.context.scratch, &[vector]),
        }
    }
}
