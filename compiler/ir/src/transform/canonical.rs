//! The form of control flow that the vectorizer needs:
//!
//! - The flow is reducible, and at most one block returns.
//! - A loop header has two predecessors, its preheader and its latch, and both only jump to it.
//! - A value leaves the loop that defines it only as the argument of an edge.
//!
//! [`super::simplify`] undoes this form.

use super::parameters::remove_trivial;
use super::reducible::make_reducible;
use super::repair::repair;
use crate::analysis::cfg::Cfg;
use crate::analysis::dominators::Dominators;
use crate::analysis::liveness::homes;
use crate::analysis::loops::Loops;
use crate::{Block, Edge, Function, Terminator, Value};

/// A function in canonical form, with its analyses.
pub struct Canonical {
    pub function: Function,
    pub cfg: Cfg,
    pub loops: Loops,
    /// The dominator tree, but with the blocks after a loop under its preheader. So the preorder is
    /// topological, and has the blocks of each loop together, the latch last.
    pub tree: Dominators,
    pub was_irreducible: bool,
}

impl Canonical {
    pub fn new(mut function: Function) -> Self {
        let blocks = function.blocks.len();
        make_reducible(&mut function);
        let was_irreducible = function.blocks.len() > blocks;
        merge_returns(&mut function);
        add_preheaders_and_latches(&mut function);

        let cfg = Cfg::new(&function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        close_loops(&mut function, &cfg, &loops);

        let mut parents = cranelift_entity::SecondaryMap::new();
        for &block in &cfg.order[1..] {
            let parent = dominators.parent(block).expect("only the entry has no parent");
            let outermost_left =
                loops.around(parent).take_while(|&header| !loops.contains(header, block)).last();
            parents[block] = outermost_left.map_or(Some(parent), |header| dominators.parent(header));
        }
        let tree = Dominators::from_parents(&cfg, parents);
        Self { function, cfg, loops, tree, was_irreducible }
    }

    /// Its instructions and terminators.
    pub fn size(&self) -> usize {
        self.cfg.order.iter().map(|&block| self.function.blocks[block].insts.len() + 1).sum()
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.loops.innermost(block) == Some(block)
    }
}

fn merge_returns(function: &mut Function) {
    let blocks = function.reverse_postorder();
    let exit = function.add_block();
    let results = function.returns.clone().into_iter().map(|ty| function.add_parameter(exit, ty)).collect();
    function.blocks[exit].terminator = Terminator::Return(results);
    for block in blocks {
        let terminator = &mut function.blocks[block].terminator;
        if let Terminator::Return(values) = terminator {
            *terminator = Terminator::Jump(Edge { target: exit, arguments: std::mem::take(values) });
        }
    }
}

fn add_preheaders_and_latches(function: &mut Function) {
    let cfg = Cfg::new(function);
    for &header in &cfg.order {
        let (from_outside, from_inside): (Vec<Block>, _) =
            cfg.predecessors(header).iter().partition(|&&from| cfg.position(from) < cfg.position(header));
        if !from_inside.is_empty() {
            funnel(function, &from_outside, header);
            funnel(function, &from_inside, header);
        }
    }
}

/// Leads the edges from some blocks to a target through one new block.
fn funnel(function: &mut Function, sources: &[Block], target: Block) {
    let block = function.add_block();
    let types = function.types_of(&function.blocks[target].parameters);
    let arguments = types.into_iter().map(|ty| function.add_parameter(block, ty)).collect();
    function.blocks[block].terminator = Terminator::Jump(Edge { target, arguments });
    for &source in sources {
        let edges = function.blocks[source].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.target == target).for_each(|edge| edge.target = block);
    }
}

fn close_loops(function: &mut Function, cfg: &Cfg, loops: &Loops) {
    let leaves = |home: Option<Block>, user: Block| home.is_some_and(|home| loops.is_left(home, user));
    let before = homes(function, cfg);
    repair(function, cfg, |value: Value, user| leaves(before[value], user));
    let after = homes(function, cfg);
    remove_trivial(function, cfg, |block, value| leaves(after[value], block));
}
