//! Finds the gangs that a kernel could run in, and what each would cost.

use ferrocl_abi::facts::{Bias, Effort, Facts};

use super::burden;
use super::choice::choose;
use super::cost::{Estimate, Estimator};
use super::gang::{AXES, GROUPS, Gang};
use super::kernel::CutKernel;
use super::plan::{Candidate, Plan, Priced};
use super::regions::{Region, Regions};
use super::uniformity::Speculation;
use crate::target::Target;
use crate::transform::canonical::Canonical;
use crate::{Op, Query, Scalar, Space};

/// The most instructions in a region, times the registers of its wide gang. LLVM's time grows faster than that.
const WIDE_BUDGET: usize = 8000;
const MAX_REGISTERS: u32 = 16;

/// The most instructions for which quick code compares axes.
const QUICK_BUDGET: usize = 1000;
/// Quick code does not know how long another axis is, so that must promise this share of the time.
const FAR_BETTER: f32 = 0.5;

/// With so many instructions for each load, a kernel is taken to be long chains of arithmetic.
const CHAIN_LENGTH: usize = 12;

/// What to expect of a dimension whose size is not known.
const USUAL_RANGE: u64 = 1 << 10;

/// The places along a dimension at which an assumption fails: usually one end or both.
const BOUNDARIES: f32 = 1.5;

/// A gang shape to use whatever it costs. Counts are powers of two; `width` is at most `lanes`, which is
/// at most 16. Axis 3 runs across work-groups, where the kernel allows that.
#[derive(Clone, Copy, Debug)]
pub struct GangChoice {
    pub lanes: u32,
    pub width: u32,
    /// Of the wide gang, or 0 for none.
    pub registers: u32,
    pub lane_axis: usize,
    pub row_axis: usize,
}

/// The room that gangs have to fill.
pub struct Planner {
    effort: Effort,
    bias: Bias,
    target: Target,
    /// The size of a group or tile, as far as it is known or likely.
    extent: [u64; AXES],
    /// The same for the whole launch.
    range: [u64; AXES],
    /// The local size in dimension 0, if gangs may span groups.
    group_width: Option<u32>,
    /// Half the lanes may be better, as each value then takes one register.
    has_doubles: bool,
    must_be_scalar: bool,
    /// The size and the width of the sub-group that each register must be.
    sub_group: Option<(u32, u32)>,
}

impl Planner {
    pub fn new(kernel: &CutKernel, facts: &Facts, target: Target) -> Self {
        let (regions, layout, callees) =
            (&kernel.regions, kernel.sub_groups, &Vec::from_iter(kernel.callees.values()));
        let flows = || regions.regions.iter().map(|region| &region.flow).chain(callees.iter().copied());
        let has = |wanted: &dyn Fn(Op) -> bool| {
            flows().any(|flow| {
                flow.cfg
                    .order
                    .iter()
                    .flat_map(|&block| flow.function.insts_in(block))
                    .any(|inst| wanted(inst.op))
            })
        };
        let groups_cooperate = regions.is_cut() || has(&|op| op.space() == Some(Space::Local));
        let has_groups = groups_cooperate
            || layout.is_flat
            || layout.sub_group.is_some()
            || has(&|op| matches!(op, Op::Query(Query::LocalId | Query::GroupId, _)));
        let usual = |dim: usize| match has_groups {
            true => [64, 1, 1][dim],
            false if dim == 0 || has(&|op| op == Op::Query(Query::GlobalId, dim as u8)) => USUAL_RANGE,
            false => 1,
        };
        let whole = facts.global_size.map(|size| size.map(|size| size.min(USUAL_RANGE) as u32));
        let known = facts.local_size.or(facts.tile.or(whole).filter(|_| !has_groups));
        let [x, y, z] = known.map_or_else(|| [0, 1, 2].map(usual), |size| size.map(u64::from));
        let [x, y, z] = if layout.is_flat { [x * y * z, 1, 1] } else { [x, y, z] };
        let group_width =
            facts.local_size.filter(|_| !groups_cooperate && !layout.is_flat).map(|size| size[0]);
        let run = group_width.zip(facts.tile).map_or(1, |(width, tile)| (tile[0] / width).max(1));
        let [columns, rows, slices] = facts.global_size.unwrap_or([USUAL_RANGE; 3]);
        let mut planner = Self {
            effort: facts.effort,
            bias: facts.bias,
            target,
            extent: [x, y, z, run.into()],
            range: [columns, rows, slices, columns.div_ceil(x)],
            group_width,
            has_doubles: flows().any(computes_doubles),
            must_be_scalar: false,
            sub_group: layout.sub_group,
        };
        planner.must_be_scalar = layout.sub_group.is_none()
            && (kernel.cannot_give_way
                || burden::is_excessive(regions, callees, planner.first_gang(), facts.effort));
        planner
    }

    /// The narrow gang that suits most kernels.
    pub fn first_gang(&self) -> Gang {
        self.narrow_gangs().next().expect("scalar code is a candidate")
    }

    pub fn plan(&self, kernel: &CutKernel, choice: Option<GangChoice>) -> Plan {
        let regions = &kernel.regions;
        let same = |(narrow, wide)| Plan {
            narrow,
            wide: vec![wide; regions.regions.len()],
            keeps_order: false,
            challengers: vec![],
            candidates: vec![],
        };
        if let Some(choice) = choice.filter(|_| !self.must_be_scalar) {
            return same(self.chosen(choice));
        }
        if self.effort == Effort::Quick || self.must_be_scalar {
            return same((self.quick_gang(kernel), None));
        }
        // What follows parking is rare, or mostly waits.
        let (usual, parked) = regions.regions.split_at(regions.first_parked);
        let estimators: Vec<_> =
            usual.iter().map(|region| Estimator::new(kernel, &region.flow, self.target)).collect();
        let candidate = |narrow| {
            let priced = estimators.iter().map(|estimator| self.wide_gangs(estimator, narrow));
            Candidate { narrow, regions: priced.chain(parked.iter().map(|_| vec![(None, 0.0)])).collect() }
        };
        choose(self.narrow_gangs().map(candidate).collect(), has_long_chains(regions), self.bias)
    }

    /// The first gang, unless lanes along another axis are far better, as where dimension 0 counts rows.
    fn quick_gang(&self, kernel: &CutKernel) -> Gang {
        let first = self.first_gang();
        let mut others = self.narrow_gangs().skip(1).filter(|gang| gang.width == first.lanes).peekable();
        match &kernel.regions.regions[..] {
            [Region { flow, .. }] if flow.size() <= QUICK_BUDGET && others.peek().is_some() => {
                let estimator = Estimator::new(kernel, flow, self.target);
                let time = |gang| estimator.estimate(gang, Speculation::None).time;
                let priced = others.map(|gang| (gang, time(gang))).chain([(first, FAR_BETTER * time(first))]);
                priced.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(first, |(gang, _)| gang)
            }
            _ => first,
        }
    }

    fn chosen(
        &self,
        GangChoice { lanes, width, registers, lane_axis, row_axis }: GangChoice,
    ) -> (Gang, Option<Gang>) {
        let axes = if self.group_width.is_some() { AXES } else { GROUPS };
        let ((lanes, width), lane_axis, row_axis) = match self.sub_group {
            Some((size, width)) => ((size, width), 0, if width < size { 1 } else { row_axis % axes }),
            None => ((lanes, width), lane_axis % axes, row_axis % axes),
        };
        let row_axis = if width < lanes && row_axis == lane_axis { (lane_axis + 1) % axes } else { row_axis };
        let narrow = self.gang(width, lanes / width, lane_axis, row_axis);
        match width {
            1 => (Gang::SCALAR, None),
            _ => (narrow, (registers > 0).then_some(Gang { rows: narrow.rows * registers, ..narrow })),
        }
    }

    fn gang(&self, width: u32, rows: u32, lane_axis: usize, row_axis: usize) -> Gang {
        Gang {
            lanes: width * rows,
            width,
            rows,
            lane_axis,
            row_axis,
            group_width: self.group_width.unwrap_or(1),
        }
    }

    /// A register along each axis. If that axis is short, the next long one fills the register with rows.
    fn narrow_gangs(&self) -> impl Iterator<Item = Gang> {
        let axes = || (0..AXES).filter(|&axis| self.extent[axis] > 1 && !self.must_be_scalar);
        let fit = |axis: usize, most: u32| self.extent[axis].min(most.into()).next_power_of_two() as u32;
        let along = move |(lane_axis, lanes)| {
            let width = fit(lane_axis, lanes);
            match axes().find(|&axis| axis != lane_axis) {
                Some(row_axis) => self.gang(width, fit(row_axis, lanes / width), lane_axis, row_axis),
                None => self.gang(width, 1, lane_axis, lane_axis),
            }
        };
        let counts = [4, 8]
            .map(|bytes| self.target.register_bytes / bytes)
            .into_iter()
            .take(1 + usize::from(self.has_doubles));
        let free = counts
            .flat_map(move |lanes| axes().map(move |axis| (axis, lanes)))
            .map(along)
            .chain([Gang::SCALAR]);
        let demanded =
            self.sub_group.map(|(size, width)| self.gang(width, size / width, 0, usize::from(width < size)));
        demanded.into_iter().chain(free.filter(move |_| demanded.is_none()))
    }

    /// A region with no wide gang, and then with each that fits, the smallest first.
    fn wide_gangs(&self, estimator: &Estimator, narrow: Gang) -> Vec<Priced> {
        let Self { extent, range, .. } = *self;
        let padded = (0..AXES).map(|axis| {
            extent[axis].next_multiple_of(narrow.extent()[axis].into()) as f32 / extent[axis] as f32
        });
        let narrow_time = estimator.estimate(narrow, Speculation::None).time * padded.product::<f32>();
        let counts = (0..=MAX_REGISTERS.ilog2()).map(|power| 1 << power);
        let counts = counts.filter(|&registers| {
            narrow != Gang::SCALAR && estimator.flow.size() * registers as usize <= WIDE_BUDGET
        });
        let candidates = counts.flat_map(|registers| {
            let is_free = move |&axis: &usize| axis == narrow.row_axis || (narrow.rows == 1 && registers > 1);
            (0..AXES).filter(is_free).map(move |row_axis| Gang {
                rows: narrow.rows * registers,
                row_axis,
                ..narrow
            })
        });
        let fitting =
            candidates.filter(|gang| (0..AXES).all(|axis| u64::from(gang.extent()[axis]) <= extent[axis]));
        let priced = fitting.map(|gang| {
            let Estimate { time, has_boundaries } = estimator.estimate(gang, Speculation::Checkable);
            let covered = (0..AXES).map(|axis| {
                let length = u64::from(gang.extent()[axis]);
                let on_boundaries =
                    if has_boundaries[axis] { BOUNDARIES * length as f32 / range[axis] as f32 } else { 0.0 };
                (1.0 - (extent[axis] % length) as f32 / extent[axis] as f32 - on_boundaries).max(0.0)
            });
            let share: f32 = covered.product();
            (Some(gang), share * time + (1.0 - share) * narrow_time)
        });
        [(None, narrow_time)].into_iter().chain(priced).collect()
    }
}

fn has_long_chains(regions: &Regions) -> bool {
    let insts = regions.regions.iter().flat_map(|Region { flow, .. }| {
        flow.cfg.order.iter().flat_map(|&block| flow.function.insts_in(block))
    });
    let (loads, others): (Vec<_>, Vec<_>) = insts.partition(|inst| matches!(inst.op, Op::Load(_)));
    others.len() >= CHAIN_LENGTH * loads.len().max(8)
}

fn computes_doubles(flow: &Canonical) -> bool {
    let mut values = flow.cfg.order.iter().flat_map(|&block| flow.function.definitions_in(block));
    values.any(|value| flow.function.type_of(value).scalar == Scalar::F64)
}
