//! The cycles that a load or a store takes, with what it does to the cache.

use super::Pricing;
use crate::spmd::shape::{Shape, Stride};
use crate::spmd::vectorize::tables::Table;
use crate::spmd::vectorize::transfer::Transfer;
use crate::{InstData, Space};

/// The cycles for testing whether addresses have a pattern, and how often one that is hoped for is missing.
const PATTERN_TEST: f32 = 2.0;
const PATTERN_MISSES: f32 = 0.2;
/// The cycles for finding a table and the positions in it.
const TABLE_SETUP: f32 = 2.0;
/// The cycles for starting on memory that the previous iteration did not lead up to. Outside loops, the next gang
/// goes on with it.
const NEW_STREAM: f32 = 4.0;
const SHARED_STREAM: f32 = 0.5;
/// The cycles for storing to a line that other lanes or rows have pushed out since it was last used.
const EVICTION: f32 = 24.0;

impl Pricing<'_> {
    pub fn access(&self, inst: &InstData, space: Space, in_loop: bool) -> f32 {
        let (function, target) = (&self.estimator.flow.function, self.estimator.target);
        let (gang, transfer) = (self.gang, Transfer::of(function, inst, target));
        let Shape { along, across } = self.uniformity.shape(inst.operands[0]);
        let is_shared = across == Stride::SAME && !transfer.is_store && space != Space::Private;
        let rows = if is_shared { 1 } else { gang.rows } as f32;
        let each_row = match along {
            Stride::SAME if space == Space::Private => 1.0 / gang.rows_per_register() as f32,
            Stride::SAME => target.prices.broadcast * transfer.count as f32,
            Stride::Varying
                if let Some(table) = Table::of(function, &self.uniformity, inst, transfer, gang.lanes) =>
            {
                (TABLE_SETUP + target.prices.table_register * table.registers as f32)
                    / gang.rows_per_register() as f32
            }
            Stride::Varying if let Some(stride) = self.hints.shape(inst.operands[0]).along.step() => {
                let hoped = if stride == 0 { 1.0 } else { transfer.cycles(Some(stride), gang.width) };
                let gather = transfer.cycles(None, gang.width);
                gather.min(PATTERN_TEST + (1.0 - PATTERN_MISSES) * hoped + PATTERN_MISSES * gather)
            }
            _ => transfer.cycles(along.step(), gang.width),
        };
        let is_one_stream =
            along.step().is_some_and(|stride| across == Stride::Step(stride.wrapping_mul(gang.width.into())));
        // Scalar code meets new lines just as often, and a gather's lanes have no stream to follow.
        let streams = match along {
            Stride::SAME | Stride::Varying => 0.0,
            _ if space != Space::Global => 0.0,
            _ if is_one_stream || gang.rows == 1 => f32::from(u8::from(in_loop)),
            _ => rows,
        };
        let shares_a_set = |stride: Stride, count: u32| {
            let is_aligned =
                stride.step().is_some_and(|step| step != 0 && step % i64::from(target.cache_span) == 0);
            transfer.is_store && space == Space::Global && is_aligned && count >= target.cache_ways
        };
        // Lanes that take a good part of a line at once seldom come back to it.
        let lanes_come_back = in_loop && transfer.count * transfer.scalar.bytes() < 16;
        // Rows come back with the next gang. Beside a loop, whose trips are only a guess, that counts for little.
        let rows_come_back = self.estimator.flow.loops.headers.is_empty();
        let evictions = match () {
            _ if lanes_come_back && shares_a_set(along, gang.width) => EVICTION * gang.width as f32,
            _ if rows_come_back && shares_a_set(across, gang.rows) => EVICTION,
            _ => 0.0,
        };
        rows * (each_row + evictions) + streams * if in_loop { NEW_STREAM } else { SHARED_STREAM }
    }
}
