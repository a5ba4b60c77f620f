//! Partial control-flow linearization, after Moll and Hack (PLDI 2018).
//!
//! A gang has one program counter, so it must run both arms of a divergent branch. Full if-conversion would do that for
//! every branch. This algorithm keeps the uniform ones, by one rule: the gang never jumps past a block at which some of
//! its lanes may be *waiting*. The paper calls those blocks deferred.
//!
//! Blocks are visited in the preorder of [`Canonical::tree`], which is topological and keeps the blocks of each loop
//! and of each subtree together. The set of waiting blocks flows forward with the walk:
//!
//! 1. A block takes in the sets of all the jumps that lead to it.
//! 2. A divergent branch adds both its targets to the set. A jump adds its one, and each edge of a uniform branch adds
//!    its own to a copy.
//! 3. The gang goes to the earliest block of the set, whatever the edge named. The others go on waiting.
//! 4. Lanes that wait outside a loop when the gang goes round it have left early, and wait through all of the next trip.
//!    The header could not know that, so the walk is repeated until no loop gains such an exit.
//!
//! In `if (x) A else B; C` with a divergent `x`, the branch makes the set {A, B}, and the gang goes to A. That adds C, so
//! the gang goes on to B, and only then to C, where the lanes of both arms merge. With a uniform `x` the sets are {A} and
//! {B}, and each arm jumps to C.
//!
//! Each entry of a set also says which block last sent lanes there. That tells which blocks need a mask of their own,
//! and where lanes merge, which makes block parameters vary.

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
    fn wait(&mut self, target: Block, sender: u32) {
        match self.waiting.binary_search_by_key(&target, |&(block, _)| block) {
            Ok(index) => self.waiting[index].1 = sender.max(self.waiting[index].1),
            Err(index) => self.waiting.insert(index, (target, sender)),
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
        // Steps 1 and 4.
        let mut state = std::mem::take(&mut self.arrivals[block]);
        self.early_exits[block].iter().for_each(|&exit| state.wait(exit, since));

        // Lanes that were sent elsewhere before the parent ran were missing there too. Only later ones change the mask.
        let own_mask = state.waiting.iter().any(|&(_, sender)| sender >= since);
        let may_be_empty = own_mask && state.may_be_empty;
        let targets: Blocks = self.flow.function.successors(block).collect();
        // Testing the mask would cost more than a short block does. But a loop must not be entered without a lane, as
        // nothing would end it.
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

        // Skipping the block is one more way out of it, which sends no lane anywhere.
        if self.steps[block].is_guarded {
            self.go_on(block, state.clone(), &[], true);
        }
        // Step 2.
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
            // Whoever waits there already has come by another path, or in another trip.
            self.steps[target].merges |= state.waiting.iter().any(|&(block, _)| block == target);
            state.wait(target, tree.position(from));
        }
        // Step 3.
        let next = first(self.flow, state.waiting.iter().map(|&(block, _)| block));
        let others = state.waiting.into_iter().filter(|&(block, _)| block != next);
        if tree.position(next) > tree.position(from) {
            let arrival = &mut self.arrivals[next];
            // The gang surely has a lane there only if it has just sent all its lanes.
            arrival.may_be_empty |= may_be_empty || targets != [next];
            others.for_each(|(block, sender)| arrival.wait(block, sender));
            return;
        }
        // Step 4: `next` is a header. Lanes that were sent from inside its loop have left it.
        for (exit, sender) in others {
            if sender >= tree.position(next) && !self.early_exits[next].contains(&exit) {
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
