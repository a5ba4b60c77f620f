//! Mutable slots, turned into block parameters.
//!
//! Each block that a slot's value flows into gets a parameter. Most turn out to be trivial, and
//! [`crate::transform::parameters`] removes those.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::analysis::cfg::Cfg;
use crate::{Block, Function, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(u32);
entity_impl!(Slot);

#[derive(Default)]
pub struct Ssa {
    types: PrimaryMap<Slot, Type>,
    latest: FxHashMap<(Block, Slot), Value>,
    /// The parameters made so far, in order, whose edges have no arguments yet.
    incoming: Vec<(Block, Slot)>,
}

impl Ssa {
    pub fn slot(&mut self, ty: Type) -> Slot {
        self.types.push(ty)
    }

    pub fn type_of(&self, slot: Slot) -> Type {
        self.types[slot]
    }

    pub fn set(&mut self, block: Block, slot: Slot, value: Value) {
        self.latest.insert((block, slot), value);
    }

    /// What the block last put into the slot, or else what came into the block.
    pub fn get(&mut self, function: &mut Function, block: Block, slot: Slot) -> Value {
        *self.latest.entry((block, slot)).or_insert_with(|| {
            if block == Function::ENTRY {
                return function.undefined(self.types[slot]);
            }
            self.incoming.push((block, slot));
            function.add_parameter(block, self.types[slot])
        })
    }

    pub fn finish(mut self, function: &mut Function) {
        if self.incoming.is_empty() {
            return;
        }
        let cfg = Cfg::new(function);
        let mut done = 0;
        while let Some(&(block, slot)) = self.incoming.get(done) {
            done += 1;
            for &predecessor in cfg.predecessors(block) {
                let value = self.get(function, predecessor, slot);
                let edges = function.blocks[predecessor].terminator.edges_mut().iter_mut();
                edges.filter(|edge| edge.target == block).for_each(|edge| edge.arguments.push(value));
            }
        }
    }
}
