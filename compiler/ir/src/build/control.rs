//! Jumps, conditionals and loops.

use super::Builder;
use crate::{Block, Edge, Function, Terminator, Value, Values};

impl AsMut<Builder> for Builder {
    fn as_mut(&mut self) -> &mut Builder {
        self
    }
}

impl Builder {
    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.blocks[self.block].terminator = terminator;
    }

    pub fn jump(&mut self, target: Block) {
        self.terminate(Terminator::Jump(Edge::to(target)));
    }

    /// Ends the block with a branch to two new blocks.
    pub fn fork(&mut self, condition: Value) -> [Block; 2] {
        let targets = [self.function.add_block(), self.function.add_block()];
        self.terminate(Terminator::Branch(condition, targets.map(Edge::to)));
        targets
    }

    /// Builds code that runs once, at the start of the function.
    pub fn in_entry<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let current = std::mem::replace(&mut self.block, Function::ENTRY);
        let result = build(self);
        self.block = current;
        result
    }

    /// Builds `arm(true)` for when the condition holds and `arm(false)` for when it does not, and gives
    /// the results of the one that ran.
    pub fn either<B: AsMut<Self>>(
        host: &mut B,
        condition: Value,
        mut arm: impl FnMut(&mut B, bool) -> Values,
    ) -> Values {
        let builder = host.as_mut();
        if let Some(bit) = builder.function.as_constant(condition) {
            return arm(host, bit == 1);
        }
        let starts = builder.fork(condition);
        let join = builder.function.add_block();
        let mut types = Default::default();
        for (start, holds) in starts.into_iter().zip([true, false]) {
            host.as_mut().block = start;
            let arguments = arm(host, holds);
            types = host.as_mut().function.types_of(&arguments);
            host.as_mut().terminate(Terminator::Jump(Edge { target: join, arguments }));
        }
        let builder = host.as_mut();
        builder.block = join;
        types.into_iter().map(|ty| builder.function.add_parameter(join, ty)).collect()
    }

    pub fn when<B: AsMut<Self>>(host: &mut B, condition: Value, mut body: impl FnMut(&mut B)) {
        Self::either(host, condition, |host, holds| {
            if holds {
                body(host);
            }
            Values::new()
        });
    }

    /// Builds a body that runs once, and again while the condition that it gives holds.
    pub fn repeat<B: AsMut<Self>>(host: &mut B, body: impl FnOnce(&mut B) -> Value) {
        let builder = host.as_mut();
        let header = builder.function.add_block();
        builder.jump(header);
        builder.block = header;
        let again = body(host);
        let builder = host.as_mut();
        let after = builder.function.add_block();
        builder.terminate(Terminator::Branch(again, [header, after].map(Edge::to)));
        builder.block = after;
    }
}
