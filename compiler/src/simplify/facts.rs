//! Tells LLVM what a variant may assume of its arguments and its range.

use std::collections::HashMap;

use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::Signature;

use crate::llvm::{Builder, TypeKind, Unit, Value};
use crate::primitive;

pub fn fix_integers(kernel: Value, facts: &Facts) {
    for &(position, bits) in
        facts.arguments.iter().filter(|(position, _)| *position < kernel.parameter_count())
    {
        let parameter = kernel.parameter(position);
        let ty = parameter.ty();
        if ty.kind() == TypeKind::LLVMIntegerTypeKind {
            parameter.replace_uses(ty.integer(bits & (u64::MAX >> (64 - ty.bits()))));
        }
    }
}

/// Replaces each work-item query by a constant, or by one call at the start that carries its range.
pub fn answer_queries<'c>(unit: &Unit<'c>, kernel: Value<'c>, signature: &Signature, facts: &Facts) {
    let facts = &Facts { local_size: facts.local_size.or(signature.required_local_size), ..facts.clone() };
    for (query, name) in primitive::QUERIES {
        let Some(function) = unit.function(name) else { continue };
        let mut answers = HashMap::new();
        for call in function.users().collect::<Vec<_>>() {
            let arguments: Vec<_> = call.operands().take(call.argument_count() as usize).collect();
            let dim = arguments.first().map_or(0, |dim| dim.integer() as usize);
            let answer = answers.entry(dim).or_insert_with(|| {
                if let Some(answer) = query.answer(dim, facts) {
                    return call.ty().integer(answer);
                }
                let answer = Builder::before(kernel.first_instruction()).call(function, &arguments);
                answer.add_range(query.range(dim, facts));
                answer
            });
            call.replace(*answer);
        }
    }
}
