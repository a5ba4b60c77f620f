//! What the polls of one loop have a say in: through values, through branches and through memory.

use rustc_hash::FxHashSet;

use crate::transform::canonical::Canonical;
use crate::{Block, InstData, Op, Scalar, Space, Terminator, Value};

pub struct Influence<'a> {
    pub flow: &'a Canonical,
    /// The header first and the latch last.
    pub body: &'a [Block],
    /// The values that may differ from trip to trip.
    moving: FxHashSet<Value>,
    polled: FxHashSet<Value>,
    /// Where polled values may have been stored, and may be loaded again.
    spaces: FxHashSet<Space>,
    /// The blocks that run or not as a poll says.
    conditional: FxHashSet<Block>,
}

impl<'a> Influence<'a> {
    /// `is_poll` is also told whether the instruction's operands move.
    pub fn new(flow: &'a Canonical, header: Block, is_poll: &dyn Fn(&InstData, bool) -> bool) -> Self {
        let (function, body) = (&flow.function, flow.tree.subtree(header));
        let (moving, polled, spaces, conditional) = Default::default();
        let mut this = Self { flow, body, moving, polled, spaces, conditional };
        for &block in body {
            this.moving.extend(&function.blocks[block].parameters);
            for inst in function.insts_in(block) {
                let moves = inst.operands.iter().any(|&operand| this.moves(operand));
                if is_poll(inst, moves) {
                    this.polled.extend(&inst.results);
                    // A callee may hand over what it has read through a pointer.
                    this.spaces.extend(matches!(inst.op, Op::Call(_)).then_some(Space::Private));
                }
                if moves || !inst.op.is_pure() {
                    this.moving.extend(&inst.results);
                }
            }
        }
        let size = |this: &Self| this.polled.len() + this.spaces.len();
        let mut before = 0;
        while std::mem::replace(&mut before, size(&this)) != before {
            this.vectorized();
        }
        this
    }

    pub fn moves(&self, value: Value) -> bool {
        self.moving.contains(&value)
    }

    pub fn is_polled(&self, value: Value) -> bool {
        self.polled.contains(&value)
    }

    /// Follows one trip.
    fn vectorized(&mut self) {
        let Canonical { function, tree, .. } = self.flow;
        let latch = self.body[self.body.len() - 1];
        let has_barrier =
            self.body.iter().flat_map(|&block| function.insts_in(block)).any(|inst| inst.op == Op::Barrier);
        let mut last_polled_branch = None;
        for &block in self.body {
            let parent = tree.parent(block).map(|parent| tree.position(parent));
            if last_polled_branch.is_some() && last_polled_branch >= parent {
                self.polled.extend(&function.blocks[block].parameters);
            }
            let is_conditional = last_polled_branch.is_some() && !tree.dominates(block, latch);
            self.conditional.extend(is_conditional.then_some(block));
            for inst in function.insts_in(block) {
                let takes_polled = inst.operands.iter().any(|&operand| self.is_polled(operand));
                let space = if let Op::Call(_) = inst.op { Some(Space::Private) } else { inst.op.space() };
                if takes_polled || space.is_some_and(|space| self.spaces.contains(&space)) {
                    self.polled.extend(&inst.results);
                }
                // What reaches the work-item through other memory is a poll in its own right.
                let comes_back =
                    |&space: &Space| space == Space::Private || space == Space::Local && has_barrier;
                if (takes_polled || is_conditional) && !matches!(inst.op, Op::Load(_)) {
                    self.spaces.extend(space.filter(comes_back));
                }
            }
            for edge in function.blocks[block].terminator.edges() {
                for (&parameter, &argument) in
                    function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
                {
                    self.polled.extend(self.is_polled(argument).then_some(parameter));
                }
            }
            if self.condition(block).is_some_and(|condition| self.is_polled(condition)) {
                last_polled_branch = Some(tree.position(block));
            }
        }
    }

    fn condition(&self, block: Block) -> Option<Value> {
        match self.flow.function.blocks[block].terminator {
            Terminator::Branch(condition, _) => Some(condition),
            _ => None,
        }
    }

    /// The blocks that may leave the loop, with their conditions.
    fn exits(&self) -> impl Iterator<Item = (Block, Value)> {
        let leaves = |&block: &Block| {
            self.flow.function.successors(block).any(|next| !self.flow.loops.contains(self.body[0], next))
        };
        self.body.iter().copied().filter(leaves).filter_map(|block| Some((block, self.condition(block)?)))
    }

    pub fn decides_exit(&self) -> bool {
        self.exits().any(|(block, condition)| self.is_polled(condition) || self.conditional.contains(&block))
    }

    /// Whether an exit compares something that moves on whatever the polls say.
    pub fn is_counted(&self) -> bool {
        let function = &self.flow.function;
        let unconditional = self.exits().filter(|(block, _)| !self.conditional.contains(block));
        let mut pending: Vec<_> = unconditional.map(|(_, condition)| condition).collect();
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if self.moves(value) && !self.is_polled(value) {
                return true;
            }
            if function.type_of(value).scalar == Scalar::I1 && seen.insert(value) {
                pending.extend(function.producer(value).into_iter().flat_map(|inst| &inst.operands));
            }
        }
        false
    }
}
