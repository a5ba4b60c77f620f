//! Inline assembly without instructions, which programs use to restrain an optimizer.

use crate::llvm::{Builder, Form, Unit, Value};

/// Other assembly stays, to be reported.
pub fn remove_empty(unit: &Unit) {
    for call in unit.instructions().filter(Value::is_call) {
        if let Some([text, constraints]) = call.callee().assembly()
            && text.lines().all(is_blank)
        {
            replace(call, &constraints.split_terminator(',').collect::<Vec<_>>());
        }
    }
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || ["#", "//"].iter().any(|comment| line.trim().starts_with(comment))
}

/// An output has the value of the input that shares its place, and is otherwise left alone or zero.
///
/// Outputs come first among the constraints. Those marked `*` are in memory, and have their address among the
/// arguments. The others make up the result. An input that shares a place gives its number.
fn replace(call: Value, constraints: &[&str]) {
    let is_result = |constraint: &&&str| constraint.starts_with('=') && !constraint.contains('*');
    let is_argument = |constraint: &&&str| !is_result(constraint) && !constraint.starts_with('~');
    let builder = Builder::before(call);
    let mut result = (!matches!(call.ty().form(), Form::Void)).then(|| call.ty().zero());
    for (constraint, input) in constraints.iter().filter(is_argument).zip(call.operands()) {
        let Ok(place) = constraint.parse::<usize>() else { continue };
        let field = constraints[..place].iter().filter(is_result).count();
        match result {
            Some(whole) if is_result(&&constraints[place]) => {
                let has_fields = constraints.iter().filter(is_result).count() > 1;
                let output = if has_fields { builder.field(whole, field as u32) } else { whole };
                if output.ty() != input.ty() {
                    return;
                }
                result = Some(if has_fields { builder.set_field(whole, input, field as u32) } else { input });
            }
            _ => _ = builder.store(input, call.operand((place - field) as u32)),
        }
    }
    // A loop around it may be waiting for memory to change.
    if constraints.iter().any(|&constraint| constraint == "~{memory}" || constraint.starts_with("=*")) {
        builder.fence();
    }
    result.inspect(|&result| call.replace_uses(result));
    call.erase();
}
