//! Decides which functions are inlined.
//!
//! Inlined code is specialized, and keeps its caller's arrays in registers, but every later pass pays for
//! each copy. So the functions whose copies add least go first, until a budget is spent.

use std::collections::{HashMap, HashSet};

use ferrocl_abi::facts::Effort;
use ferrocl_protocol::message::Failure;

use super::size;
use crate::limits::OPERATIONS;
use crate::llvm::{Place, Unit, Value, space};
use crate::{calls, primitive};

/// What a call costs besides moving its arguments, in operations.
const CALL: u64 = 10;

/// How many operations inlining may add to a kernel.
fn budget(effort: Effort) -> u64 {
    match effort {
        Effort::Quick => 1500,
        Effort::Thorough => 16_000,
    }
}

/// Inlines what only the kernel may hold.
pub fn required<'c>(unit: &Unit<'c>, kernel: Value<'c>) -> Result<(), Failure> {
    let graph = Graph::new(unit, kernel);
    graph.least_plan(kernel)?;
    apply(unit, graph.0.iter().filter(|node| node.belongs_in_kernel));
    Ok(())
}

pub fn within_budget<'c>(unit: &Unit<'c>, kernel: Value<'c>, effort: Effort) -> Result<(), Failure> {
    let graph = Graph::new(unit, kernel);
    let least = graph.least_plan(kernel)?;
    let allowances =
        std::iter::successors(Some(budget(effort)), |&allowance| (allowance > 1).then_some(allowance / 2));
    let mut plans = allowances.map(|allowance| graph.plan(allowance));
    let plan = plans.find(|plan| plan.size <= least.size.saturating_add(budget(effort))).unwrap_or(least);
    apply(unit, graph.0.iter().zip(plan.inlined).filter_map(|(node, inlined)| inlined.then_some(node)));
    Ok(())
}

fn apply<'a, 'c: 'a>(unit: &Unit<'c>, nodes: impl Iterator<Item = &'a Node<'c>>) {
    unit.definitions().for_each(|function| function.remove_attribute(Place::Function, "alwaysinline"));
    for function in nodes.map(|node| node.function) {
        function
            .users()
            .filter(Value::is_call)
            .chain([function])
            .for_each(|holder| holder.remove_attribute(Place::Function, "noinline"));
        function.add_attribute(Place::Function, "alwaysinline", 0);
    }
    unit.run("always-inline,globaldce");
}

/// The defined functions, each after those that it calls.
struct Graph<'c>(Vec<Node<'c>>);

struct Node<'c> {
    function: Value<'c>,
    size: u64,
    /// One for each call that it makes.
    callees: Vec<usize>,
    call_count: u64,
    /// A function that is no larger than this is always inlined.
    call_cost: u64,
    belongs_in_kernel: bool,
    /// What its attributes ask for.
    wish: Option<bool>,
}

struct Inlining {
    inlined: Vec<bool>,
    /// Of all the functions that remain.
    size: u64,
}

impl<'c> Graph<'c> {
    fn new(unit: &Unit<'c>, kernel: Value<'c>) -> Self {
        let primitives = primitive::QUERIES.map(|(_, name)| name).into_iter().chain([primitive::BARRIER]);
        let locals = unit.variables().filter(|variable| variable.ty().space() == space::LOCAL);
        let anchors = primitives
            .filter_map(|name| unit.function(name))
            .chain(primitive::lane_operations(unit))
            .chain(locals);
        let anchored: HashSet<_> = anchors.flat_map(Value::using_functions).collect();

        let functions =
            calls::bottom_up(kernel).unwrap_or_else(|function| panic!("{} is recursive", function.name()));
        let mut positions = HashMap::new();
        let mut nodes: Vec<Node> = Vec::new();
        for function in functions.into_iter().filter(|function| !function.is_declaration()) {
            let callees: Vec<usize> =
                function.calls().filter_map(|call| positions.get(&call.callee()).copied()).collect();
            callees.iter().for_each(|&callee| nodes[callee].call_count += 1);
            let is_anchored =
                anchored.contains(&function) || callees.iter().any(|&callee| nodes[callee].belongs_in_kernel);
            let has = |attribute| function.attribute(Place::Function, attribute).is_some();
            positions.insert(function, nodes.len());
            nodes.push(Node {
                function,
                size: size::of(function.instructions()),
                callees,
                call_count: 0,
                call_cost: CALL
                    + function
                        .parameters()
                        .map(|value| u64::from(value.ty().width().unwrap_or(1)))
                        .sum::<u64>(),
                belongs_in_kernel: is_anchored && function != kernel,
                wish: (has("alwaysinline") || has("noinline")).then(|| has("alwaysinline")),
            });
        }
        Self(nodes)
    }

    fn least_plan(&self, kernel: Value) -> Result<Inlining, Failure> {
        Some(self.plan(0)).filter(|plan| plan.size <= OPERATIONS).ok_or_else(|| {
            Failure::Rejected(format!(
                "kernel '{}' inlines to more than the limit of {OPERATIONS} operations",
                kernel.name()
            ))
        })
    }

    /// Inlines each function whose copies add at most `allowance` operations.
    fn plan(&self, allowance: u64) -> Inlining {
        let mut plan = Inlining { inlined: Vec::new(), size: 0 };
        let mut sizes: Vec<u64> = Vec::new();
        for node in &self.0 {
            let inlined_callees = node.callees.iter().filter(|&&callee| plan.inlined[callee]);
            let size =
                inlined_callees.fold(node.size, |size, &callee| size.saturating_add(sizes[callee] - 1));
            let is_cheap =
                size <= node.call_cost || size.saturating_mul(node.call_count.saturating_sub(1)) <= allowance;
            let inlined = node.call_count > 0 && (node.belongs_in_kernel || node.wish.unwrap_or(is_cheap));
            if !inlined {
                plan.size = plan.size.saturating_add(size);
            }
            plan.inlined.push(inlined);
            sizes.push(size);
        }
        plan
    }
}
