//! Copies functions for their constant arguments, until no call leads to recursion.

use std::collections::{HashMap, HashSet};

use super::{Budget, redirect, shield};
use crate::limits::RECURSION_DEPTH;
use crate::llvm::{Opcode, Place, Value};

/// A function, and those of its arguments that are constant.
type Case<'c> = (Value<'c>, Vec<Option<Value<'c>>>);

pub struct Copies<'c> {
    /// The functions that lead to recursion.
    unsettled: HashSet<Value<'c>>,
    /// A copy is absent while it is being settled.
    made: HashMap<Case<'c>, Option<Value<'c>>>,
    budget: Budget,
}

impl<'c> Copies<'c> {
    pub fn new(unsettled: HashSet<Value<'c>>, budget: Budget) -> Self {
        Self { unsettled, made: HashMap::new(), budget }
    }

    /// Leaves `function` with no call that leads to recursion, if it can.
    pub fn settle(&mut self, function: Value<'c>, depth: u32) -> Option<()> {
        'folded: loop {
            shield::fold(function);
            for call in function.calls() {
                if !self.unsettled.contains(&call.callee()) {
                    continue;
                }
                let copy = self.copy_for(call, depth)?;
                redirect(call, copy);
                // The result may decide about later calls.
                if let Some(result) = constant_result(copy) {
                    call.replace_uses(result);
                    continue 'folded;
                }
            }
            return Some(());
        }
    }

    fn copy_for(&mut self, call: Value<'c>, depth: u32) -> Option<Value<'c>> {
        let callee = call.callee();
        let constant = |index| {
            let is_copied = callee.attribute(Place::Parameter(index), "byval").is_some();
            Some(call.operand(index)).filter(|argument| argument.is_known() && !is_copied)
        };
        let case = (callee, (0..callee.parameter_count()).map(constant).collect::<Vec<_>>());
        if let Some(&made) = self.made.get(&case) {
            return made;
        }
        if depth == RECURSION_DEPTH {
            return None;
        }
        let copy = self.budget.copy(callee)?;
        for (parameter, argument) in copy.parameters().zip(&case.1) {
            argument.inspect(|&argument| parameter.replace_uses(argument));
        }
        self.made.insert(case.clone(), None);
        self.settle(copy, depth + 1)?;
        self.made.insert(case, Some(copy));
        Some(copy)
    }
}

fn constant_result(function: Value<'_>) -> Option<Value<'_>> {
    let returns = function.blocks().map(|block| block.terminator()).filter(|last| last.is(Opcode::LLVMRet));
    let mut results = returns.flat_map(Value::operands);
    results.next().filter(|&first| first.is_known() && results.all(|other| other == first))
}
