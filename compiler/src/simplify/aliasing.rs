//! Tells LLVM which accesses cannot overlap, as types of its type-based alias analysis, which nothing else uses.
//!
//! Each address space has a type. A buffer has a subtype of its own, which goes only to the accesses that are
//! seen to stay in it. Any other access may overlap them all.

use std::collections::hash_map::Entry;

use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::{ArgumentKind, Signature};
use rustc_hash::FxHashMap;

use super::offsets::Offsets;
use crate::llvm::{Opcode, Unit, Value, space};

pub fn separate_memory<'c>(unit: &Unit<'c>, kernel: Value<'c>, signature: &Signature, facts: &Facts) {
    let (kind, zero) = (unit.metadata_kind("tbaa"), unit.long().zero());
    let subtype = |name: &str, parent| unit.node(Some(name), &[parent, zero]);
    let tag =
        |ty, is_immutable: bool| unit.node(None, &[ty, ty, zero, unit.long().integer(is_immutable.into())]);
    let root = unit.node(Some("spaces"), &[]);
    let [private, local, global, constant] =
        ["private", "local", "global", "constant"].map(|name| subtype(name, root));
    // One buffer may be given both as `constant` and as `global`.
    let constants_stay =
        facts.disjoint || signature.arguments.iter().all(|argument| argument.kind != ArgumentKind::Constant);
    let spaces = [
        (space::PRIVATE, tag(private, false)),
        (space::LOCAL, tag(local, false)),
        (space::GLOBAL, tag(global, false)),
        (space::CONSTANT, if constants_stay { tag(constant, true) } else { tag(global, false) }),
    ];
    let buffers = match facts.disjoint {
        true => buffers_of_pointers(kernel, &Offsets::new(unit, kernel, signature, facts)),
        false => FxHashMap::default(),
    };
    let of_buffers: Vec<_> = (0..kernel.parameter_count())
        .map(|position| tag(subtype(&position.to_string(), global), false))
        .collect();
    for access in unit.instructions() {
        let Some(address) = access.address() else { continue };
        let of_space = spaces.iter().find(|(space, _)| *space == address.ty().space()).map(|&(_, tag)| tag);
        if let Some(tag) = buffers.get(&address).map(|&position| of_buffers[position]).or(of_space) {
            access.set_metadata(kind, tag);
        }
    }
}

/// The position of the argument that a pointer surely points into.
fn buffers_of_pointers<'c>(kernel: Value<'c>, offsets: &Offsets<'c>) -> FxHashMap<Value<'c>, usize> {
    let is_global = |value: &Value| value.ty().is_pointer() && value.ty().space() == space::GLOBAL;
    let bases = |pointer: Value<'c>| -> Vec<_> {
        match pointer.opcode() {
            Opcode::LLVMGetElementPtr if !offsets.leaves_object(pointer) => vec![pointer.operand(0)],
            Opcode::LLVMPHI | Opcode::LLVMSelect | Opcode::LLVMFreeze => {
                pointer.operands().filter(is_global).collect()
            }
            _ => Vec::new(),
        }
    };
    // Each pointer takes the first buffer that reaches it. Those with any other base are then taken out again.
    let mut buffers = FxHashMap::default();
    let mut pending: Vec<_> =
        kernel.parameters().zip(0..).filter(|(parameter, _)| is_global(parameter)).collect();
    while let Some((pointer, position)) = pending.pop() {
        if let Entry::Vacant(entry) = buffers.entry(pointer) {
            entry.insert(position);
            pending.extend(pointer.users().filter(is_global).map(|user| (user, position)));
        }
    }
    let mut doubtful: Vec<_> = buffers.keys().copied().filter(Value::is_instruction).collect();
    while let Some(pointer) = doubtful.pop() {
        let (bases, own) = (bases(pointer), buffers.get(&pointer));
        if own.is_some() && (bases.is_empty() || bases.iter().any(|base| buffers.get(base) != own)) {
            buffers.remove(&pointer);
            doubtful.extend(pointer.users().filter(is_global));
        }
    }
    buffers
}
