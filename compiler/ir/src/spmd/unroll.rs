//! Unrolls loops in which each work-item walks along a row of its own, so that [`super::combine`] finds
//! neighbouring loads. The original loop stays behind the unrolled one, for the last iterations.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::shape::{Operation, Shape, Stride};
use super::uniformity::{Scope, Uniformity};
use crate::build::Builder;
use crate::transform::canonical::Canonical;
use crate::transform::simplify::simplify;
use crate::{Arith, Block, Edge, Function, Op, Scalar, Space, Terminator, Value, Values};

/// The most instructions in an unrolled body.
const BUDGET: usize = 400;

/// A loop of one block and its latch.
struct RowLoop {
    preheader: Block,
    header: Block,
    condition: Value,
    /// The position among the header's edges of the one that goes on.
    onward: usize,
    /// The arguments of the back edge.
    next: Values,
    factor: usize,
}

/// Tells whether there was such a loop.
pub fn unroll_walks(flow: &mut Canonical, likely: &Scope) -> bool {
    let hints = Uniformity::new(flow, likely);
    let walks: Vec<RowLoop> =
        flow.loops.headers.iter().filter_map(|&header| find_walk(flow, &hints, header)).collect();
    if !walks.is_empty() {
        let mut builder = Builder::new(flow.function.clone());
        walks.iter().for_each(|walk| unroll(&mut builder, &flow.function, walk));
        let mut function = builder.finish();
        simplify(&mut function);
        *flow = Canonical::new(function);
    }
    !walks.is_empty()
}

fn find_walk(flow: &Canonical, hints: &Uniformity, header: Block) -> Option<RowLoop> {
    let function = &flow.function;
    let &[_, latch] = flow.tree.subtree(header) else { return None };
    let Terminator::Branch(condition, edges) = &function.blocks[header].terminator else { return None };
    let next = function.edges_between(latch, header).next()?.arguments.clone();
    if !hints.shape(*condition).is_uniform() || !function.blocks[latch].insts.is_empty() {
        return None;
    }

    // Iterations are an axis like any other, so the rules for shapes find the strides of the loop.
    let mut motion = SecondaryMap::<Value, Shape>::with_default(Shape::UNIFORM);
    let mut is_foreseen = SecondaryMap::<Value, bool>::with_default(true);
    for (&parameter, &next) in function.blocks[header].parameters.iter().zip(&next) {
        let step = function
            .producer(next)
            .filter(|inst| inst.op == Op::Arith(Arith::Add) && inst.operands[0] == parameter);
        let step = step.and_then(|inst| function.as_signed(inst.operands[1]));
        motion[parameter] = Shape::new(step.map_or(Stride::Varying, Stride::Step), Stride::SAME);
        is_foreseen[parameter] = step.is_some();
    }
    let mut smallest = None;
    for inst in function.insts_in(header) {
        let operands: Vec<Shape> = inst.operands.iter().map(|&operand| motion[operand]).collect();
        for &result in &inst.results {
            let operation = Operation { function, inst, operands: &operands, width: 16, rows: 1 };
            motion[result] = if inst.op.is_pure() { operation.proven() } else { Shape::VARYING };
            is_foreseen[result] =
                inst.op.is_pure() && inst.operands.iter().all(|&operand| is_foreseen[operand]);
        }
        match inst.op {
            Op::Load(access) | Op::Store(access) if !access.volatile && access.space != Space::Private => {
                let (scalar, count) = function.accessed(inst);
                let bytes = scalar.bytes() * count;
                let lies_apart = hints
                    .shape(inst.operands[0])
                    .along
                    .step()
                    .is_none_or(|stride| stride.unsigned_abs() > 4 * u64::from(bytes));
                if lies_apart && operands[0].along == Stride::Step(bytes.into()) {
                    smallest = Some(bytes.min(smallest.unwrap_or(bytes)));
                }
            }
            op if !op.is_pure() && op.space() != Some(Space::Private) => return None,
            _ => {}
        }
    }
    let factor = (64 / smallest? as usize).min(16).min(BUDGET / function.blocks[header].insts.len());
    (factor > 1 && is_foreseen[*condition]).then(|| RowLoop {
        preheader: flow.cfg.predecessors(header)[0],
        header,
        condition: *condition,
        onward: usize::from(edges[1].target == latch),
        next,
        factor: 1 << factor.ilog2(),
    })
}

fn unroll(builder: &mut Builder, old: &Function, walk: &RowLoop) {
    let test = builder.function.add_block();
    let types = old.types_of(&old.blocks[walk.header].parameters);
    let state: Values = types.into_iter().map(|ty| builder.function.add_parameter(test, ty)).collect();
    builder.function.blocks[walk.preheader].terminator.edges_mut()[0].target = test;

    // The test repeats the pure part of the body, of which only the conditions stay alive.
    builder.block = test;
    let (mut all_go_on, mut foreseen) = (builder.int(Scalar::I1, 1), state.clone());
    for _ in 1..walk.factor {
        let copy = copy_body(builder, old, walk.header, &foreseen, false);
        let goes_on = builder.binary_by(Arith::Xor, copy(walk.condition), walk.onward as i64);
        all_go_on = builder.binary(Arith::And, all_go_on, goes_on);
        foreseen = walk.next.iter().map(|&value| copy(value)).collect();
    }
    let body = builder.function.add_block();
    builder.terminate(Terminator::Branch(
        all_go_on,
        [Edge::to(body), Edge { target: walk.header, arguments: state.clone() }],
    ));

    builder.block = body;
    let mut state = state;
    for _ in 0..walk.factor {
        let copy = copy_body(builder, old, walk.header, &state, true);
        state = walk.next.iter().map(|&value| copy(value)).collect();
        let mut terminator = old.blocks[walk.header].terminator.clone();
        terminator.map_uses(copy);
        terminator.edges_mut()[walk.onward] = Edge { target: test, arguments: state.clone() };
        builder.terminate(terminator);
    }
}

/// Builds one iteration, and gives the copy of each value. What needs a skipped effect must end up unused.
fn copy_body(
    builder: &mut Builder,
    old: &Function,
    header: Block,
    state: &[Value],
    has_effects: bool,
) -> impl Fn(Value) -> Value + use<> {
    let mut copies: FxHashMap<Value, Value> =
        old.blocks[header].parameters.iter().copied().zip(state.iter().copied()).collect();
    builder.copy_insts(old.insts_in(header).filter(|inst| has_effects || inst.op.is_pure()), &mut copies);
    move |value| *copies.get(&value).unwrap_or(&value)
}
