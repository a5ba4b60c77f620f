//! Decides which loops are unrolled.
//!
//! A private array that is indexed by a loop's counter turns into registers, which is worth much code. So
//! is a shuffle of a sub-group that gets a constant pattern. Any other loop saves only its counting and
//! some shared arithmetic, and a gang multiplies its size again.

use std::collections::HashSet;

use ferrocl_abi::facts::Effort;

use super::size;
use crate::llvm::{CountedLoop, Opcode, Value, space};
use crate::primitive;

/// An array with more elements has no chance of staying in registers.
const MOST_ROUNDS: u32 = 128;

/// An index that is computed from more values is taken to depend on data.
const MOST_TERMS: usize = 32;

/// Sizes after unrolling, in operations.
pub struct Budget {
    plain_loop: u64,
    array_loop: u64,
    /// What is left for the whole kernel.
    remaining: u64,
}

impl Budget {
    pub fn new(effort: Effort) -> Self {
        match effort {
            Effort::Quick => Self { plain_loop: 64, array_loop: 600, remaining: 3000 },
            Effort::Thorough => Self { plain_loop: 1000, array_loop: 8000, remaining: 32_000 },
        }
    }

    /// Returns whether any loop was unrolled.
    pub fn unroll<'c>(&mut self, functions: impl Iterator<Item = Value<'c>>) -> bool {
        let mut changed = false;
        for function in functions {
            function.unroll_loops(|candidate| {
                let chosen = self.admit(candidate);
                changed |= chosen;
                chosen
            });
        }
        changed
    }

    fn admit(&mut self, candidate: &CountedLoop) -> bool {
        let body = size::of(candidate.instructions().filter(|value| !value.is(Opcode::LLVMPHI)));
        let growth = body * u64::from(candidate.rounds - 1);
        let is_small = candidate.is_innermost && growth <= self.plain_loop;
        let pays_more = || {
            growth <= self.array_loop
                && candidate.instructions().any(|value| indexes_array_by_counter(value) || is_shuffle(value))
        };
        let admitted = candidate.rounds <= MOST_ROUNDS
            && growth <= self.remaining
            && (growth == 0 || is_small || pays_more());
        self.remaining -= if admitted { growth } else { 0 };
        admitted
    }
}

fn is_shuffle(value: Value) -> bool {
    value.is_call() && value.callee().name().starts_with(primitive::SHUFFLE)
}

fn indexes_array_by_counter(value: Value) -> bool {
    let is_private_address = value.is(Opcode::LLVMGetElementPtr) && value.ty().space() == space::PRIVATE;
    is_private_address
        && base(value).is(Opcode::LLVMAlloca)
        && value.operands().skip(1).any(|index| index.is_instruction() && depends_only_on_counters(index))
}

fn base(address: Value<'_>) -> Value<'_> {
    if address.is(Opcode::LLVMGetElementPtr) { base(address.operand(0)) } else { address }
}

/// Whether `index` comes from constants, constant tables and the values that loops carry.
fn depends_only_on_counters(index: Value) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), vec![index]);
    while let Some(value) = pending.pop() {
        if value.is_constant() && (!value.is_variable() || value.ty().space() == space::CONSTANT)
            || !seen.insert(value)
        {
            continue;
        }
        let is_opaque = !value.is_instruction()
            || value.is(Opcode::LLVMAlloca)
            || value.is_call() && !value.callee().is_intrinsic();
        if is_opaque || seen.len() > MOST_TERMS {
            return false;
        }
        pending.extend(value.operands());
    }
    true
}
