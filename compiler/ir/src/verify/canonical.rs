//! The checks on the form of control flow that the vectorizer needs.

use super::{Check, ensure};
use crate::Terminator;
use crate::analysis::liveness::homes;
use crate::transform::canonical::Canonical;

pub(super) fn check(Canonical { function, cfg, loops, .. }: &Canonical) -> Check {
    ensure!(function.reverse_postorder() == cfg.order, "its analyses are out of date");
    let ends = cfg.order.iter().filter(|&&block| function.successors(block).next().is_none());
    ensure!(ends.count() <= 1, "several blocks return");
    for &header in &loops.headers {
        let jumps = |&from: &_| matches!(function.blocks[from].terminator, Terminator::Jump(_));
        let predecessors = cfg.predecessors(header);
        ensure!(
            predecessors.len() == 2 && predecessors.iter().all(jumps),
            "a loop lacks its preheader or its latch"
        );
    }
    let homes = homes(function, cfg);
    for &block in &cfg.order {
        let has_left = |value| homes[value].is_some_and(|home| loops.is_left(home, block));
        ensure!(!function.uses_in(block).any(has_left), "a value leaves its loop by no edge");
    }
    Ok(())
}
