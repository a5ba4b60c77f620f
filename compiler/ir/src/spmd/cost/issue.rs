//! The cycles that a core needs to issue a block's instructions.

use super::{Pricing, TRIPS, lane_steps};
use crate::spmd::gang::Gang;
use crate::{Arith, Block, InstData, Op, Space, Terminator};

/// The share of a divergent branch's runs in which scalar code mispredicts it. A loop's exit is mispredicted once.
const SURPRISES: f32 = 0.2;
/// The lanes that take a turn at an atomic behind a divergent branch.
const ACTIVE_SHARE: f32 = 0.25;

impl Pricing<'_> {
    pub fn issue_in(&self, block: Block) -> f32 {
        let (flow, target) = (self.estimator.flow, &self.estimator.target);
        let (prices, vector) = (target.prices, target.prices.simple.vector);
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
                prices.branch + prices.misprediction * if is_exit { 1.0 / TRIPS } else { SURPRISES }
            }
            Terminator::Branch(condition, _) => prices.branch + vector * self.registers(condition),
            _ => 0.0,
        };
        let accesses = function.insts_in(block).filter(|inst| !inst.op.is_pure()).count();
        let masks = if self.uniformity.steps[block].is_whole { 0.0 } else { self.gang.registers() as f32 };
        let reloads =
            prices.spill / 2.0 * (masks - target.free_masks as f32).max(0.0) * (2 + accesses) as f32;
        let insts: f32 = function.insts_in(block).map(|inst| self.issue(inst, block)).sum();
        insts + vector * blends / 2.0 + branch + reloads + self.spills(block)
    }

    fn issue(&self, inst: &InstData, block: Block) -> f32 {
        let (prices, registers) = (self.estimator.target.prices, self.gang.registers() as f32);
        let in_loop = self.estimator.flow.loops.innermost(block).is_some();
        let active = if self.estimator.across_group.steps[block].is_whole { 1.0 } else { ACTIVE_SHARE };
        let lanes = active * (self.gang.width * self.gang.rows) as f32;
        match inst.op {
            Op::Load(access) | Op::Store(access) => self.access(inst, access.space, in_loop),
            Op::Atomic(_, space, _) | Op::CompareSwap(space, _) => {
                let is_combined = self.uniformity.shape(inst.operands[0]).is_uniform();
                let turns = if is_combined { lanes.min(1.0) } else { lanes };
                turns * if space == Space::Local { prices.local_atomic } else { prices.global_atomic }
            }
            Op::SubGroup(op, size) => 2.0 * prices.simple.vector * lane_steps(op, size) * registers,
            Op::Fence(_) => prices.global_atomic * registers,
            Op::Call(_) | Op::Printf => prices.call * registers,
            _ => self.arithmetic(inst),
        }
    }

    fn arithmetic(&self, inst: &InstData) -> f32 {
        let (function, prices) = (&self.estimator.flow.function, self.estimator.target.prices);
        let (result, shape) = (inst.results[0], self.uniformity.shape(inst.results[0]));
        let divides = matches!(inst.op, Op::Arith(Arith::SDiv | Arith::UDiv | Arith::SRem | Arith::URem));
        let price = match inst.op {
            _ if divides && function.is_literal(inst.operands[1]) => prices.divide_by_constant,
            _ if divides && function.type_of(result).scalar.bits() == 64 => prices.divide_longs,
            op if op.is_slow() => prices.divide,
            Op::Arith(Arith::And | Arith::Or | Arith::Xor) => prices.bitwise,
            Op::Arith(Arith::FMul | Arith::Fma) => prices.float_multiply,
            _ => prices.simple,
        };
        match shape.is_vector() {
            true => price.vector * self.registers(result),
            false => price.scalar * self.gang.parts(shape) as f32,
        }
    }
}
