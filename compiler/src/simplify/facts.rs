//! Tells LLVM what a variant may assume of its arguments and its range.

use std::collections::HashMap;
use std::ops::Range;

use ferrocl_abi::MAX_GROUP_SIZE;
use ferrocl_abi::facts::{COMPACT_LIMIT, Facts};
use ferrocl_abi::signature::Signature;
use ferrocl_ir::Query;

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
    let local_size = facts.local_size.or(signature.required_local_size);
    for (query, name) in primitive::QUERIES {
        let Some(function) = unit.function(name) else { continue };
        let mut answers = HashMap::new();
        for call in function.users().collect::<Vec<_>>() {
            let arguments: Vec<_> = call.operands().take(call.argument_count() as usize).collect();
            let dim = arguments.first().map_or(0, |dim| dim.integer() as usize);
            let answer = answers.entry(dim).or_insert_with(|| {
                let range = range(query, dim, facts, local_size);
                if range.end - range.start == 1 {
                    return call.ty().integer(range.start);
                }
                let answer = Builder::before(kernel.first_instruction()).call(function, &arguments);
                answer.add_range(range);
                answer
            });
            call.replace(*answer);
        }
    }
}

fn range(query: Query, dim: usize, facts: &Facts, local_size: Option<[u32; 3]>) -> Range<u64> {
    let limit = if facts.compact { COMPACT_LIMIT } else { u64::MAX - 1 };
    let local = local_size.map(|size| u64::from(size[dim]).max(1));
    let global = facts.global_size_in(dim).map(|size| size.clamp(1, limit));
    let groups = global.zip(local).map(|(global, local)| global.div_ceil(local));
    let most_local = global.unwrap_or(limit).min(MAX_GROUP_SIZE as u64);
    let most_groups = global.unwrap_or(limit).div_ceil(local.unwrap_or(1));
    let size = |known: Option<u64>, most: u64| known.map_or(1..most + 1, |size| size..size + 1);
    match query {
        Query::GlobalId => 0..global.filter(|_| facts.zero_offset).unwrap_or(limit + 1),
        Query::LocalId => 0..local.unwrap_or(most_local),
        Query::GroupId => 0..most_groups,
        Query::LinearId => {
            0..local_size.map_or(MAX_GROUP_SIZE as u64, |size| size.map(u64::from).iter().product()).max(2)
        }
        Query::GlobalSize => size(global, limit),
        Query::LocalSize => size(local, most_local),
        Query::GroupCount => size(groups, most_groups),
        Query::GlobalOffset => 0..if facts.zero_offset { 1 } else { limit + 1 },
        Query::WorkDim => size(facts.work_dim.map(u64::from), 3),
    }
}
