//! What the driver takes for granted in a program. A checksum shows only that no accident has changed it.

use std::collections::HashSet;

use ferrocl_abi::ALIGNMENT;
use ferrocl_abi::signature::{ArgumentKind, SUB_GROUP_SIZES, Signature};

use crate::program::{Program, ProgramKind, Segment};

/// Says what in a program contradicts the rest. The bitcode is the compiler's to judge.
pub fn check(program: &Program) -> Result<(), String> {
    if program.kind != ProgramKind::Executable && (!program.kernels.is_empty() || program.segment.is_some()) {
        return Err("only an executable has kernels or variables".into());
    }
    let mut names = HashSet::new();
    for signature @ Signature { name, .. } in program.entries() {
        if name.contains('\0') || !names.insert(name) {
            return Err(format!("{name:?} does not name one kernel"));
        }
        check_arguments(signature)
            .and_then(|()| check_groups(signature))
            .map_err(|fault| format!("kernel `{name}` {fault}"))?;
    }
    program.segment.iter().try_for_each(check_segment)
}

/// Arguments follow each other with no more than padding between them, and fill their block.
fn check_arguments(signature: &Signature) -> Result<(), String> {
    let mut end = 0;
    for (index, argument) in signature.arguments.iter().enumerate() {
        let (offset, size) = (u64::from(argument.offset), u64::from(argument.size));
        let is_sized = matches!(argument.kind, ArgumentKind::Integer | ArgumentKind::Value)
            || (size == size_of::<u64>() as u64 && offset.is_multiple_of(size));
        if !is_sized || !(end..end + ALIGNMENT as u64).contains(&offset) {
            return Err(format!("has argument {index} of {size} bytes at offset {offset}"));
        }
        end = offset + size;
    }
    if end != signature.argument_bytes.into() {
        return Err(format!("has {end} bytes of arguments in a block of {}", signature.argument_bytes));
    }
    Ok(())
}

fn check_groups(signature: &Signature) -> Result<(), String> {
    if !SUB_GROUP_SIZES.contains(&signature.sub_group_size()) {
        return Err(format!("requires sub-groups of {}", signature.sub_group_size()));
    }
    let mut counts = signature.required_local_size.iter().flatten().chain(&signature.required_sub_groups);
    if counts.any(|&count| count == 0) {
        return Err("requires an empty work-group".into());
    }
    Ok(())
}

fn check_segment(Segment { size, contents, pointers, constructor }: &Segment) -> Result<(), String> {
    if *size > Segment::MAX_BYTES {
        return Err(format!("{size} bytes of variables exceed {}", Segment::MAX_BYTES));
    }
    let pieces = contents.iter().map(|(offset, bytes)| (offset, bytes.len()));
    for (offset, length) in pieces.chain(pointers.iter().map(|(offset, _)| (offset, size_of::<u64>()))) {
        if offset.saturating_add(length as u64) > *size {
            return Err(format!("{length} bytes at offset {offset} lie outside the {size} of the variables"));
        }
    }
    if constructor.as_ref().is_some_and(|constructor| !constructor.arguments.is_empty()) {
        return Err("the constructor has arguments".into());
    }
    Ok(())
}
