//! Register pressure.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Estimator, Pricing};
use crate::{Block, Value};

/// A value that lives while fewer registers are written is never the one to be spilled.
const SHORT_LIFE: usize = 12;

impl Pricing<'_> {
    /// What it costs that a block needs more vector registers than there are. Values from outside its loop
    /// that only pass through it are spilled for free.
    pub fn spills(&self, block: Block) -> f32 {
        let Estimator { flow, live_in, homes, target, .. } = self.estimator;
        let function = &flow.function;
        let touched: FxHashSet<Value> =
            function.uses_in(block).chain(function.definitions_in(block)).collect();
        let is_at_hand = |value: &Value| {
            touched.contains(value)
                || homes[*value].is_some_and(|home| flow.loops.innermost(home) == flow.loops.innermost(block))
        };
        let after = function.successors(block).flat_map(|next| live_in[next].iter().copied());
        let outgoing = after.filter(is_at_hand).chain(function.blocks[block].terminator.uses());
        // Each live value, with the distance of its last use from the end.
        let mut live: FxHashMap<Value, usize> = outgoing.map(|value| (value, 0)).collect();
        let mut now: f32 = live.keys().map(|&value| self.registers(value)).sum();
        let (mut most, mut long_lived) = (now, 0.0);
        for (distance, inst) in function.insts_in(block).rev().enumerate() {
            for (result, last_use) in inst.results.iter().filter_map(|result| live.remove_entry(result)) {
                now -= self.registers(result);
                long_lived +=
                    if (distance - last_use) * self.gang.registers() as usize > SHORT_LIFE || last_use == 0 {
                        self.registers(result)
                    } else {
                        0.0
                    };
            }
            for &operand in &inst.operands {
                live.entry(operand).or_insert_with(|| {
                    now += self.registers(operand);
                    distance
                });
            }
            most = most.max(now);
        }
        let incoming: f32 =
            live.keys().filter(|value| touched.contains(value)).map(|&value| self.registers(value)).sum();
        let available = target.free_registers as f32;
        target.prices.spill * (long_lived + incoming) * (1.0 - available / most.max(available))
    }
}
