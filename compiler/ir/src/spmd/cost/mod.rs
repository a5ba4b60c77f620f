//! Estimates the cycles that a gang spends on a region.
//!
//! Each loop has two limits: the instructions that it issues, and the chain of latencies that a core cannot
//! overlap. It is as slow as the worse, and slower where they are alike. More rows share uniform work and
//! fill the gaps in a chain, until they run out of registers.
//!
//! What operations cost is in the target's [`Prices`](crate::target::Prices). The constants here are guesses about
//! kernels, or about effects that no one operation shows.

mod access;
mod issue;
mod latency;
mod pressure;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::latency::Ready;
use super::gang::{AXES, Gang};
use super::kernel::CutKernel;
use super::shape::Stride;
use super::uniformity::{Scope, Speculation, Uniformity};
use crate::analysis::liveness::{homes, live_in};
use crate::target::Target;
use crate::transform::canonical::Canonical;
use crate::{Block, Edge, LaneOp, Op, Terminator, Value};

/// Of a loop, and of the remainder that peeling leaves.
const TRIPS: f32 = 16.0;
const REMAINDER_TRIPS: f32 = 0.25;
/// What each doubling of a gang adds to the trips of a divergent loop, as a share.
const STRAGGLING: f32 = 0.17;
/// How often a block runs that leads to a rare call, and one arm of a uniform branch.
const RARELY: f32 = 0.05;
const ONE_ARM: f32 = 0.6;
/// The cycles for stepping to the next gang.
const GANG: f32 = 6.0;
/// The scalar instructions that test one assumption.
const CHECK_LENGTH: f32 = 4.0;
/// The instructions that a core looks ahead by, as cycles of issue.
const WINDOW: f32 = 60.0;
/// The share of a chain that the next iteration's does not overlap, until the code outgrows the window.
const UNHIDDEN: f32 = 0.6;

pub struct Estimator<'a> {
    pub flow: &'a Canonical,
    kernel: &'a CutKernel,
    target: Target,
    live_in: SecondaryMap<Block, Vec<Value>>,
    homes: SecondaryMap<Value, Option<Block>>,
    across_group: Uniformity,
}

pub struct Estimate {
    /// Cycles for each work-item.
    pub time: f32,
    /// Whether an assumption fails at some places along each dimension.
    pub has_boundaries: [bool; AXES],
}

/// One iteration of a loop without its inner loops, or what is outside all loops.
#[derive(Default)]
struct LoopCost {
    issue: f32,
    chain: f32,
    recurrence: f32,
}

impl<'a> Estimator<'a> {
    pub fn new(kernel: &'a CutKernel, flow: &'a Canonical, target: Target) -> Self {
        Self {
            flow,
            kernel,
            target,
            live_in: live_in(&flow.function, &flow.cfg),
            homes: homes(&flow.function, &flow.cfg),
            across_group: Uniformity::new(flow, &Scope::group(None)),
        }
    }

    pub fn estimate(&self, gang: Gang, speculation: Speculation) -> Estimate {
        let flow = self.flow;
        let pricing = Pricing {
            estimator: self,
            gang,
            uniformity: Uniformity::new(flow, &Scope::gang(gang, speculation)),
            hints: Uniformity::new(flow, &Scope::gang(gang, Speculation::Any)),
        };
        let mut costs = FxHashMap::<Option<Block>, LoopCost>::default();
        let mut ready = SecondaryMap::<Value, Ready>::new();
        let mut shares = SecondaryMap::<Block, f32>::with_default(1.0);
        for &block in &flow.tree.preorder {
            shares[block] =
                flow.tree.parent(block).map_or(1.0, |parent| shares[parent]) * pricing.likelihood(block);
            let (header, issue) = (flow.loops.innermost(block), pricing.issue_in(block));
            let cost = costs.entry(header).or_default();
            cost.issue += issue * shares[block] / header.map_or(1.0, |header| shares[header]);
            pricing.add_latencies(block, cost, &mut ready);
        }
        let time = |(header, cost): (Option<Block>, LoopCost)| {
            let exposed =
                cost.chain * (cost.issue / WINDOW).min(UNHIDDEN.max(1.0 - WINDOW / cost.issue.max(1.0)));
            let once =
                cost.issue.hypot(cost.recurrence.max(exposed)) * header.map_or(1.0, |header| shares[header]);
            header
                .into_iter()
                .flat_map(|header| flow.loops.around(header))
                .fold(once, |time, header| time * pricing.trips(header))
        };
        let mut has_boundaries = [false; AXES];
        for &(value, proven) in &pricing.uniformity.assumptions {
            let assumed = pricing.uniformity.shape(value);
            has_boundaries[gang.lane_axis] |= assumed.along != proven.along;
            has_boundaries[gang.row_axis] |=
                assumed.across != proven.across && assumed.across != Stride::Varying;
        }
        let checks =
            CHECK_LENGTH * self.target.prices.simple.scalar * pricing.uniformity.assumptions.len() as f32;
        let cycles = GANG + checks + costs.into_iter().map(time).sum::<f32>();
        debug_assert!(cycles.is_finite());
        Estimate { time: cycles / (gang.width * gang.rows) as f32, has_boundaries }
    }
}

struct Pricing<'a> {
    estimator: &'a Estimator<'a>,
    gang: Gang,
    uniformity: Uniformity,
    hints: Uniformity,
}

impl Pricing<'_> {
    /// A divergent loop runs as long as its slowest lane.
    fn trips(&self, header: Block) -> f32 {
        if self.estimator.flow.function.blocks[header].is_remainder {
            return REMAINDER_TRIPS;
        }
        let doublings =
            if self.hints.steps[header].own_mask { (self.gang.width * self.gang.rows).ilog2() } else { 0 };
        TRIPS * (1.0 + STRAGGLING * doublings as f32)
    }

    /// The vector registers that hold a value.
    fn registers(&self, value: Value) -> f32 {
        let (shape, scalar) =
            (self.uniformity.shape(value), self.estimator.flow.function.type_of(value).scalar);
        let each = self.estimator.target.registers(scalar.by(self.gang.lanes));
        if shape.is_vector() { (self.gang.parts(shape) * each) as f32 } else { 0.0 }
    }

    /// The built-ins leave their rare inputs to a call. A program's own functions may well be hot.
    fn is_rare(&self, op: Op) -> bool {
        op == Op::Printf
            || matches!(op, Op::Call(callee) if self.estimator.kernel.module.source.is_built_in[callee])
    }

    /// How often a block runs for each time that its parent does. A gang that parts takes both ways.
    fn likelihood(&self, block: Block) -> f32 {
        let flow = self.estimator.flow;
        let &[from] = flow.cfg.predecessors(block) else { return 1.0 };
        let Terminator::Branch(condition, edges) = &flow.function.blocks[from].terminator else { return 1.0 };
        let is_way_out = |edge: &Edge| {
            flow.loops.is_left(from, edge.target) || flow.function.successors(edge.target).next().is_none()
        };
        if flow.function.insts_in(block).any(|inst| self.is_rare(inst.op)) {
            RARELY
        } else if self.uniformity.shape(*condition).is_uniform() && !edges.iter().any(is_way_out) {
            ONE_ARM
        } else {
            1.0
        }
    }
}

/// How many moves across lanes follow each other.
fn lane_steps(op: LaneOp, size: u8) -> f32 {
    match op {
        LaneOp::Barrier | LaneOp::Step => 0.0,
        LaneOp::Ballot | LaneOp::Shuffle => 1.0,
        LaneOp::Reduce(_) | LaneOp::Scan(_) => size.ilog2() as f32,
    }
}
