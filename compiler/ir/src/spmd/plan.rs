//! Chooses the gangs of a kernel.

use ferrocl_protocol::code::Scratch;
use ferrocl_protocol::cpu::CpuLevel;
use ferrocl_protocol::facts::{Effort, Facts};
use rustc_hash::FxHashMap;

use super::cost::{Estimate, Estimator};
use super::gang::Gang;
use super::polling::has_polling_loop;
use super::regions::Regions;
use super::uniformity::Guesses;
use crate::transform::canonical::Canonical;
use crate::{FunctionId, Op, Query};

/// The most instructions in a region, times the registers of its wide gang. LLVM's time grows faster than that.
const WIDE_BUDGET: usize = 8000;

/// What to expect of a dimension whose size is not known.
const USUAL_RANGE: u64 = 1 << 10;

/// The places along a dimension at which an assumption fails: usually its two ends.
const SEAMS: f32 = 2.0;

const MAX_REGISTERS: u32 = 16;

/// A larger gang must promise this share of the time of a smaller one.
const WORTHWHILE: f32 = 0.96;

/// A gang shape to use whatever it costs. Counts are powers of two; `width` is at most `lanes`, which is at most 16.
#[derive(Clone, Copy, Debug)]
pub struct GangChoice {
    pub lanes: u32,
    pub width: u32,
    /// Of the wide gang, or 0 for none.
    pub registers: u32,
    pub lane_axis: usize,
    pub row_axis: usize,
}

pub struct Plan {
    /// One register. It fixes the layout of frames, so all regions share it.
    pub narrow: Gang,
    /// For each region.
    pub wide: Vec<Option<Gang>>,
}

impl Plan {
    pub fn new(
        regions: &Regions,
        callees: &FxHashMap<FunctionId, Canonical>,
        facts: &Facts,
        cpu: CpuLevel,
        choice: Option<GangChoice>,
    ) -> Self {
        let (first, extent) = (Self::first_gang(regions, facts, cpu), extent(regions, facts));
        let regions = &regions.regions;
        let same = |narrow, wide| Self { narrow, wide: vec![wide; regions.len()] };
        if regions.iter().map(|region| &region.flow).chain(callees.values()).any(has_polling_loop) {
            return same(Gang::SCALAR, None);
        }
        if let Some(GangChoice { lanes, width, registers, lane_axis, row_axis }) = choice {
            let row_axis =
                if width < lanes && row_axis == lane_axis { (lane_axis + 1) % 3 } else { row_axis };
            let narrow = Gang { lanes, width, rows: lanes / width, lane_axis, row_axis };
            return match width {
                1 => same(Gang::SCALAR, None),
                _ => {
                    same(narrow, (registers > 0).then_some(Gang { rows: narrow.rows * registers, ..narrow }))
                }
            };
        }
        if facts.effort == Effort::Quick {
            return same(first, None);
        }
        let estimators: Vec<_> = regions.iter().map(|region| Estimator::new(&region.flow, cpu)).collect();
        let range = facts.global_size.unwrap_or([USUAL_RANGE; 3]);
        let priced = narrow_gangs(extent, cpu).map(|narrow| {
            let (wide, times): (Vec<_>, Vec<_>) =
                estimators.iter().map(|estimator| best_wide_gang(estimator, narrow, extent, range)).unzip();
            (Self { narrow, wide }, times.into_iter().sum())
        });
        cheapest(priced).expect("scalar code is a candidate").0
    }

    /// The narrow gang that suits most kernels.
    pub fn first_gang(regions: &Regions, facts: &Facts, cpu: CpuLevel) -> Gang {
        narrow_gangs(extent(regions, facts), cpu).next().expect("scalar code is a candidate")
    }

    pub fn scratch(&self, regions: &Regions, layout_bytes: u64, frame_bytes: u64) -> Scratch {
        if regions.has_barriers() {
            return Scratch {
                fixed_bytes: layout_bytes,
                item_bytes: frame_bytes,
                padding: self.narrow.extent().map(u64::from),
            };
        }
        let largest = self.wide[0].unwrap_or(self.narrow);
        let frames = frame_bytes * u64::from(largest.width * largest.rows);
        Scratch { fixed_bytes: layout_bytes + frames, item_bytes: 0, padding: [1; 3] }
    }
}

/// The size of the groups or tiles that gangs have to fill, as far as it is known or likely.
fn extent(regions: &Regions, facts: &Facts) -> [u64; 3] {
    let (has_barriers, regions) = (regions.has_barriers(), &regions.regions);
    let asks = |wanted: &dyn Fn(Op) -> bool| {
        regions.iter().any(|region| region.flow.function.insts.values().any(|inst| wanted(inst.op)))
    };
    let has_groups = has_barriers || asks(&|op| matches!(op, Op::Query(Query::LocalId | Query::GroupId, _)));
    let usual = |dim: usize| match has_groups {
        true => [64, 1, 1][dim],
        false if dim == 0 || asks(&|op| op == Op::Query(Query::GlobalId, dim as u8)) => USUAL_RANGE,
        false => 1,
    };
    match (facts.local_size, facts.global_size) {
        (Some(local_size), _) => local_size.map(u64::from),
        (None, Some(global_size)) if !has_groups => global_size,
        _ => [0, 1, 2].map(usual),
    }
}

fn narrow_gangs(extent: [u64; 3], cpu: CpuLevel) -> impl Iterator<Item = Gang> {
    let axes = (0..3).filter(move |&axis| extent[axis] > 1);
    axes.map(move |axis| narrow_gang(cpu.register_bytes() / 4, axis, extent)).chain([Gang::SCALAR])
}

/// A register along one axis. If that axis is short, the next long one fills the register with rows.
fn narrow_gang(lanes: u32, lane_axis: usize, extent: [u64; 3]) -> Gang {
    let fit = |axis: usize, most: u32| extent[axis].min(most.into()).next_power_of_two() as u32;
    let width = fit(lane_axis, lanes);
    let row_axis = (0..3).find(|&axis| axis != lane_axis && extent[axis] > 1).unwrap_or(lane_axis);
    let rows = if row_axis == lane_axis { 1 } else { fit(row_axis, lanes / width) };
    Gang { lanes: width * rows, width, rows, lane_axis, row_axis }
}

/// The wide gang, if any, that runs a region fastest, and the time for each work-item.
fn best_wide_gang(
    estimator: &Estimator,
    narrow: Gang,
    extent: [u64; 3],
    range: [u64; 3],
) -> (Option<Gang>, f32) {
    let padded = (0..3)
        .map(|dim| extent[dim].next_multiple_of(narrow.extent()[dim].into()) as f32 / extent[dim] as f32);
    let narrow_time = estimator.estimate(narrow, Guesses::None).time * padded.product::<f32>();
    let counts = (0..=MAX_REGISTERS.ilog2()).map(|power| 1 << power).filter(|_| narrow != Gang::SCALAR);
    let counts = counts.filter(|&registers| estimator.size() * registers as usize <= WIDE_BUDGET);
    let row_axes = (0..3).filter(|&axis| axis == narrow.row_axis || narrow.rows == 1);
    let candidates = counts.flat_map(|registers| {
        row_axes.clone().map(move |row_axis| Gang { rows: narrow.rows * registers, row_axis, ..narrow })
    });
    let priced = candidates.filter_map(|gang| {
        if (0..3).any(|dim| u64::from(gang.extent()[dim]) > extent[dim]) {
            return None;
        }
        let Estimate { time, has_seams } = estimator.estimate(gang, Guesses::Checkable);
        let covered = (0..3).map(|dim| {
            let length = u64::from(gang.extent()[dim]);
            let on_seams = if has_seams[dim] { SEAMS * length as f32 / range[dim] as f32 } else { 0.0 };
            (1.0 - (extent[dim] % length) as f32 / extent[dim] as f32 - on_seams).max(0.0)
        });
        let share: f32 = covered.product();
        Some((Some(gang), share * time + (1.0 - share) * narrow_time))
    });
    cheapest([(None, narrow_time)].into_iter().chain(priced)).expect("the narrow gang is a candidate")
}

/// Earlier candidates are simpler, and stay unless a later one is clearly faster.
fn cheapest<T>(candidates: impl Iterator<Item = (T, f32)>) -> Option<(T, f32)> {
    candidates.reduce(|best, next| if next.1 < WORTHWHILE * best.1 { next } else { best })
}
