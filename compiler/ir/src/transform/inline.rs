//! Replaces calls by the bodies of their callees.

use super::excerpt::Excerpt;
use crate::build::Builder;
use crate::{Block, Edge, Function, FunctionId, Op, Terminator};

/// `choose` sees the function so far, and gives the body of each callee that is to be inlined.
pub fn inline_calls<'a>(
    function: &mut Function,
    mut choose: impl FnMut(&Function, FunctionId) -> Option<&'a Function>,
) {
    for block in function.reverse_postorder() {
        for position in (0..function.blocks[block].insts.len()).rev() {
            if let Op::Call(callee) = function.insts[function.blocks[block].insts[position]].op
                && let Some(body) = choose(function, callee)
            {
                inline(function, block, position, body);
            }
        }
    }
}

fn inline(function: &mut Function, block: Block, position: usize, callee: &Function) {
    let after = function.split_block(block, position + 1);
    let call = function.blocks[block].insts.pop().expect("the call stands here");
    let call = function.insts[call].clone();
    call.results.iter().for_each(|&result| function.make_parameter(after, result));

    let mut builder = Builder::new(std::mem::replace(function, Function::new("")));
    builder.block = block;
    let mut excerpt = Excerpt::new(callee, builder, Vec::new());
    for (old, new) in excerpt.copy_from(Function::ENTRY, call.operands) {
        excerpt.builder.block = new;
        let arguments = callee.blocks[old].terminator.uses().map(|value| excerpt.value(value)).collect();
        excerpt.builder.terminate(Terminator::Jump(Edge { target: after, arguments }));
    }
    *function = excerpt.builder.finish();
}
