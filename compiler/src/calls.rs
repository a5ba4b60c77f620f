//! Walks the call graph.

use std::collections::HashMap;

use crate::llvm::{Unit, Value};

/// One for each call.
pub fn callees(function: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    function.calls().map(|call| call.callee()).filter(Value::is_function)
}

/// The functions that `root` reaches, declarations too, each after those that it calls and `root` last.
///
/// Fails with a function that reaches itself.
pub fn bottom_up(root: Value<'_>) -> Result<Vec<Value<'_>>, Value<'_>> {
    let mut order = Vec::new();
    let mut finished = HashMap::from([(root, false)]);
    let mut path = vec![(root, callees(root))];
    while let Some((function, remaining)) = path.last_mut() {
        let Some(callee) = remaining.next() else {
            finished.insert(*function, true);
            order.push(*function);
            path.pop();
            continue;
        };
        match finished.get(&callee) {
            Some(true) => {}
            Some(false) => return Err(callee),
            None => {
                finished.insert(callee, false);
                path.push((callee, callees(callee)));
            }
        }
    }
    Ok(order)
}

/// All functions, in groups of those that reach each other. A group comes after those that it calls.
pub fn groups<'c>(unit: &Unit<'c>) -> Vec<Vec<Value<'c>>> {
    let mut search = Search::default();
    unit.functions().for_each(|function| _ = search.visit(function));
    search.groups
}

/// Whether the functions of one of the [`groups`] are recursive.
pub fn is_cycle(group: &[Value]) -> bool {
    group.len() > 1 || callees(group[0]).any(|callee| callee == group[0])
}

/// Tarjan's search for strongly connected components.
#[derive(Default)]
struct Search<'c> {
    /// The functions that have been met and have no group yet.
    open: Vec<Value<'c>>,
    /// Each function's place among those, or past all places once it has a group.
    places: HashMap<Value<'c>, usize>,
    groups: Vec<Vec<Value<'c>>>,
}

impl<'c> Search<'c> {
    /// The earliest place that the function reaches.
    fn visit(&mut self, function: Value<'c>) -> usize {
        if let Some(&place) = self.places.get(&function) {
            return place;
        }
        let place = self.open.len();
        self.places.insert(function, place);
        self.open.push(function);
        let earliest = callees(function).map(|callee| self.visit(callee)).fold(place, usize::min);
        if earliest == place {
            let group = self.open.split_off(place);
            self.places.extend(group.iter().map(|&member| (member, usize::MAX)));
            self.groups.push(group);
        }
        earliest
    }
}
