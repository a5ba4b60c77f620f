//! Estimates the cycles that a gang spends on a region.
//!
//! Each loop has two limits: the instructions that it issues, and the chain of latencies that a core cannot
//! overlap. It is as slow as the worse, and slower where they are alike. More rows share uniform work and
//! fill the gaps in a chain, until they run out of registers.

use cranelift_entity::SecondaryMap;
use ferrocl_os::arch::CpuLevel;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gang::{AXES, Gang};
use super::peel::is_remainder;
use super::shape::{Shape, Stride};
use super::uniformity::{Guesses, Subject, Uniformity};
use super::vectorize::tables::Table;
use super::vectorize::transfer::Transfer;
use crate::analysis::liveness::{homes, live_in};
use crate::transform::canonical::Canonical;
use crate::{Arith, Block, Edge, Function, InstData, LaneOp, Op, Space, Terminator, Value};

const TRIPS: f32 = 16.0;
const SCALAR: f32 = 0.25;
const VECTOR: f32 = 0.3;
/// Keeping one register in memory for a while.
const SPILL: f32 = 0.6;
/// A value that lives while fewer registers are written is never the one to be spilled.
const SHORT_LIFE: usize = 12;
const BRANCH: f32 = 1.0;
/// Scalar code pays this where work-items go their own ways: once for a loop, now and then for a branch.
const MISPREDICTION: f32 = 15.0;
/// The masks of one branch that stay in registers.
const MASKS: f32 = 4.0;
/// Testing whether addresses have a pattern.
const PATTERN_TEST: f32 = 2.0;
/// Stepping to the next gang.
const GANG: f32 = 6.0;
/// One lane's atomic in local memory.
const LOCAL_ATOMIC: f32 = 2.4;
/// The lanes that take a turn at an atomic behind a divergent branch.
const ACTIVE_SHARE: f32 = 0.25;
/// A locked instruction or a call.
const HEAVY: f32 = 40.0;
/// Starting on memory that the previous iteration did not lead up to.
const NEW_STREAM: f32 = 4.0;
/// Lines that are a multiple of this apart compete for one set of the nearest cache, which holds so many.
const CACHE_SPAN: i64 = 4096;
const CACHE_WAYS: u32 = 8;
/// Storing to a line that other lanes have pushed out since the previous iteration.
const EVICTION: f32 = 24.0;
/// The instructions that a core looks ahead by, as cycles of issue.
const WINDOW: f32 = 60.0;
/// The share of a chain that the next iteration's does not overlap, until the code outgrows the window.
const UNHIDDEN: f32 = 0.6;

pub struct Estimator<'a> {
    pub flow: &'a Canonical,
    cpu: CpuLevel,
    live_in: SecondaryMap<Block, Vec<Value>>,
    homes: SecondaryMap<Value, Option<Block>>,
    across_group: Uniformity,
}

pub struct Estimate {
    /// Cycles for each work-item.
    pub time: f32,
    /// Whether an assumption fails at some places along each dimension.
    pub has_seams: [bool; AXES],
}

/// One iteration of a loop without its inner loops, or what is outside all loops.
#[derive(Default)]
struct Scope {
    issue: f32,
    chain: f32,
    recurrence: f32,
}

impl<'a> Estimator<'a> {
    pub fn new(flow: &'a Canonical, cpu: CpuLevel) -> Self {
        Self {
            flow,
            cpu,
            live_in: live_in(&flow.function, &flow.cfg),
            homes: homes(&flow.function, &flow.cfg),
            across_group: Uniformity::new(flow, &Subject::group(None)),
        }
    }

    pub fn estimate(&self, gang: Gang, guesses: Guesses) -> Estimate {
        let flow = self.flow;
        let pricing = Pricing {
            estimator: self,
            gang,
            uniformity: Uniformity::new(flow, &Subject::gang(gang, guesses)),
            hints: Uniformity::new(flow, &Subject::gang(gang, Guesses::Any)),
        };
        let mut scopes = FxHashMap::<Option<Block>, Scope>::default();
        let mut ready = SecondaryMap::<Value, Ready>::new();
        let mut shares = SecondaryMap::<Block, f32>::with_default(1.0);
        for &block in &flow.tree.preorder {
            shares[block] =
                flow.tree.parent(block).map_or(1.0, |parent| shares[parent]) * pricing.likelihood(block);
            let (header, issue) = (flow.loops.innermost(block), pricing.issue_in(block));
            let scope = scopes.entry(header).or_default();
            scope.issue += issue * shares[block] / header.map_or(1.0, |header| shares[header]);
            pricing.add_latencies(block, scope, &mut ready);
        }
        let time = |(header, scope): (Option<Block>, Scope)| {
            let exposed =
                scope.chain * (scope.issue / WINDOW).min(UNHIDDEN.max(1.0 - WINDOW / scope.issue.max(1.0)));
            let once = scope.issue.hypot(scope.recurrence.max(exposed))
                * header.map_or(1.0, |header| shares[header]);
            header
                .into_iter()
                .flat_map(|header| flow.loops.around(header))
                .fold(once, |time, header| time * pricing.trips(header))
        };
        let mut has_seams = [false; AXES];
        for &(value, proven) in &pricing.uniformity.assumptions {
            let assumed = pricing.uniformity.shape(value);
            has_seams[gang.lane_axis] |= assumed.along != proven.along;
            has_seams[gang.row_axis] |= assumed.across != proven.across && assumed.across != Stride::Varying;
        }
        let checks = 4.0 * SCALAR * pricing.uniformity.assumptions.len() as f32;
        let cycles = GANG + checks + scopes.into_iter().map(time).sum::<f32>();
        debug_assert!(cycles.is_finite());
        Estimate { time: cycles / (gang.width * gang.rows) as f32, has_seams }
    }
}

/// When a value is ready, from the start of its loop's iteration.
#[derive(Clone, Copy, Default)]
struct Ready {
    scope: Option<Block>,
    after: f32,
    /// The same, counting only paths from a vector that the loop carries.
    carried: Option<f32>,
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
        if is_remainder(self.estimator.flow, header) {
            return 0.25;
        }
        let doublings =
            if self.hints.steps[header].own_mask { (self.gang.width * self.gang.rows).ilog2() } else { 0 };
        TRIPS * (1.0 + 0.17 * doublings as f32)
    }

    /// The vector registers that hold a value.
    fn registers(&self, value: Value) -> f32 {
        let (shape, scalar) =
            (self.uniformity.shape(value), self.estimator.flow.function.type_of(value).scalar);
        let each = (scalar.bytes() * self.gang.lanes).div_ceil(self.estimator.cpu.register_bytes());
        if shape.is_vector() { (self.gang.parts(shape) * each) as f32 } else { 0.0 }
    }

    /// How often a block runs for each time that its parent does. A gang that parts takes both ways.
    fn likelihood(&self, block: Block) -> f32 {
        let flow = self.estimator.flow;
        let &[from] = flow.cfg.predecessors(block) else { return 1.0 };
        let Terminator::Branch(condition, edges) = &flow.function.blocks[from].terminator else { return 1.0 };
        let is_way_out = |edge: &Edge| {
            flow.loops.is_left(from, edge.target) || flow.function.successors(edge.target).next().is_none()
        };
        if is_rare(&flow.function, block) {
            0.05
        } else if self.uniformity.shape(*condition).is_uniform() && !edges.iter().any(is_way_out) {
            0.6
        } else {
            1.0
        }
    }

    fn issue_in(&self, block: Block) -> f32 {
        let flow = self.estimator.flow;
        let function = &flow.function;
        let terminator = &function.blocks[block].terminator;
        let merging = terminator.edges().iter().filter(|edge| self.uniformity.steps[edge.target].merges);
        let blends: f32 = merging
            .flat_map(|edge| &function.blocks[edge.target].parameters)
            .map(|&value| self.registers(value))
            .sum();
        let branch = match *terminator {
            Terminator::Branch(condition, _)
                if self.gang == Gang::SCALAR
                    && !self.estimator.across_group.shape(condition).is_uniform() =>
            {
                let is_exit = terminator.edges().iter().any(|edge| flow.loops.is_left(block, edge.target));
                BRANCH + if is_exit { MISPREDICTION / TRIPS } else { MISPREDICTION / 5.0 }
            }
            Terminator::Branch(condition, _) => BRANCH + VECTOR * self.registers(condition),
            _ => 0.0,
        };
        let accesses = function.insts_in(block).filter(|inst| !inst.op.is_pure()).count();
        let masks = if self.uniformity.steps[block].is_whole { 0.0 } else { self.gang.registers() as f32 };
        let reloads = SPILL / 2.0 * (masks - MASKS).max(0.0) * (2 + accesses) as f32;
        let insts: f32 = function.insts_in(block).map(|inst| self.issue(inst, block)).sum();
        insts + VECTOR * blends / 2.0 + branch + reloads + self.spills(block)
    }

    fn add_latencies(&self, block: Block, scope: &mut Scope, ready: &mut SecondaryMap<Value, Ready>) {
        let flow = self.estimator.flow;
        let (function, header) = (&flow.function, flow.loops.innermost(block));
        if header == Some(block) {
            let back_edges = function.edges_between(flow.cfg.predecessors(block)[1], block);
            for (&parameter, &next) in
                function.blocks[block].parameters.iter().zip(back_edges.flat_map(|edge| &edge.arguments))
            {
                // A counter runs ahead of the work that depends on it.
                let counts = function.producer(next).is_some_and(|inst| {
                    inst.op == Op::Arith(Arith::Add) && inst.operands.contains(&parameter)
                });
                ready[parameter] = Ready { scope: header, after: 0.0, carried: (!counts).then_some(0.0) };
            }
        }
        let latest = |ready: &SecondaryMap<Value, Ready>, values: &[Value], latency: f32| {
            let inputs = || values.iter().map(|&value| ready[value]).filter(|input| input.scope == header);
            let carried =
                inputs().filter_map(|input| input.carried).reduce(f32::max).map(|time| time + latency);
            Ready {
                scope: header,
                after: inputs().map(|input| input.after).fold(0.0, f32::max) + latency,
                carried,
            }
        };
        for inst in function.insts_in(block) {
            let done = latest(ready, &inst.operands, self.latency(inst));
            inst.results.iter().for_each(|&result| ready[result] = done);
            scope.chain = scope.chain.max(done.after);
        }
        let terminator = &function.blocks[block].terminator;
        for edge in terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
            {
                if Some(edge.target) == header {
                    scope.recurrence = scope.recurrence.max(ready[argument].carried.unwrap_or(0.0));
                } else if ready[argument].after >= ready[parameter].after {
                    ready[parameter] = ready[argument];
                }
            }
        }
    }

    /// What it costs that a block needs more vector registers than there are. Values from outside its loop
    /// that only pass through it are spilled for free.
    fn spills(&self, block: Block) -> f32 {
        let Estimator { flow, live_in, homes, cpu, .. } = self.estimator;
        let function = &flow.function;
        let touched: FxHashSet<Value> =
            function.uses_in(block).chain(function.definitions_in(block)).collect();
        let is_at_hand = |value: &Value| {
            touched.contains(value)
                || homes[*value].is_some_and(|home| flow.loops.innermost(home) == flow.loops.innermost(block))
        };
        let after = function.successors(block).flat_map(|next| live_in[next].iter().copied());
        let outgoing = after.filter(is_at_hand).chain(function.blocks[block].terminator.uses());
        // Each live value, with the distance of its last use from the end.
        let mut live: FxHashMap<Value, usize> = outgoing.map(|value| (value, 0)).collect();
        let mut now: f32 = live.keys().map(|&value| self.registers(value)).sum();
        let (mut most, mut long_lived) = (now, 0.0);
        for (distance, inst) in function.insts_in(block).rev().enumerate() {
            for (result, last_use) in inst.results.iter().filter_map(|result| live.remove_entry(result)) {
                now -= self.registers(result);
                long_lived +=
                    if (distance - last_use) * self.gang.registers() as usize > SHORT_LIFE || last_use == 0 {
                        self.registers(result)
                    } else {
                        0.0
                    };
            }
            for &operand in &inst.operands {
                live.entry(operand).or_insert_with(|| {
                    now += self.registers(operand);
                    distance
                });
            }
            most = most.max(now);
        }
        let available = if *cpu == CpuLevel::V4 { 28.0 } else { 13.0 };
        SPILL
            * (long_lived
                + live
                    .keys()
                    .filter(|value| touched.contains(value))
                    .map(|&value| self.registers(value))
                    .sum::<f32>())
            * (1.0 - available / most.max(available))
    }

    fn issue(&self, inst: &InstData, block: Block) -> f32 {
        let in_loop = self.estimator.flow.loops.innermost(block).is_some();
        let active = if self.estimator.across_group.steps[block].is_whole { 1.0 } else { ACTIVE_SHARE };
        let lanes = active * (self.gang.width * self.gang.rows) as f32;
        match inst.op {
            Op::Load(access) | Op::Store(access) => self.access(inst, access.space, in_loop),
            Op::Atomic(_, space) | Op::CompareSwap(space) => {
                let is_combined = self.uniformity.shape(inst.operands[0]).is_uniform();
                let turns = if is_combined { lanes.min(1.0) } else { lanes };
                turns * if space == Space::Local { LOCAL_ATOMIC } else { HEAVY }
            }
            Op::SubGroup(op, size) => 2.0 * VECTOR * lane_steps(op, size) * self.gang.registers() as f32,
            Op::Call(_) | Op::Printf | Op::Fence => HEAVY * self.gang.registers() as f32,
            op => {
                let shape = self.uniformity.shape(inst.results[0]);
                let divides = matches!(op, Op::Arith(Arith::SDiv | Arith::UDiv | Arith::SRem | Arith::URem));
                let function = &self.estimator.flow.function;
                let slowness = match op {
                    _ if divides && function.is_literal(inst.operands[1]) => 6.0,
                    // No vector unit divides 64-bit integers.
                    _ if divides && function.type_of(inst.results[0]).scalar.bits() == 64 => {
                        if shape.is_vector() { 250.0 } else { 32.0 }
                    }
                    _ if op.is_slow() => 14.0,
                    Op::Arith(Arith::And | Arith::Or | Arith::Xor) => 0.4,
                    Op::Arith(Arith::FMul | Arith::Fma) => 1.5,
                    _ => 1.0,
                };
                slowness
                    * if shape.is_vector() {
                        VECTOR * self.registers(inst.results[0])
                    } else {
                        SCALAR * self.gang.parts(shape) as f32
                    }
            }
        }
    }

    fn access(&self, inst: &InstData, space: Space, in_loop: bool) -> f32 {
        let function = &self.estimator.flow.function;
        let (gang, transfer) = (self.gang, Transfer::of(function, inst, self.estimator.cpu));
        let Shape { along, across } = self.uniformity.shape(inst.operands[0]);
        let is_shared = across == Stride::SAME && !transfer.is_store && space != Space::Private;
        let rows = if is_shared { 1 } else { gang.rows } as f32;
        let each_row = match along {
            Stride::SAME if space == Space::Private => 1.0 / gang.rows_per_register() as f32,
            Stride::SAME => 0.5 * transfer.count as f32,
            Stride::Varying
                if let Some(table) = Table::of(function, &self.uniformity, inst, transfer, gang.lanes) =>
            {
                (2.0 + 0.6 * table.registers as f32) / gang.rows_per_register() as f32
            }
            Stride::Varying if let Some(stride) = self.hints.shape(inst.operands[0]).along.step() => {
                let hoped = if stride == 0 { 1.0 } else { transfer.cycles(Some(stride), gang.width) };
                let gather = transfer.cycles(None, gang.width);
                gather.min(PATTERN_TEST + 0.8 * hoped + 0.2 * gather)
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
        // Lanes that take a good part of a line at once seldom come back to it.
        let comes_back = in_loop && space == Space::Global && transfer.count * transfer.scalar.bytes() < 16;
        let shares_a_set = along.step().is_some_and(|stride| stride != 0 && stride % CACHE_SPAN == 0);
        let is_crowded = transfer.is_store && comes_back && shares_a_set && gang.width >= CACHE_WAYS;
        let evictions = if is_crowded { EVICTION * gang.width as f32 } else { 0.0 };
        rows * (each_row + evictions) + streams * if in_loop { NEW_STREAM } else { NEW_STREAM / 8.0 }
    }

    fn latency(&self, inst: &InstData) -> f32 {
        match inst.op {
            op if op.is_slow() => 14.0,
            Op::Load(_) if self.hints.shape(inst.operands[0]).is_vector() => 35.0,
            Op::Load(_) => 7.0,
            Op::SubGroup(op, size) => 6.0 * lane_steps(op, size),
            Op::Arith(arith) if arith.is_float() => 4.5,
            Op::Arith(Arith::Mul | Arith::SMulHi | Arith::UMulHi) | Op::FloatCompare(_) => 3.0,
            _ => 2.5,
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

/// The built-ins leave their rare inputs to a call.
fn is_rare(function: &Function, block: Block) -> bool {
    function.insts_in(block).any(|inst| matches!(inst.op, Op::Call(_) | Op::Printf))
}
