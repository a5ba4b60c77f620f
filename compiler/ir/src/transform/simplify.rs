//! The clean-up between passes: trivial parameters, empty blocks, folding, value numbering and dead code.

use cranelift_entity::SecondaryMap;

use super::parameters;
use super::rewrite::{Rewriter, rewrite};
use crate::analysis::cfg::Cfg;
use crate::{Definition, Effect, Function, InstData, Terminator, Value};

pub fn simplify(function: &mut Function) {
    tidy(function);
    skip_empty_blocks(function);
    *function = rewrite(function, |rewriter: &mut Rewriter, inst: &InstData| rewriter.copy(inst));
    tidy(function);
}

/// Removes trivial parameters and dead code, in place.
pub fn tidy(function: &mut Function) {
    let cfg = Cfg::new(function);
    parameters::remove_trivial(function, &cfg, |_, _| false);
    remove_dead_code(function, &cfg);
}

/// Leads each edge past a block that only jumps on.
fn skip_empty_blocks(function: &mut Function) {
    for block in function.reverse_postorder().into_iter().rev() {
        for index in 0..function.successors(block).count() {
            let between = &function.blocks[function.blocks[block].terminator.edges()[index].target];
            if let (Terminator::Jump(onward), [], []) =
                (&between.terminator, &between.parameters[..], &between.insts[..])
            {
                function.blocks[block].terminator.edges_mut()[index] = onward.clone();
            }
        }
    }
}

fn remove_dead_code(function: &mut Function, cfg: &Cfg) {
    let live = live_values(function, cfg);
    parameters::retain(function, cfg, |parameter| live[parameter]);
    for &block in &cfg.order {
        function.blocks[block].insts.retain(|&inst| {
            let inst = &function.insts[inst];
            inst.op.effect() == Effect::Writes || inst.results.iter().any(|&result| live[result])
        });
    }
}

/// The values that an effect, a branch or a returned value depends on.
pub fn live_values(function: &Function, cfg: &Cfg) -> SecondaryMap<Value, bool> {
    let mut needed: Vec<Value> = Vec::new();
    let mut position = SecondaryMap::<Value, usize>::new();
    for &block in &cfg.order {
        let effects = function.insts_in(block).filter(|inst| inst.op.effect() == Effect::Writes);
        needed.extend(effects.flat_map(|inst| &inst.operands));
        match &function.blocks[block].terminator {
            Terminator::Jump(_) => {}
            Terminator::Branch(condition, _) => needed.push(*condition),
            Terminator::Return(values) => needed.extend(values),
        }
        for (index, &parameter) in function.blocks[block].parameters.iter().enumerate() {
            position[parameter] = index;
        }
    }
    let mut live = SecondaryMap::with_capacity(function.value_count());
    while let Some(value) = needed.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        match *function.definition(value) {
            Definition::Result(inst) => needed.extend(&function.insts[inst].operands),
            Definition::Parameter(block) => {
                let edges =
                    cfg.predecessors(block).iter().flat_map(|&from| function.edges_between(from, block));
                needed.extend(edges.map(|edge| edge.arguments[position[value]]));
            }
            _ => {}
        }
    }
    live
}
