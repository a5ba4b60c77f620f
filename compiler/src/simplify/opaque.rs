//! Lets what is known of samplers and images pass the casts behind which LLVM cannot see them.

use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::{ArgumentKind, Signature};

use crate::llvm::{Opcode, Unit, Value};
use crate::primitive;

/// Works on the casts that inlining has brought together with their source.
pub fn reveal<'c>(unit: &Unit<'c>, kernel: Value<'c>, signature: &Signature, facts: &Facts) {
    let known = |source: Value<'c>| {
        let position = kernel.parameters().position(|parameter| parameter == source)?;
        let &(_, bits) = facts.arguments.iter().find(|fact| fact.0 as usize == position)?;
        Some((signature.arguments[position].kind, bits))
    };
    let casts = unit.functions().filter(is_cast);
    for cast in casts.flat_map(Value::users).collect::<Vec<_>>() {
        let source = cast.operand(0);
        match literal_sampler(source).map(|bits| (ArgumentKind::Sampler, bits)).or_else(|| known(source)) {
            Some((ArgumentKind::Sampler, bits)) => cast.replace(cast.ty().integer(bits)),
            // The layout is the descriptor's first field.
            Some((ArgumentKind::Image(..), layout)) => {
                for load in cast.users().filter(|user| user.is(Opcode::LLVMLoad)).collect::<Vec<_>>() {
                    load.replace(load.ty().integer(layout));
                }
            }
            _ => {}
        }
    }
}

fn is_cast(function: &Value) -> bool {
    function.name().contains(primitive::OPAQUE)
}

fn literal_sampler(value: Value) -> Option<u64> {
    let bits = (value.is_call() && is_cast(&value.callee())).then(|| value.operand(0))?;
    bits.is_integer().then(|| bits.integer())
}
