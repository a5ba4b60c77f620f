//! Partial linearization, after Moll and Hack (2018).
//!
//! A gang walks the blocks in the preorder of [`Canonical::tree`]. Where its lanes part, some *wait* at a
//! later block, and the gang never jumps past a block at which lanes may be waiting. Where nobody waits,
//! a uniform branch stays a branch. Lanes that leave a loop early wait at its exit.
//!
//! The same walk tells where lanes that took different paths meet, which makes block parameters vary.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::Block;
use crate::transform::canonical::Canonical;

pub type Blocks = SmallVec<[Block; 4]>;

/// How a gang runs one block.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The other blocks at which lanes may be waiting.
    pub waiting: Blocks,
    /// Lanes may come by several edges, or in several iterations, before the block runs.
    pub merges: bool,
    /// If not, exactly the lanes of its parent in the tree are here.
    pub own_mask: bool,
    /// Every lane that entered the function is here.
    pub is_whole: bool,
    /// No lane may be here, and then the block is skipped with all that it dominates.
    pub is_guarded: bool,
}

/// What the blocks so far say about the gang's state on coming to a block.
#[derive(Clone, Default)]
struct Arrival {
    /// Each block at which lanes may wait, with the position of the last block that sent some there. Sorted.
    waiting: SmallVec<[(Block, u32); 4]>,
    may_be_empty: bool,
}

impl Arrival {
    fn wait(&mut self, target: Block, origin: u32) {
        match self.waiting.binary_search_by_key(&target, |&(block, _)| block) {
            Ok(index) => self.waiting[index].1 = origin.max(self.waiting[index].1),
            Err(index) => self.waiting.insert(index, (target, origin)),
        }
    }
}

pub struct Scheduler<'a> {
    flow: &'a Canonical,
    pub steps: SecondaryMap<Block, Step>,
    arrivals: SecondaryMap<Block, Arrival>,
    /// For each loop, the blocks outside at which its lanes may wait while it goes on.
    early_exits: SecondaryMap<Block, Blocks>,
    /// A loop has turned out to have another early exit, so the walk must be made again.
    pub is_stale: bool,
}

impl<'a> Scheduler<'a> {
    pub fn new(flow: &'a Canonical) -> Self {
        let (steps, arrivals, early_exits) = Default::default();
        Self { flow, steps, arrivals, early_exits, is_stale: false }
    }

    /// Takes the next block of the walk. A block that `is_cheap` may run with no lane active.
    pub fn visit(&mut self, block: Block, is_divergent: bool, is_cheap: bool) {
        let tree = &self.flow.tree;
        let parent = tree.parent(block);
        let since = parent.map_or(0, |parent| tree.position(parent));
        let mut state = std::mem::take(&mut self.arrivals[block]);
        self.early_exits[block].iter().for_each(|&exit| state.wait(exit, since));

        let own_mask = state.waiting.iter().any(|&(_, origin)| origin >= since);
        let may_be_empty = own_mask && state.may_be_empty;
        let targets: Blocks = self.flow.function.successors(block).collect();
        let runs_empty = is_cheap
            && tree.subtree(block).len() == 1
            && matches!(targets[..], [next] if !self.flow.is_header(next));
        self.steps[block] = Step {
            waiting: state.waiting.iter().map(|&(target, _)| target).collect(),
            merges: self.steps[block].merges,
            own_mask,
            is_whole: !own_mask && parent.is_none_or(|parent| self.steps[parent].is_whole),
            is_guarded: may_be_empty && !runs_empty,
        };

        if self.steps[block].is_guarded {
            self.go_on(block, state.clone(), &[], true);
        }
        if is_divergent {
            self.go_on(block, state, &targets, true);
        } else {
            for target in targets {
                self.go_on(block, state.clone(), &[target], may_be_empty && runs_empty);
            }
        }
    }

    /// Sends lanes from a block to some targets, and the gang to the first block that has any.
    fn go_on(&mut self, from: Block, mut state: Arrival, targets: &[Block], may_be_empty: bool) {
        let tree = &self.flow.tree;
        for &target in targets {
            self.steps[target].merges |= state.waiting.iter().any(|&(block, _)| block == target);
            state.wait(target, tree.position(from));
        }
        let next = first(self.flow, state.waiting.iter().map(|&(block, _)| block));
        let others = state.waiting.into_iter().filter(|&(block, _)| block != next);
        if tree.position(next) > tree.position(from) {
            let arrival = &mut self.arrivals[next];
            arrival.may_be_empty |= may_be_empty || targets != [next];
            others.for_each(|(block, origin)| arrival.wait(block, origin));
            return;
        }
        for (exit, origin) in others {
            if origin >= tree.position(next) && !self.early_exits[next].contains(&exit) {
                self.early_exits[next].push(exit);
                self.is_stale = true;
            }
        }
    }
}

/// The block that a gang goes to, of those at which lanes may wait.
pub fn first(flow: &Canonical, waiting: impl Iterator<Item = Block>) -> Block {
    waiting.min_by_key(|&block| flow.tree.position(block)).expect("lanes are somewhere")
}
