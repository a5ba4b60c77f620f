//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::cfg::Cfg;
use crate::{Block, Function};

pub struct Dominators {
    /// Each block followed by the blocks that it dominates, siblings in reverse postorder.
    pub preorder: Vec<Block>,
    parent: SecondaryMap<Block, Option<Block>>,
    subtree: SecondaryMap<Block, Option<Range<u32>>>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let mut parent = SecondaryMap::<Block, Option<Block>>::new();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order[1..] {
                let visited = |&block: &Block| block == Function::ENTRY || parent[block].is_some();
                let predecessors = cfg.predecessors(block).iter().copied().filter(visited);
                let common = predecessors.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if cfg.position(a) > cfg.position(b) { &mut a } else { &mut b };
                        *later = parent[*later].expect("only the entry has no parent");
                    }
                    a
                });
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }
        Self::from_parents(cfg, parent)
    }

    /// The tree with these parents, each of which comes before its children in `cfg`.
    pub fn from_parents(cfg: &Cfg, parent: SecondaryMap<Block, Option<Block>>) -> Self {
        let mut size = SecondaryMap::<Block, u32>::with_default(1);
        for &block in cfg.order.iter().rev() {
            if let Some(parent) = parent[block] {
                size[parent] += size[block];
            }
        }
        let mut preorder = cfg.order.clone();
        let mut next_free = SecondaryMap::<Block, u32>::new();
        let mut subtree = SecondaryMap::new();
        for &block in &cfg.order {
            let start = parent[block].map_or(0, |parent| {
                next_free[parent] += size[block];
                next_free[parent] - size[block]
            });
            next_free[block] = start + 1;
            subtree[block] = Some(start..start + size[block]);
            preorder[start as usize] = block;
        }
        Self { preorder, parent, subtree }
    }

    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// A block dominates itself. An unreachable block has no part in the relation.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        matches!((&self.subtree[a], &self.subtree[b]), (Some(a), Some(b)) if a.contains(&b.start))
    }

    /// The place of a reachable block in [`Self::preorder`].
    pub fn position(&self, block: Block) -> u32 {
        self.subtree[block].as_ref().expect("the block is reachable").start
    }

    /// A block and those that it dominates, in preorder.
    pub fn subtree(&self, block: Block) -> &[Block] {
        self.subtree[block]
            .as_ref()
            .map_or(&[], |range| &self.preorder[range.start as usize..range.end as usize])
    }
}
