//! From an executable's bitcode to a module with one kernel, ready to be imported.
//!
//! In the result the kernel holds every barrier, operation of a sub-group, work-item query and use of a local
//! variable. Its by-value aggregates are `constant` pointers into the argument block, no parameter is `byval`,
//! and no instruction has a fast-math flag.

mod aliasing;
mod checked;
mod define;
mod entry;
mod facts;
mod float;
mod groups;
mod guard;
mod inline;
mod load;
mod lockstep;
mod offsets;
mod opaque;
mod optimize;
mod size;
mod spaces;
mod unroll;

use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::Signature;
use ferrocl_ir::check::Routine;
use ferrocl_ir::target::Target;
use ferrocl_protocol::message::Failure;

use self::offsets::Offsets;
use crate::front::Mode;
use crate::llvm::Context;
use crate::llvm::{Unit, Value};
use crate::{ordering, primitive};

/// Optimizes the kernel for `facts`. With `None` it does only what the importer needs.
pub fn simplify<'c>(
    context: &'c Context,
    bitcode: &[u8],
    signature: &Signature,
    facts: Option<&Facts>,
    target: &Target,
) -> Result<Unit<'c>, Failure> {
    let whole_groups = !signature.allows_partial_groups || facts.is_some_and(|facts| facts.whole_groups);
    let is_checked = facts.is_some_and(|facts| facts.checked);
    let brackets = if is_checked { checked::brackets(signature) } else { [None; 2] };
    let exists = (signature.observes_groups && !whole_groups).then_some(groups::EXISTS);
    let extra = brackets.into_iter().flatten().chain(exists).chain(Routine::names().filter(|_| is_checked));
    let unit = load::kernel(context, bitcode, &signature.name, &extra.collect::<Vec<_>>())
        .map_err(Failure::Internal)?;
    let mode = Mode::of(&unit);
    lockstep::mark_steps(&unit, signature);
    groups::flatten(&unit, signature, facts.filter(|_| is_checked || !mode.unoptimized))
        .map_err(Failure::Internal)?;

    // No fact is known yet, so every variant settles on the same operations.
    unit.run("function(lower-expect,mem2reg)");
    answer(&unit, primitive::HAS_FMA, target.has_fma.into());
    answer(&unit, primitive::RELAXED_MATH, mode.relaxed_math.into());
    answer(&unit, primitive::WHOLE_GROUPS, whole_groups.into());
    answer(&unit, primitive::SUB_GROUP_SIZE, signature.sub_group_size());
    float::settle(&unit, target);
    define::everything(&unit).map_err(Failure::Internal)?;
    guard::against_false_assumptions(&unit);
    let kernel = entry::wrap(&unit, signature, brackets);

    match facts {
        None => inline::required(&unit, kernel)?,
        Some(facts) if is_checked => {
            checked::prepare(&unit, kernel)?;
            facts::answer_queries(&unit, kernel, signature, facts);
        }
        Some(facts) => {
            match mode.unoptimized {
                true => inline::required(&unit, kernel)?,
                false => specialize(&unit, kernel, signature, facts)?,
            }
            Offsets::new(&unit, kernel, signature, facts).mark(&unit);
        }
    }
    ordering::attach(&unit);
    Ok(unit)
}

fn specialize<'c>(
    unit: &Unit<'c>,
    kernel: Value<'c>,
    signature: &Signature,
    facts: &Facts,
) -> Result<(), Failure> {
    facts::fix_integers(kernel, facts);
    optimize::before_inlining(unit);
    inline::within_budget(unit, kernel, facts.effort)?;
    ordering::attach(unit);
    facts::answer_queries(unit, kernel, signature, facts);
    opaque::reveal(unit, kernel, signature, facts);
    spaces::resolve(unit);
    optimize::after_inlining(unit, facts.effort, || {
        aliasing::separate_memory(unit, kernel, signature, facts)
    });
    // Unrolling has taken more pointers out of memory.
    spaces::resolve(unit);
    Ok(())
}

/// Replaces the calls of a primitive by which built-ins ask how they are compiled.
fn answer(unit: &Unit, question: &str, value: u32) {
    for call in unit.function(question).into_iter().flat_map(Value::users) {
        call.replace(call.ty().integer(value.into()));
    }
}
