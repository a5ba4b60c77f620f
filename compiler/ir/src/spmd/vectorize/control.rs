//! Follows the schedule: masks, the blending of block parameters, and the branches that remain.

use cranelift_entity::SecondaryMap;

use super::{Vectorized, Vectorizer};
use crate::build::Slot;
use crate::spmd::schedule::{self, Blocks};
use crate::{Arith, Block, Edge, Function, Scalar, Terminator, Value, Values};

/// The lanes that wait for a block: slots for their mask, and for the parts of each parameter. The slots become phis.
#[derive(Clone, Default)]
struct Pending {
    start: Option<Block>,
    mask: Vec<Slot>,
    parameters: Vec<Vec<Slot>>,
}

type AllPending = SecondaryMap<Block, Pending>;

impl Vectorizer<'_, '_> {
    /// Builds the function at the builder's place, and gives what it returns.
    pub fn run(mut self) -> Vec<Vectorized> {
        let flow = self.flow;
        let mut pending = AllPending::new();
        flow.tree.preorder[1..].iter().for_each(|&block| pending[block] = self.slots_for(block));
        let mut masks = SecondaryMap::<Block, Values>::new();
        let mut exit = None;
        for &block in &flow.tree.preorder {
            if let Some(parent) = flow.tree.parent(block) {
                self.enter(block, &masks[parent], &pending);
            }
            masks[block] = self.mask.clone();
            self.others_are_idle = self.start.ids.is_some() && self.uniformity.steps[block].is_whole;
            flow.function.insts_in(block).for_each(|inst| self.inst(inst));
            match &flow.function.blocks[block].terminator {
                Terminator::Jump(edge) => self.jump(block, edge, &pending),
                Terminator::Branch(condition, edges) => self.branch(block, *condition, edges, &pending),
                Terminator::Return(values) => exit = Some((self.builder.block, self.all_vectorized(values))),
            }
        }
        let (end, returned) = exit.unwrap_or_else(|| self.endless());
        self.builder.block = end;
        returned
    }

    /// What follows a function that never returns.
    fn endless(&mut self) -> (Block, Vec<Vectorized>) {
        let function: &mut Function = &mut self.builder.function;
        let returned = self
            .flow
            .function
            .returns
            .iter()
            .map(|&ty| Vectorized::uniform(function.undefined(ty)))
            .collect();
        (function.add_block(), returned)
    }

    fn slots_for(&mut self, block: Block) -> Pending {
        let (function, gang, builder) = (&self.flow.function, self.gang, &mut *self.builder);
        let masks = if self.uniformity.steps[block].own_mask { gang.registers() } else { 0 };
        let mask = (0..masks).map(|_| builder.slot(Scalar::I1.by(gang.lanes))).collect();
        let slots = |&parameter: &Value| {
            let shape = self.uniformity.shape(parameter);
            let ty = function.type_of(parameter).scalar.by(if shape.is_vector() { gang.lanes } else { 1 });
            (0..gang.parts(shape)).map(|_| builder.slot(ty)).collect()
        };
        let parameters = function.blocks[block].parameters.iter().map(slots).collect();
        Pending { start: Some(builder.function.add_block()), mask, parameters }
    }

    fn enter(&mut self, block: Block, parent_mask: &Values, pending: &AllPending) {
        let (own, step) = (&pending[block], &self.uniformity.steps[block]);
        self.builder.block = own.start.expect("every block has slots");
        self.mask = if step.own_mask { self.read(&own.mask) } else { parent_mask.clone() };
        if step.is_guarded {
            let active = self.builder.combine(Arith::Or, &self.mask);
            let any = self.builder.any(active);
            let [run, skip] = self.builder.fork(any);
            self.builder.block = skip;
            self.go_on(&step.waiting, pending);
            self.builder.block = run;
        }
        for (&parameter, slots) in self.flow.function.blocks[block].parameters.iter().zip(&own.parameters) {
            self.values[parameter] = Some(self.read(slots));
        }
    }

    fn read(&mut self, slots: &[Slot]) -> Values {
        slots.iter().map(|&slot| self.builder.get(slot)).collect()
    }

    fn jump(&mut self, from: Block, edge: &Edge, pending: &AllPending) {
        let mut waiting = self.uniformity.steps[from].waiting.clone();
        self.send(edge, &self.mask.clone(), &mut waiting, pending);
        self.go_on(&waiting, pending);
    }

    fn branch(&mut self, from: Block, condition: Value, edges: &[Edge; 2], pending: &AllPending) {
        let value = self.vectorized(condition);
        if value.shape.is_uniform() {
            for (start, edge) in self.builder.fork(value.parts[0]).into_iter().zip(edges) {
                self.builder.block = start;
                self.jump(from, edge, pending);
            }
            return;
        }
        self.remark_on_branch(from, condition);
        let mut masks = [Values::new(), Values::new()];
        for (register, &active) in (0..).zip(&self.mask) {
            let holds = value.register(self.builder, self.gang, register);
            let fails = self.builder.not(holds);
            masks[0].push(self.builder.binary(Arith::And, active, holds));
            masks[1].push(self.builder.binary(Arith::And, active, fails));
        }
        let mut waiting = self.uniformity.steps[from].waiting.clone();
        edges.iter().zip(&masks).for_each(|(edge, mask)| self.send(edge, mask, &mut waiting, pending));
        self.go_on(&waiting, pending);
    }

    /// Lets lanes wait at an edge's target, beside those that may be there already.
    fn send(&mut self, edge: &Edge, mask: &[Value], waiting: &mut Blocks, pending: &AllPending) {
        let (own, joins) = (&pending[edge.target], waiting.contains(&edge.target));
        let parameters = &self.flow.function.blocks[edge.target].parameters;
        for ((&parameter, &argument), slots) in parameters.iter().zip(&edge.arguments).zip(&own.parameters) {
            let parts =
                self.vectorized(argument).parts_as(self.builder, self.gang, self.uniformity.shape(parameter));
            for (index, (&slot, mut part)) in slots.iter().zip(parts).enumerate() {
                if joins {
                    let earlier = self.builder.get(slot);
                    // The block's other lanes may be written too: they bring their own values if they come.
                    part = self.builder.select(self.mask[index], part, earlier);
                }
                self.builder.set(slot, part);
            }
        }
        for (&slot, &lanes) in own.mask.iter().zip(mask) {
            let earlier = if joins { self.builder.get(slot) } else { lanes };
            let all = self.builder.binary(Arith::Or, earlier, lanes);
            self.builder.set(slot, all);
        }
        if !joins {
            waiting.push(edge.target);
        }
    }

    /// Jumps to the first block at which lanes may wait. Other paths to it may have filled the slots
    /// of more blocks than this one did, so those are emptied.
    fn go_on(&mut self, waiting: &[Block], pending: &AllPending) {
        let next = schedule::first(self.flow, waiting.iter().copied());
        let nobody = self.builder.int(Scalar::I1.by(self.gang.lanes), 0);
        for &block in self.uniformity.steps[next].waiting.iter().filter(|block| !waiting.contains(block)) {
            pending[block].mask.iter().for_each(|&slot| self.builder.set(slot, nobody));
            pending[block].parameters.iter().flatten().for_each(|&slot| self.builder.forget(slot));
        }
        self.builder.jump(pending[next].start.expect("every block has slots"));
    }
}
