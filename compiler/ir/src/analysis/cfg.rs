//! The reachable blocks of a function, in order and with their predecessors.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Function};

pub struct Cfg {
    /// Reverse postorder.
    pub order: Vec<Block>,
    position: SecondaryMap<Block, Option<u32>>,
    predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let order = function.reverse_postorder();
        let mut position = SecondaryMap::new();
        let mut predecessors = SecondaryMap::<Block, SmallVec<[Block; 2]>>::new();
        for (index, &block) in (0..).zip(&order) {
            position[block] = Some(index);
            for successor in function.successors(block) {
                if predecessors[successor].last() != Some(&block) {
                    predecessors[successor].push(block);
                }
            }
        }
        Self { order, position, predecessors }
    }

    /// Each predecessor once, in order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// The place of a reachable block in [`Self::order`].
    pub fn position(&self, block: Block) -> u32 {
        self.position[block].expect("the block is reachable")
    }
}
