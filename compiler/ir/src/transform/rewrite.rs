//! Copies a function through a [`Builder`], with a say in each instruction. The copy is folded, has its
//! values numbered over the dominator tree, and has straight runs of blocks joined.

use cranelift_entity::SecondaryMap;

use crate::analysis::cfg::Cfg;
use crate::analysis::dominators::Dominators;
use crate::build::Builder;
use crate::{Block, Edge, Function, InstData, Terminator, Type, Value, Values};

pub struct Rewriter<'a> {
    pub old: &'a Function,
    pub builder: Builder,
    values: SecondaryMap<Value, Option<Value>>,
}

impl Rewriter<'_> {
    /// The copy of an old value.
    pub fn value(&mut self, old: Value) -> Value {
        self.values[old].unwrap_or_else(|| self.builder.function.copy_literal(self.old, old))
    }

    pub fn values(&mut self, old: &[Value]) -> Values {
        old.iter().map(|&value| self.value(value)).collect()
    }

    /// Builds the instruction as it was.
    pub fn copy(&mut self, inst: &InstData) -> Values {
        let operands = self.values(&inst.operands);
        self.builder.inst(inst.op, &operands, &self.old.types_of(&inst.results))
    }

    fn bind(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.values[old] = Some(new));
    }
}

/// A pass that may carry values of its own, its *companions*, along with a block parameter.
pub trait Rewrite {
    /// Builds what replaces an instruction, and gives its results.
    fn inst(&mut self, rewriter: &mut Rewriter, inst: &InstData) -> Values;

    /// Adds companions for a parameter of the block that is about to be built.
    fn parameter(&mut self, _rewriter: &mut Rewriter, _parameter: Value) {}

    /// Hands over the companions of an edge's argument.
    fn argument(&mut self, _rewriter: &mut Rewriter, _parameter: Value, _argument: Value, _to: &mut Values) {}
}

impl<F: FnMut(&mut Rewriter, &InstData) -> Values> Rewrite for F {
    fn inst(&mut self, rewriter: &mut Rewriter, inst: &InstData) -> Values {
        self(rewriter, inst)
    }
}

/// The pass must not start blocks of its own.
pub fn rewrite(old: &Function, mut pass: impl Rewrite) -> Function {
    let cfg = Cfg::new(old);
    let dominators = Dominators::new(&cfg);
    let mut new = Function::new(old.name.clone());
    new.returns.clone_from(&old.returns);
    let mut rewriter = Rewriter { old, builder: Builder::new(new), values: SecondaryMap::new() };

    let mut copies = SecondaryMap::<Block, Block>::with_default(Function::ENTRY);
    for &block in &dominators.preorder[1..] {
        copies[block] = match *cfg.predecessors(block) {
            [only] if old.successors(only).count() == 1 && old.blocks[block].parameters.is_empty() => {
                copies[only]
            }
            _ => rewriter.builder.function.add_block(),
        };
    }
    let mut path: Vec<Block> = Vec::new();
    for &block in &dominators.preorder {
        while let Some(left) = path.pop_if(|above| !dominators.dominates(*above, block)) {
            rewriter.builder.dominating[copies[left]] = false;
        }
        path.push(block);
        rewriter.builder.block = copies[block];
        rewriter.builder.dominating[copies[block]] = true;
        copy_block(&mut rewriter, &mut pass, block, &copies);
    }
    rewriter.builder.finish()
}

fn copy_block(
    rewriter: &mut Rewriter,
    pass: &mut impl Rewrite,
    block: Block,
    copies: &SecondaryMap<Block, Block>,
) {
    let old = rewriter.old;
    rewriter.builder.function.blocks[copies[block]].is_remainder |= old.blocks[block].is_remainder;
    let parameters = &old.blocks[block].parameters;
    let add = |ty: Type| rewriter.builder.function.add_parameter(copies[block], ty);
    let copied: Values = old.types_of(parameters).into_iter().map(add).collect();
    rewriter.bind(parameters, &copied);
    if block != Function::ENTRY {
        parameters.iter().for_each(|&parameter| pass.parameter(rewriter, parameter));
    }
    for inst in old.insts_in(block) {
        rewriter.builder.function.location = inst.location;
        let results = pass.inst(rewriter, inst);
        rewriter.bind(&inst.results, &results);
    }
    let mut copy_edge = |rewriter: &mut Rewriter, edge: &Edge| {
        let mut arguments = rewriter.values(&edge.arguments);
        for (&parameter, &argument) in old.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
            pass.argument(rewriter, parameter, argument, &mut arguments);
        }
        Edge { target: copies[edge.target], arguments }
    };
    let terminator = match &old.blocks[block].terminator {
        Terminator::Jump(edge) => Terminator::Jump(copy_edge(rewriter, edge)),
        Terminator::Branch(condition, edges) => {
            let edges = edges.each_ref().map(|edge| copy_edge(rewriter, edge));
            let condition = rewriter.value(*condition);
            fold_branch(&mut rewriter.builder, condition, edges)
        }
        Terminator::Return(values) => Terminator::Return(rewriter.values(values)),
    };
    rewriter.builder.terminate(terminator);
}

fn fold_branch(builder: &mut Builder, condition: Value, [taken, other]: [Edge; 2]) -> Terminator {
    if let Some(bit) = builder.function.as_constant(condition) {
        return Terminator::Jump(if bit == 1 { taken } else { other });
    }
    if taken.target != other.target {
        return Terminator::Branch(condition, [taken, other]);
    }
    let pairs = taken.arguments.iter().zip(&other.arguments);
    let arguments = pairs.map(|(&a, &b)| builder.select(condition, a, b)).collect();
    Terminator::Jump(Edge { target: taken.target, arguments })
}
