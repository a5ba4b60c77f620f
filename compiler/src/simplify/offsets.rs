//! Finds the pointers that stay in the object from which they were derived.
//!
//! C says that all do, but programs add the distance between two buffers to a pointer, or an address to null.
//! Such a number has 64 bits. So an offset counts as *near* only if it is made of things on a list: narrower
//! numbers, ids and sizes, and constants and arguments that [`is_near`] accepts.

use std::ops::Range;

use ferrocl_abi::facts::{Facts, is_near};
use ferrocl_abi::signature::{ArgumentKind, Signature};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::Opcode::*;
use crate::llvm::{Form, Unit, Value, space};
use crate::primitive;

/// So little is left of a number after a mask of this many bits, or a shift that leaves no more.
const SAFE_BITS: u32 = 40;

pub struct Offsets<'c> {
    far: FxHashSet<Value<'c>>,
}

impl<'c> Offsets<'c> {
    pub fn new(unit: &Unit<'c>, kernel: Value<'c>, signature: &Signature, facts: &Facts) -> Self {
        let places = signature.arguments.iter().map(|argument| (argument.kind, u64::from(argument.offset)));
        let sources = Sources { unit, facts, arguments: kernel.parameters().zip(places).collect() };
        let values =
            unit.definitions().flat_map(|function| function.parameters().chain(function.instructions()));
        let mut pending: Vec<_> =
            values.filter(|&value| is_wide(value) && !sources.may_be_near(value)).collect();
        let mut far = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if far.insert(value) {
                pending.extend(
                    value
                        .users()
                        .filter(|&user| is_wide(user) && terms(user).is_some_and(|terms| !terms.is_empty())),
                );
            }
        }
        Self { far }
    }

    /// Whether an instruction adds to a pointer what may lead out of its object.
    pub fn leaves_object(&self, address: Value<'c>) -> bool {
        address.is(LLVMGetElementPtr)
            && address.operands().skip(1).any(|index| is_far_constant(index) || self.far.contains(&index))
    }

    /// Tells the importer which pointers to the host's memory may have left their object.
    pub fn mark(&self, unit: &Unit<'c>) {
        let is_hosts =
            |address: &Value| ![space::PRIVATE, space::LOCAL].contains(&address.ty().scalar().space());
        let (kind, node) = (unit.metadata_kind(primitive::FAR), unit.node(None, &[]));
        for address in unit.instructions().filter(|&address| self.leaves_object(address)).filter(is_hosts) {
            address.set_metadata(kind, node);
        }
    }
}

struct Sources<'a, 'c> {
    unit: &'a Unit<'c>,
    facts: &'a Facts,
    /// The kind of each parameter of the kernel, and its place in the argument block.
    arguments: FxHashMap<Value<'c>, (ArgumentKind, u64)>,
}

impl<'c> Sources<'_, 'c> {
    /// Whether a number is near if those among its terms are that are no constants.
    fn may_be_near(&self, number: Value<'c>) -> bool {
        let is_given = |start: u64| self.facts.are_near(start..start + self.unit.size_of(number.ty()));
        if !number.is_instruction() {
            return self.arguments.get(&number).is_some_and(|&(_, start)| is_given(start));
        }
        if number.is(LLVMLoad) {
            let (base, field) = field_of(number.operand(0));
            return match self.arguments.get(&base) {
                Some(&(ArgumentKind::Value, start)) => {
                    field.is_some_and(|field| is_given(start.wrapping_add_signed(field)))
                }
                _ => is_image_descriptor(base),
            };
        }
        terms(number).is_some_and(|terms| !terms.into_iter().any(|at| is_far_constant(number.operand(at))))
    }
}

/// The operands that must be near for an instruction's result to be. Nothing if it is not on the list.
fn terms(number: Value) -> Option<Range<u32>> {
    let constant = || number.operand(1).as_signed().map(|constant| constant as u64);
    let all = 0..number.operands().count() as u32;
    match number.opcode() {
        LLVMAnd | LLVMURem if constant().is_some_and(|mask| mask >> SAFE_BITS == 0) => Some(0..0),
        LLVMLShr | LLVMAShr if constant().is_some_and(|count| count >= (64 - SAFE_BITS).into()) => Some(0..0),
        // It may join the halves of an address.
        LLVMShl if constant().is_some_and(|count| count >= 31) => None,
        LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem | LLVMAnd | LLVMOr
        | LLVMXor | LLVMShl | LLVMLShr | LLVMAShr | LLVMZExt | LLVMSExt | LLVMTrunc | LLVMSelect
        | LLVMPHI | LLVMFreeze | LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector => Some(all),
        LLVMCall => {
            let callee = number.callee();
            let name = callee.name();
            let is_id = primitive::QUERIES.iter().any(|query| query.1 == name);
            let is_rounded = primitive::stood_for(&name).is_some();
            (is_id || is_rounded || callee.is_intrinsic()).then(|| 0..number.argument_count())
        }
        _ => None,
    }
}

fn is_wide(value: Value) -> bool {
    matches!(value.ty().scalar().form(), Form::Integer(33..))
}

fn is_far_constant(value: Value) -> bool {
    value.is_constant()
        && is_wide(value)
        && (0..value.ty().lanes())
            .any(|lane| !value.member(lane).unwrap_or(value).as_signed().is_some_and(is_near))
}

/// The base of an address, and its distance from there if that is plain to see.
fn field_of(address: Value<'_>) -> (Value<'_>, Option<i64>) {
    if !address.is(LLVMGetElementPtr) {
        return (address, Some(0));
    }
    let (base, earlier) = field_of(address.operand(0));
    let in_bytes = matches!(address.indexed_type().form(), Form::Integer(8));
    (base, earlier.zip(address.operand(1).as_signed().filter(|_| in_bytes)).map(|(a, b)| a.wrapping_add(b)))
}

fn is_image_descriptor(pointer: Value) -> bool {
    pointer.is_call() && pointer.callee().name().contains(primitive::OPAQUE)
}
