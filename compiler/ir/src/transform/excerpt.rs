//! Copies what one block of a function reaches into another function, in a time that the rest does not affect.

use rustc_hash::FxHashMap;

use crate::build::{Builder, Slot};
use crate::{Block, Edge, Function, Terminator, Value, Values};

pub struct Excerpt<'a> {
    old: &'a Function,
    pub builder: Builder,
    /// The values that come in from outside, which a loop may define again.
    given: FxHashMap<Value, Slot>,
    copies: FxHashMap<Value, Value>,
}

impl<'a> Excerpt<'a> {
    /// `given` has the new name of each old value that is live at the start.
    pub fn new(old: &'a Function, mut builder: Builder, given: Vec<(Value, Value)>) -> Self {
        let given = given.into_iter().map(|(old, new)| (old, builder.slot_holding(new))).collect();
        Self { old, builder, given, copies: FxHashMap::default() }
    }

    /// Jumps to a copy of `start`. Gives the blocks that return, old and new, and leaves those unfinished.
    pub fn copy_from(&mut self, start: Block, arguments: Values) -> Vec<(Block, Block)> {
        let (old, order) = (self.old, self.old.reverse_postorder_from(start));
        let blocks: FxHashMap<_, _> =
            order.iter().map(|&block| (block, self.builder.function.add_block())).collect();
        self.builder.terminate(Terminator::Jump(Edge { target: blocks[&start], arguments }));
        let mut ends = Vec::new();
        for block in order {
            self.builder.block = blocks[&block];
            for &parameter in &old.blocks[block].parameters {
                let copy = self.builder.function.add_parameter(blocks[&block], old.type_of(parameter));
                self.define(parameter, copy);
            }
            for inst in old.insts_in(block) {
                let operands: Values = inst.operands.iter().map(|&operand| self.value(operand)).collect();
                self.builder.function.location = inst.location;
                let results = self.builder.inst(inst.op, &operands, &old.types_of(&inst.results));
                inst.results.iter().zip(results).for_each(|(&result, copy)| self.define(result, copy));
            }
            let mut terminator = old.blocks[block].terminator.clone();
            if let Terminator::Return(_) = terminator {
                ends.push((block, blocks[&block]));
                continue;
            }
            terminator.map_uses(|value| self.value(value));
            terminator.edges_mut().iter_mut().for_each(|edge| edge.target = blocks[&edge.target]);
            self.builder.terminate(terminator);
        }
        ends
    }

    /// What stands for an old value in the builder's block.
    pub fn value(&mut self, old: Value) -> Value {
        match (self.given.get(&old), self.copies.get(&old)) {
            (Some(&slot), _) => self.builder.get(slot),
            (_, Some(&copy)) => copy,
            _ => self.builder.function.copy_literal(self.old, old),
        }
    }

    fn define(&mut self, old: Value, copy: Value) {
        match self.given.get(&old) {
            Some(&slot) => self.builder.set(slot, copy),
            None => _ = self.copies.insert(old, copy),
        }
    }
}
