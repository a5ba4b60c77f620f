//! Lets what is known of samplers and images pass the casts behind which LLVM cannot see them.

use ferrocl_protocol::facts::Facts;
use ferrocl_protocol::signature::{ArgumentKind, Signature};

use crate::llvm::{Opcode, Place, Unit, Value};
use crate::primitive;

/// Works on the casts that inlining has brought together with their source.
pub fn reveal<'c>(unit: &Unit<'c>, kernel: Value<'c>, signature: &Signature, facts: &Facts) {
    let known = |source: Value<'c>| {
        let position = kernel.parameters().position(|parameter| parameter == source)?;
        let &(_, bits) = facts.arguments.iter().find(|fact| fact.0 as usize == position)?;
        Some((signature.arguments[position].kind, bits))
    };
    if let Some(literal) = unit.function(primitive::SAMPLER_LITERAL) {
        for attribute in ["memory", "nounwind", "willreturn"] {
            literal.add_attribute(Place::Function, attribute, 0);
        }
    }
    let casts = unit.functions().filter(|function| function.name().contains(primitive::OPAQUE));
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

fn literal_sampler(value: Value) -> Option<u64> {
    (value.is_call() && value.callee().name() == primitive::SAMPLER_LITERAL)
        .then(|| value.operand(0).integer())
}
