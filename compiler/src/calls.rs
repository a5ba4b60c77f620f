//! Walks the call graph.

use std::collections::HashMap;

use crate::llvm::Value;

/// The functions that `root` reaches, declarations too, each after those that it calls and `root` last.
///
/// Fails with a function that reaches itself.
pub fn bottom_up(root: Value<'_>) -> Result<Vec<Value<'_>>, Value<'_>> {
    let mut order = Vec::new();
    let mut finished = HashMap::from([(root, false)]);
    let mut path = vec![(root, root.calls())];
    while let Some((function, calls)) = path.last_mut() {
        let Some(callee) = calls.map(|call| call.callee()).find(Value::is_function) else {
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
                path.push((callee, callee.calls()));
            }
        }
    }
    Ok(order)
}
