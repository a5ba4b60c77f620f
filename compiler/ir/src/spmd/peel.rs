//! Splits a loop that lanes leave at nearly the same time, such as a grid-stride loop. A copy runs
//! without masks while the whole gang stays, and the original takes the last iterations.

use rustc_hash::FxHashMap;

use super::shape::Operation;
use super::uniformity::{Scope, Uniformity};
use crate::build::Builder;
use crate::transform::canonical::Canonical;
use crate::transform::simplify::simplify;
use crate::{Arith, Block, Edge, Function, Op, Scalar, Terminator, Value, Values};

/// The most instructions in a loop that is copied.
const BUDGET: usize = 600;

/// A loop whose one divergent exit is the branch before its latch.
struct Split {
    header: Block,
    last: Block,
    /// The position among the last block's edges of the one to the latch.
    onward: usize,
}

/// Tells whether there was such a loop.
pub fn peel_unanimous_iterations(flow: &mut Canonical, scope: &Scope) -> bool {
    let uniformity = Uniformity::new(flow, scope);
    let finder = Finder { flow, uniformity: &uniformity, scope };
    let mut splits: Vec<Split> = Vec::new();
    for &header in &flow.loops.headers {
        if splits.iter().all(|outer| !flow.loops.contains(outer.header, header)) {
            splits.extend(finder.split(header));
        }
    }
    if !splits.is_empty() {
        let mut builder = Builder::new(flow.function.clone());
        splits.iter().for_each(|split| peel(&mut builder, flow, split));
        let mut function = builder.finish();
        simplify(&mut function);
        *flow = Canonical::new(function);
    }
    !splits.is_empty()
}

struct Finder<'a> {
    flow: &'a Canonical,
    uniformity: &'a Uniformity,
    scope: &'a Scope,
}

impl Finder<'_> {
    fn split(&self, header: Block) -> Option<Split> {
        let Canonical { function, cfg, loops, tree, .. } = self.flow;
        let body = tree.subtree(header);
        let latch = body[body.len() - 1];
        let &[last] = cfg.predecessors(latch) else { return None };
        let Terminator::Branch(condition, edges) = &function.blocks[last].terminator else { return None };
        let onward = usize::from(edges[1].target == latch);
        let leaves = |block: Block| function.successors(block).any(|next| !loops.contains(header, next));
        let is_divergent = |block: Block| {
            let uses = function.blocks[block].terminator.uses().take(1);
            !uses.map(|condition| self.uniformity.shape(condition)).all(|shape| shape.is_uniform())
        };
        let size: usize = body.iter().map(|&block| function.blocks[block].insts.len()).sum();
        let is_only_divergent_exit =
            body.iter().all(|&block| (block == last) == (leaves(block) && is_divergent(block)));
        (size <= BUDGET
            && is_only_divergent_exit
            && function.blocks[latch].insts.is_empty()
            && self.is_slow(*condition))
        .then_some(Split { header, last, onward })
    }

    fn is_slow(&self, condition: Value) -> bool {
        let function = &self.flow.function;
        let Some(inst) =
            function.producer(condition).filter(|_| !self.uniformity.shape(condition).is_uniform())
        else {
            return self.uniformity.shape(condition).is_uniform();
        };
        if let Op::Arith(Arith::And | Arith::Or | Arith::Xor) | Op::Select = inst.op {
            return inst.operands.iter().all(|&operand| self.is_slow(operand));
        }
        let operands: Vec<_> = inst.operands.iter().map(|&operand| self.uniformity.shape(operand)).collect();
        let Scope { width, rows, .. } = *self.scope;
        Operation { function, inst, operands: &operands, width, rows }.is_slow_comparison()
    }
}

fn peel(builder: &mut Builder, flow: &Canonical, split: &Split) {
    let (old, body) = (&flow.function, flow.tree.subtree(split.header));
    let blocks: FxHashMap<Block, Block> =
        body.iter().map(|&block| (block, builder.function.add_block())).collect();
    let mut copies = FxHashMap::default();
    for &block in body {
        builder.block = blocks[&block];
        for &parameter in &old.blocks[block].parameters {
            copies.insert(parameter, builder.function.add_parameter(builder.block, old.type_of(parameter)));
        }
        builder.copy_insts(old.insts_in(block), &mut copies);
        let mut terminator = old.blocks[block].terminator.clone();
        terminator.map_uses(|value| *copies.get(&value).unwrap_or(&value));
        for edge in terminator.edges_mut() {
            edge.target = *blocks.get(&edge.target).unwrap_or(&edge.target);
        }
        builder.terminate(terminator);
    }
    let (preheader, latch) = (flow.cfg.predecessors(split.header)[0], blocks[&body[body.len() - 1]]);
    builder.function.blocks[preheader].terminator.edges_mut()[0].target = blocks[&split.header];
    builder.function.blocks[split.header].is_remainder = true;

    // Where the gang disagrees, the branch is made as it was, and those who stay enter the original.
    builder.block = blocks[&split.last];
    let mut parting = builder.function.blocks[builder.block].terminator.clone();
    let condition = parting.uses().next().expect("the loop ends in a branch");
    let next = builder.function.blocks[latch].terminator.edges()[0].arguments.clone();
    let onward = std::mem::replace(
        &mut parting.edges_mut()[split.onward],
        Edge { target: split.header, arguments: next },
    );
    let all_stay = surely(builder, condition, split.onward == 0);
    let disagreement = builder.function.add_block();
    builder.terminate(Terminator::Branch(all_stay, [onward, Edge::to(disagreement)]));
    builder.function.blocks[disagreement].terminator = parting;
}

/// A uniform value that is true only if the condition has the wanted value for the whole gang.
fn surely(builder: &mut Builder, condition: Value, wanted: bool) -> Value {
    let inst = builder.function.producer(condition).map(|inst| (inst.op, inst.operands.clone()));
    let constant = |function: &Function, value| function.as_constant(value).map(|bit| bit == 1);
    let (is_conjunction, terms) = match inst.as_ref().map(|(op, operands)| (*op, &operands[..])) {
        Some((Op::Arith(arith @ (Arith::And | Arith::Or)), &[a, b])) => (arith == Arith::And, [a, b]),
        Some((Op::Select, &[a, b, c])) if constant(&builder.function, c) == Some(false) => (true, [a, b]),
        Some((Op::Select, &[a, b, c])) if constant(&builder.function, b) == Some(true) => (false, [a, c]),
        Some((Op::IntCompare(order), &[a, b])) if !wanted => {
            let opposite = builder.compare(order.negated(), a, b);
            return builder.pure(Op::Unanimous, &[opposite], Scalar::I1);
        }
        _ => {
            let holds = if wanted { condition } else { builder.not(condition) };
            return builder.pure(Op::Unanimous, &[holds], Scalar::I1);
        }
    };
    let terms: Values = terms.into_iter().map(|term| surely(builder, term, wanted)).collect();
    builder.combine(if is_conjunction == wanted { Arith::And } else { Arith::Or }, &terms)
}
