//! Finds loops that wait for another work-item, such as spin locks. In lockstep they never end, because
//! the lane that could release the others waits for them at the loop's exit.

use cranelift_entity::SecondaryMap;

use crate::transform::canonical::Canonical;
use crate::{Access, AtomicOp, Block, InstData, Module, Op, Space, Terminator, Value};

/// Whether anything could tell a work-group how far another has got.
pub fn groups_may_wait(module: &Module) -> bool {
    module.functions.values().flat_map(|function| function.insts.values()).any(|inst| match inst.op {
        Op::Load(Access { space, volatile: true, .. }) | Op::Atomic(_, space) | Op::CompareSwap(space) => {
            space == Space::Global
        }
        op => op == Op::Fence,
    })
}

pub fn has_polling_loop(flow: &Canonical) -> bool {
    flow.loops.headers.iter().any(|&header| polls(flow, header))
}

/// A loop polls if it branches on what it reads, again and again, from one shared place.
fn polls(flow: &Canonical, header: Block) -> bool {
    let function = &flow.function;
    let body = flow.tree.subtree(header);
    let insts = || body.iter().flat_map(|&block| function.insts_in(block));
    if !insts().any(|inst| reads_shared(flow, inst)) || insts().any(|inst| inst.op == Op::Barrier) {
        return false;
    }

    let mut changes = SecondaryMap::<Value, bool>::new();
    body.iter()
        .flat_map(|&block| &function.blocks[block].parameters)
        .for_each(|&parameter| changes[parameter] = true);
    for inst in insts() {
        let differs = !inst.op.is_pure() || inst.operands.iter().any(|&value| changes[value]);
        inst.results.iter().for_each(|&result| changes[result] = differs);
    }
    // A compare-and-swap that expects what it last saw fails only when another one succeeds.
    if insts().any(|inst| matches!(inst.op, Op::CompareSwap(_)) && changes[inst.operands[1]]) {
        return false;
    }

    let mut polled = SecondaryMap::<Value, bool>::new();
    // The second round follows values along the back edge.
    for &block in body.iter().chain(body) {
        for inst in function.insts_in(block) {
            let is_poll = reads_shared(flow, inst) && !changes[inst.operands[0]];
            let depends = is_poll || inst.operands.iter().any(|&value| polled[value]);
            inst.results.iter().for_each(|&result| polled[result] = depends);
        }
        let terminator = &function.blocks[block].terminator;
        if matches!(terminator, Terminator::Branch(condition, _) if polled[*condition]) {
            return true;
        }
        for edge in terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
            {
                polled[parameter] |= polled[argument];
            }
        }
    }
    false
}

fn reads_shared(flow: &Canonical, inst: &InstData) -> bool {
    match inst.op {
        Op::Load(Access { space, volatile, .. }) => volatile && matches!(space, Space::Global | Space::Local),
        // Drawing a number from a counter waits for nobody.
        Op::Atomic(AtomicOp::Add | AtomicOp::Sub | AtomicOp::FAdd, _) => {
            flow.function.as_constant(inst.operands[1]) == Some(0)
        }
        Op::Atomic(..) | Op::CompareSwap(_) => true,
        _ => false,
    }
}
