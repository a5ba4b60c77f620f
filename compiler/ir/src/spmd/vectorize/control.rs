//! Follows the schedule: masks, the blending of block parameters, and the branches that remain.

use cranelift_entity::SecondaryMap;

use super::{Spread, Vectorizer};
use crate::build::Slot;
use crate::spmd::schedule::{self, Blocks};
use crate::{Arith, Block, Edge, Function, Scalar, Terminator, Value, Values};

/// Where lanes wait for a block: their mask, and the parts of each parameter.
#[derive(Clone, Default)]
struct Lobby {
    start: Option<Block>,
    mask: Vec<Slot>,
    parameters: Vec<Vec<Slot>>,
}

type Lobbies = SecondaryMap<Block, Lobby>;

impl Vectorizer<'_, '_> {
    /// Builds the function at the builder's place, and gives what it returns.
    pub fn run(mut self) -> Vec<Spread> {
        let flow = self.flow;
        let mut lobbies = Lobbies::new();
        flow.tree.preorder[1..].iter().for_each(|&block| lobbies[block] = self.lobby(block));
        let mut masks = SecondaryMap::<Block, Values>::new();
        let mut exit = None;
        for &block in &flow.tree.preorder {
            if let Some(parent) = flow.tree.parent(block) {
                self.enter(block, &masks[parent], &lobbies);
            }
            masks[block] = self.mask.clone();
            self.others_are_idle = self.start.ids.is_some() && self.uniformity.steps[block].is_whole;
            flow.function.insts_in(block).for_each(|inst| self.inst(inst));
            match &flow.function.blocks[block].terminator {
                Terminator::Jump(edge) => self.jump(block, edge, &lobbies),
                Terminator::Branch(condition, edges) => self.branch(block, *condition, edges, &lobbies),
                Terminator::Return(values) => exit = Some((self.builder.block, self.spreads(values))),
            }
        }
        let (end, returned) = exit.unwrap_or_else(|| self.endless());
        self.builder.block = end;
        returned
    }

    /// What follows a function that never returns.
    fn endless(&mut self) -> (Block, Vec<Spread>) {
        let function: &mut Function = &mut self.builder.function;
        let returned =
            self.flow.function.returns.iter().map(|&ty| Spread::uniform(function.undefined(ty))).collect();
        (function.add_block(), returned)
    }

    fn lobby(&mut self, block: Block) -> Lobby {
        let (function, gang, builder) = (&self.flow.function, self.gang, &mut *self.builder);
        let masks = if self.uniformity.steps[block].own_mask { gang.registers() } else { 0 };
        let mask = (0..masks).map(|_| builder.slot(Scalar::I1.by(gang.lanes))).collect();
        let slots = |&parameter: &Value| {
            let shape = self.uniformity.shape(parameter);
            let ty = function.type_of(parameter).scalar.by(if shape.is_vector() { gang.lanes } else { 1 });
            (0..gang.parts(shape)).map(|_| builder.slot(ty)).collect()
        };
        let parameters = function.blocks[block].parameters.iter().map(slots).collect();
        Lobby { start: Some(builder.function.add_block()), mask, parameters }
    }

    fn enter(&mut self, block: Block, parent_mask: &Values, lobbies: &Lobbies) {
        let (lobby, step) = (&lobbies[block], &self.uniformity.steps[block]);
        self.builder.block = lobby.start.expect("every block has a lobby");
        self.mask = if step.own_mask { self.read(&lobby.mask) } else { parent_mask.clone() };
        if step.is_guarded {
            let active = self.builder.combine(Arith::Or, &self.mask);
            let any = self.builder.any(active);
            let [run, skip] = self.builder.fork(any);
            self.builder.block = skip;
            self.go_on(&step.waiting, lobbies);
            self.builder.block = run;
        }
        for (&parameter, slots) in self.flow.function.blocks[block].parameters.iter().zip(&lobby.parameters) {
            self.values[parameter] = Some(self.read(slots));
        }
    }

    fn read(&mut self, slots: &[Slot]) -> Values {
        slots.iter().map(|&slot| self.builder.get(slot)).collect()
    }

    fn jump(&mut self, from: Block, edge: &Edge, lobbies: &Lobbies) {
        let mut waiting = self.uniformity.steps[from].waiting.clone();
        self.send(edge, &self.mask.clone(), &mut waiting, lobbies);
        self.go_on(&waiting, lobbies);
    }

    fn branch(&mut self, from: Block, condition: Value, edges: &[Edge; 2], lobbies: &Lobbies) {
        let spread = self.spread(condition);
        if spread.shape.is_uniform() {
            for (start, edge) in self.builder.fork(spread.parts[0]).into_iter().zip(edges) {
                self.builder.block = start;
                self.jump(from, edge, lobbies);
            }
            return;
        }
        self.remark_on_branch(from, condition);
        let mut masks = [Values::new(), Values::new()];
        for (register, &active) in (0..).zip(&self.mask) {
            let holds = spread.register(self.builder, self.gang, register);
            let fails = self.builder.not(holds);
            masks[0].push(self.builder.binary(Arith::And, active, holds));
            masks[1].push(self.builder.binary(Arith::And, active, fails));
        }
        let mut waiting = self.uniformity.steps[from].waiting.clone();
        edges.iter().zip(&masks).for_each(|(edge, mask)| self.send(edge, mask, &mut waiting, lobbies));
        self.go_on(&waiting, lobbies);
    }

    /// Lets lanes wait at an edge's target, beside those that may be there already.
    fn send(&mut self, edge: &Edge, mask: &[Value], waiting: &mut Blocks, lobbies: &Lobbies) {
        let (lobby, joins) = (&lobbies[edge.target], waiting.contains(&edge.target));
        let parameters = &self.flow.function.blocks[edge.target].parameters;
        for ((&parameter, &argument), slots) in parameters.iter().zip(&edge.arguments).zip(&lobby.parameters)
        {
            let parts =
                self.spread(argument).parts_as(self.builder, self.gang, self.uniformity.shape(parameter));
            for (index, (&slot, mut part)) in slots.iter().zip(parts).enumerate() {
                if joins {
                    let earlier = self.builder.get(slot);
                    // The block's other lanes may be written too: they bring their own values if they come.
                    part = self.builder.select(self.mask[index], part, earlier);
                }
                self.builder.set(slot, part);
            }
        }
        for (&slot, &lanes) in lobby.mask.iter().zip(mask) {
            let earlier = if joins { self.builder.get(slot) } else { lanes };
            let all = self.builder.binary(Arith::Or, earlier, lanes);
            self.builder.set(slot, all);
        }
        if !joins {
            waiting.push(edge.target);
        }
    }

    /// Jumps to the first block at which lanes may wait. Other paths to it may have filled more
    /// lobbies than this one did, so those are emptied.
    fn go_on(&mut self, waiting: &[Block], lobbies: &Lobbies) {
        let next = schedule::first(self.flow, waiting.iter().copied());
        let nobody = self.builder.int(Scalar::I1.by(self.gang.lanes), 0);
        for &block in self.uniformity.steps[next].waiting.iter().filter(|block| !waiting.contains(block)) {
            lobbies[block].mask.iter().for_each(|&slot| self.builder.set(slot, nobody));
            lobbies[block].parameters.iter().flatten().for_each(|&slot| self.builder.forget(slot));
        }
        self.builder.jump(lobbies[next].start.expect("every block has a lobby"));
    }
}
