//! Where LLVM's passes would take time by the square of a function's size, and so are left out.

use ferrocl_abi::facts::Effort;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Opcode, Value};

/// Each loop that these passes change may cost a walk over the whole function, and each edge of a join a walk over the
/// others.
pub fn affords_loop_passes(function: Value, effort: Effort) -> bool {
    let most_steps = match effort {
        Effort::Quick => 200_000,
        Effort::Thorough => 1_000_000,
    };
    backward_edges(function) * function.blocks().count() + widest_join(function).pow(2) <= most_steps
}

/// InstCombine walks over all uses of a private variable whenever it has changed one.
pub fn affords_combining(function: Value) -> bool {
    const MOST_USES: usize = 500;
    let mut variables = function.instructions().filter(|value| value.is(Opcode::LLVMAlloca));
    variables.all(|variable| variable.users().count() <= MOST_USES)
}

/// The optimizing register allocator, and several passes around it, relate each edge of a join to the others.
pub fn affords_good_registers(function: Value, effort: Effort) -> bool {
    let most_edges = match effort {
        Effort::Quick => 800,
        Effort::Thorough => 3000,
    };
    widest_join(function) <= most_edges
}

/// In a longer function, thousands of hoisted constants would live across thousands of blocks.
pub fn affords_hoisted_constants(function: Value, effort: Effort) -> bool {
    let most_instructions = match effort {
        Effort::Quick => 10_000,
        Effort::Thorough => 20_000,
    };
    function.instructions().count() <= most_instructions
}

/// The edges to a block that stands no later than their source. Every loop has one.
pub fn backward_edges(function: Value) -> usize {
    let mut seen = FxHashSet::default();
    let counts = function.blocks().map(|block| {
        seen.insert(block);
        block.successors().filter(|successor| seen.contains(successor)).count()
    });
    counts.sum()
}

/// The most edges into one block.
fn widest_join(function: Value) -> usize {
    let mut edges = FxHashMap::<_, usize>::default();
    function
        .blocks()
        .flat_map(|block| block.successors())
        .for_each(|target| *edges.entry(target).or_default() += 1);
    edges.into_values().max().unwrap_or(0)
}
