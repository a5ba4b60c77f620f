//! Where values are defined, and where they are still needed.

use cranelift_entity::SecondaryMap;

use super::cfg::Cfg;
use crate::{Block, Function, Value};

/// The block that defines each value. Literals and the values of unreachable blocks have none.
pub fn homes(function: &Function, cfg: &Cfg) -> SecondaryMap<Value, Option<Block>> {
    let mut homes = SecondaryMap::with_capacity(function.value_count());
    for &block in &cfg.order {
        function.definitions_in(block).for_each(|value| homes[value] = Some(block));
    }
    homes
}

/// For each block, the values from other blocks that it or a later block uses.
pub fn live_in(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, Vec<Value>> {
    let homes = homes(function, cfg);
    let mut uses = Vec::new();
    for &block in &cfg.order {
        let foreign = |&value: &Value| homes[value].is_some_and(|home| home != block);
        uses.extend(function.uses_in(block).filter(foreign).map(|value| (value, block)));
    }
    // With the uses of one value together, the last entry of a list tells whether it has that value.
    uses.sort_unstable();
    let mut live = SecondaryMap::<Block, Vec<Value>>::new();
    let mut stack = Vec::new();
    for (value, user) in uses {
        stack.push(user);
        while let Some(block) = stack.pop() {
            if homes[value] != Some(block) && live[block].last() != Some(&value) {
                live[block].push(value);
                stack.extend(cfg.predecessors(block));
            }
        }
    }
    live
}
