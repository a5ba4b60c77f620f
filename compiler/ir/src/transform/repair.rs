//! Routes uses of a value through block parameters, where its definition alone no longer serves them.

use cranelift_entity::SecondaryMap;

use crate::analysis::cfg::Cfg;
use crate::build::{Slot, Ssa};
use crate::{Block, Function, Value};

/// Reroutes each use in a block for which `is_cut(value, block)` holds. On paths that miss its definition
/// a value is undefined. Leaves trivial parameters behind.
pub fn repair(function: &mut Function, cfg: &Cfg, is_cut: impl Fn(Value, Block) -> bool) {
    let mut ssa = Ssa::default();
    let mut slots = SecondaryMap::<Value, Option<Slot>>::new();
    let mut replacements = SecondaryMap::<Value, Option<(Block, Value)>>::new();
    for &block in &cfg.order {
        let cut: Vec<Value> = function.uses_in(block).filter(|&value| is_cut(value, block)).collect();
        for value in cut {
            let slot = *slots[value].get_or_insert_with(|| ssa.slot(function.type_of(value)));
            replacements[value] = Some((block, ssa.get(function, block, slot)));
        }
        function.map_uses(block, |value| match replacements[value] {
            Some((user, replacement)) if user == block => replacement,
            _ => value,
        });
    }
    for &block in &cfg.order {
        for value in function.definitions_in(block) {
            if let Some(slot) = slots[value] {
                ssa.set(block, slot, value);
            }
        }
    }
    ssa.finish(function);
}
