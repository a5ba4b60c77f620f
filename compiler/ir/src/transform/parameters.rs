//! Removes block parameters that only ever receive one value.

use cranelift_entity::SecondaryMap;

use crate::analysis::cfg::Cfg;
use crate::{Block, Definition, Function, Value};

/// Replaces each such parameter by its value, unless `keep(block, value)` objects.
pub fn remove_trivial(function: &mut Function, cfg: &Cfg, keep: impl Fn(Block, Value) -> bool) {
    let mut aliases = Aliases::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order[1..] {
            for (index, &parameter) in function.blocks[block].parameters.iter().enumerate() {
                if aliases.0[parameter].is_some() {
                    continue;
                }
                let edges =
                    cfg.predecessors(block).iter().flat_map(|&from| function.edges_between(from, block));
                let incoming = edges.map(|edge| aliases.resolve(edge.arguments[index]));
                let only = only_value(function, incoming.filter(|&value| value != parameter));
                aliases.0[parameter] = only.filter(|&value| !keep(block, value));
                changed |= aliases.0[parameter].is_some();
            }
        }
    }
    retain(function, cfg, |parameter| aliases.0[parameter].is_none());
    for &block in &cfg.order {
        function.map_uses(block, |value| aliases.resolve(value));
    }
}

/// An undefined value gives way only to a literal, as nothing else is available on every path.
fn only_value(function: &Function, mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let yields =
        |a: Value, b: Value| *function.definition(a) == Definition::Undefined && function.is_literal(b);
    let first = values.next()?;
    values.try_fold(first, |only, value| {
        if value == only || yields(value, only) { Some(only) } else { yields(only, value).then_some(value) }
    })
}

/// Drops the parameters that fail a test, with their arguments. Those of the function stay.
pub fn retain(function: &mut Function, cfg: &Cfg, keep: impl Fn(Value) -> bool) {
    for &block in &cfg.order[1..] {
        let kept: Vec<bool> =
            function.blocks[block].parameters.iter().map(|&parameter| keep(parameter)).collect();
        if !kept.contains(&false) {
            continue;
        }
        function.blocks[block].parameters.retain(|parameter| keep(*parameter));
        for &predecessor in cfg.predecessors(block) {
            let edges = function.blocks[predecessor].terminator.edges_mut().iter_mut();
            for edge in edges.filter(|edge| edge.target == block) {
                let mut kept = kept.iter();
                edge.arguments.retain(|_| kept.next() == Some(&true));
            }
        }
    }
}

#[derive(Default)]
struct Aliases(SecondaryMap<Value, Option<Value>>);

impl Aliases {
    fn resolve(&self, mut value: Value) -> Value {
        while let Some(alias) = self.0[value] {
            value = alias;
        }
        value
    }
}
