//! Gives each cycle one entry. A cycle with several gets a header that dispatches on a selector, which
//! copies no code, so the function grows only by a little.

use rustc_hash::FxHashSet;

use super::repair::repair;
use super::simplify::tidy;
use crate::analysis::cfg::Cfg;
use crate::analysis::dominators::Dominators;
use crate::analysis::liveness::homes;
use crate::{Block, Edge, Function, IntCondition, Op, Scalar, Terminator, Values};

pub fn make_reducible(function: &mut Function) {
    let mut changed = false;
    loop {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        if let Some(entries) = entries_of_a_tangle(function, &cfg, &dominators) {
            dispatch(function, &cfg, &entries);
            changed = true;
            continue;
        }
        if changed {
            let homes = homes(function, &cfg);
            repair(function, &cfg, |value, user| {
                homes[value].is_some_and(|home| !dominators.dominates(home, user))
            });
            tidy(function);
        }
        return;
    }
}

/// The entries of some strongly connected set of blocks that has more than one.
fn entries_of_a_tangle(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Option<Vec<Block>> {
    let member = cfg.order.iter().copied().find(|&block| {
        let retreats =
            |&from: &Block| cfg.position(from) > cfg.position(block) && !dominators.dominates(block, from);
        cfg.predecessors(block).iter().any(retreats)
    })?;
    let top = dominators.parent(member)?;
    let reach = |next: &dyn Fn(Block) -> Vec<Block>| {
        let (mut seen, mut stack) = (FxHashSet::default(), vec![member]);
        while let Some(block) = stack.pop() {
            if block != top && dominators.dominates(top, block) && seen.insert(block) {
                stack.extend(next(block));
            }
        }
        seen
    };
    let after = reach(&|block| function.successors(block).collect());
    let before = reach(&|block| cfg.predecessors(block).to_vec());
    let inside = |block: &Block| after.contains(block) && before.contains(block);
    Some(
        cfg.order
            .iter()
            .copied()
            .filter(|block| inside(block) && !cfg.predecessors(*block).iter().all(inside))
            .collect(),
    )
}

fn dispatch(function: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let header = function.add_block();
    let selector = function.add_parameter(header, Scalar::I32);
    let (mut onward, mut undefined) = (Vec::new(), Vec::new());
    for &target in entries {
        let types = function.types_of(&function.blocks[target].parameters);
        onward.push(Edge {
            target,
            arguments: types.iter().map(|&ty| function.add_parameter(header, ty)).collect(),
        });
        undefined.push(types.iter().map(|&ty| function.undefined(ty)).collect::<Values>());
    }
    let numbers: Values =
        (0..entries.len() as u64).map(|number| function.constant(Scalar::I32, number)).collect();
    for &block in &cfg.order {
        for edge in function.blocks[block].terminator.edges_mut() {
            if let Some(number) = entries.iter().position(|&entry| entry == edge.target) {
                let mut groups = undefined.clone();
                groups[number] = std::mem::take(&mut edge.arguments);
                *edge = Edge { target: header, arguments: groups.into_iter().flatten().collect() };
                edge.arguments.insert(0, numbers[number]);
            }
        }
        split_twin_edges(function, block);
    }
    let last = onward.pop().expect("a tangle has entries");
    let mut block = header;
    for (edge, number) in onward.into_iter().zip(numbers) {
        let chosen = function.append(
            block,
            Op::IntCompare(IntCondition::Eq),
            &[selector, number],
            &[Scalar::I1.into()],
        );
        let next = function.add_block();
        function.blocks[block].terminator = Terminator::Branch(chosen[0], [edge, Edge::to(next)]);
        block = next;
    }
    function.blocks[block].terminator = Terminator::Jump(last);
}

/// Later passes expect the two edges of a branch to have different targets.
fn split_twin_edges(function: &mut Function, block: Block) {
    if matches!(function.blocks[block].terminator.edges(), [a, b] if a.target == b.target) {
        let between = function.add_block();
        let edge =
            std::mem::replace(&mut function.blocks[block].terminator.edges_mut()[1], Edge::to(between));
        function.blocks[between].terminator = Terminator::Jump(edge);
    }
}
