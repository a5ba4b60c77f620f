//! Keeps the work-items of a sub-group in step, and does what they do together.

use super::machine::{Item, Position};
use crate::analysis::dominators::Dominators;
use crate::eval::evaluate;
use crate::transform::canonical::Canonical;
use crate::{InstData, LaneOp, Module, Op};

pub(super) struct Lockstep {
    /// With its entry in canonical form.
    pub module: Module,
    pub size: u64,
    /// Those that have parted meet again at the first block that they all reach in this order.
    tree: Dominators,
}

impl Lockstep {
    /// Nothing if no sub-group works together.
    pub fn of(module: &Module) -> Option<Self> {
        let size = module.entry().sub_group_size()?.into();
        let (Canonical { function, tree, .. }, mut module) =
            (Canonical::new(module.entry().clone()), module.clone());
        module.functions[Module::ENTRY] = function;
        Some(Self { module, size, tree })
    }

    /// Takes the work-items that have come least far. If they stand at an operation of theirs, they do it.
    /// If some `may_come` to it yet, those at an operation are passed over.
    pub fn take_hindmost(&self, items: &mut Vec<Item>, may_come: bool) -> Vec<Item> {
        let positions = items.iter().map(|item| item.position);
        let is_meeting = |position| self.operation_at(position).is_some_and(|(op, ..)| op != LaneOp::Step);
        let positions = positions.filter(|&position| !may_come || !is_meeting(position));
        let Some((block, done)) = positions.min_by_key(|&(block, done)| (self.tree.position(block), done))
        else {
            return Vec::new();
        };
        let mut active: Vec<_> = items.extract_if(.., |item| item.position == (block, done)).collect();
        active.sort_by_key(|item| item.linear_id);
        if let Some((op, size, inst)) = self.operation_at((block, done)) {
            for members in active.chunk_by_mut(|a, b| a.linear_id / size == b.linear_id / size) {
                let results = self.results(op, size as usize, inst, members);
                members
                    .iter_mut()
                    .for_each(|item| item.pass(&inst.results, results[(item.linear_id % size) as usize]));
            }
        }
        active
    }

    fn operation_at(&self, (block, done): Position) -> Option<(LaneOp, u64, &InstData)> {
        match self.module.entry().insts_in(block).nth(done)? {
            inst @ &InstData { op: Op::SubGroup(op, size), .. } => Some((op, size.into(), inst)),
            _ => None,
        }
    }

    /// For each lane.
    fn results(&self, op: LaneOp, size: usize, inst: &InstData, active: &[Item]) -> Vec<u64> {
        let first = |operand: usize| active[0].get(inst.operands[operand]);
        let column = |operand: usize, inactive: u64| {
            let mut lanes = vec![inactive; size];
            active
                .iter()
                .for_each(|item| lanes[item.linear_id as usize % size] = item.get(inst.operands[operand]));
            lanes
        };
        let combine = |arith, a, b| {
            let ty = self.module.entry().type_of(inst.results[0]).scalar;
            evaluate(Op::Arith(arith), ty, ty, &[a, b]).expect("arithmetic has a result")
        };
        let distances = (0..size.ilog2()).map(|level| 1 << level);
        match op {
            LaneOp::Barrier | LaneOp::Step => vec![0; size],
            LaneOp::Ballot => vec![column(0, 0).into_iter().rfold(0, |bits, bit| bits << 1 | bit); size],
            LaneOp::Shuffle => {
                let values = column(0, 0);
                column(1, 0).into_iter().map(|lane| values[lane as usize % size]).collect()
            }
            LaneOp::Reduce(arith) => distances.filter(|&distance| (distance as u64) < first(2)).fold(
                column(0, first(1)),
                |totals, distance| {
                    (0..size)
                        .map(|lane| combine(arith, totals[lane & !distance], totals[lane | distance]))
                        .collect()
                },
            ),
            LaneOp::Scan(arith) => {
                let before = |lanes: &[u64], lane: usize, distance| {
                    lane.checked_sub(distance).map_or(first(1), |earlier| lanes[earlier])
                };
                let terms = column(0, first(1));
                distances.fold(
                    (0..size).map(|lane| before(&terms, lane, 1)).collect(),
                    |totals: Vec<_>, distance| {
                        (0..size)
                            .map(|lane| combine(arith, totals[lane], before(&totals, lane, distance)))
                            .collect()
                    },
                )
            }
        }
    }
}
