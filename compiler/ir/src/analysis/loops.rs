//! The natural loops of a function. A loop is named by its header.

use cranelift_entity::SecondaryMap;

use super::cfg::Cfg;
use super::dominators::Dominators;
use crate::Block;

pub struct Loops {
    /// Outer loops first.
    pub headers: Vec<Block>,
    innermost: SecondaryMap<Block, Option<Block>>,
    outer: SecondaryMap<Block, Option<Block>>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut loops =
            Self { headers: Vec::new(), innermost: SecondaryMap::new(), outer: SecondaryMap::new() };
        for &header in cfg.order.iter().rev() {
            let mut stack = cfg.predecessors(header).to_vec();
            stack.retain(|&latch| dominators.dominates(header, latch));
            if stack.is_empty() {
                continue;
            }
            loops.headers.push(header);
            loops.innermost[header] = Some(header);
            while let Some(block) = stack.pop() {
                match loops.around(block).last() {
                    Some(outermost) if outermost == header => {}
                    Some(inner) => {
                        loops.outer[inner] = Some(header);
                        stack.extend(cfg.predecessors(inner));
                    }
                    None => {
                        loops.innermost[block] = Some(header);
                        stack.extend(cfg.predecessors(block));
                    }
                }
            }
        }
        loops.headers.reverse();
        loops
    }

    pub fn innermost(&self, block: Block) -> Option<Block> {
        self.innermost[block]
    }

    /// The loops that hold a block, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost[block], |&header| self.outer[header])
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.around(block).any(|around| around == header)
    }

    /// Whether some loop holds `from` but not `to`.
    pub fn is_left(&self, from: Block, to: Block) -> bool {
        self.innermost[from].is_some_and(|header| !self.contains(header, to))
    }
}
