//! Instruction selection takes more than linear time in the length of a block, so long ones are cut.

use crate::llvm::{Opcode, Value};

/// In instructions. Few loops are longer, and a cut costs those little.
const LONGEST: usize = 2000;

pub fn shorten(function: Value) {
    let cuts = function.blocks().flat_map(|block| {
        block
            .instructions()
            .skip_while(|instruction| instruction.is(Opcode::LLVMPHI))
            .step_by(LONGEST)
            .skip(1)
    });
    // A split moves all that follows it, so the last goes first.
    cuts.collect::<Vec<_>>().iter().rev().for_each(Value::split_block);
}
