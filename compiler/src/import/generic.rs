//! Generic pointers whose space is only known at run time.
//!
//! Such a pointer has a tag in its highest bits, which no address uses: the position of its space in
//! [`GENERIC_SPACES`]. An access branches on the tag.

use ferrocl_ir::{Arith, Edge, IntCondition, Op, Scalar, Terminator, Value};
use inkwell::llvm_sys::LLVMOpcode::{self, *};

use super::Result;
use super::builder::Builder;
use super::function::FunctionImporter;
use super::number::{Kind, Numbers, flatten, limb_types, unflatten};
use crate::llvm::{self, Unit, space};
use crate::primitive::GENERIC_SPACES;

const TAG_SHIFT: u64 = 62;

fn tag(space: u32) -> u64 {
    GENERIC_SPACES.iter().position(|&known| known == space).unwrap_or(0) as u64
}

/// The spaces that a generic pointer of the module can have, global memory last.
pub fn possible_spaces(unit: &Unit) -> Vec<u32> {
    fn converts(value: llvm::Value, space: u32) -> bool {
        let is_expression = |operand: &llvm::Value| operand.is_constant() && operand.operation().is_some();
        value.named_source().is_some_and(|source| source.ty().space() == space)
            || value.operands().filter(is_expression).any(|operand| converts(operand, space))
    }
    let is_possible =
        |&space: &u32| space == space::GLOBAL || unit.instructions().any(|value| converts(value, space));
    GENERIC_SPACES.into_iter().rev().filter(is_possible).collect()
}

impl Builder {
    pub fn tag_of(&self, pointer: Value) -> Value {
        self.fit(self.arith_with(Arith::LShr, self.bits_of(pointer), TAG_SHIFT), Scalar::I32)
    }

    /// The pointer in its named space, whichever that is.
    pub fn untagged(&self, pointer: Value) -> Value {
        self.bitcast(self.arith_with(Arith::And, self.bits_of(pointer), (1 << TAG_SHIFT) - 1), Scalar::Ptr)
    }

    /// Changes the space of a pointer. Null stays null.
    pub fn convert_pointer(&self, pointer: Value, from: u32, to: u32) -> Value {
        let change = match (from, to) {
            (named, space::GENERIC) => tag(named) << TAG_SHIFT,
            (space::GENERIC, named) => (tag(named) << TAG_SHIFT).wrapping_neg(),
            _ => 0,
        };
        if change == 0 {
            return pointer;
        }
        let moved = self.op(Op::PtrAdd, &[pointer, self.constant(Scalar::I64, change)], Scalar::Ptr);
        self.select(self.compare_with(IntCondition::Eq, pointer, 0), pointer, moved)
    }
}

impl<'m> FunctionImporter<'_, 'm> {
    /// Imports an instruction once for each space that its generic addresses can have.
    pub fn in_each_space(&mut self, instruction: llvm::Value<'m>, opcode: LLVMOpcode) -> Result<Numbers> {
        let positions = match opcode {
            LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg => 0..1,
            LLVMStore => 1..2,
            LLVMCall if instruction.callee().name().starts_with("llvm.mem") => 0..2,
            _ => 0..0,
        };
        let is_open = |address: &llvm::Value<'m>| {
            address.ty().is_generic() && !self.assumed_spaces.contains_key(address)
        };
        let Some(address) = positions.map(|position| instruction.operand(position)).find(is_open) else {
            return self.instruction(instruction, opcode);
        };
        let (builder, kinds) = (self.builder, Kind::list(instruction.ty())?);
        let (found, join) = (builder.tag_of(self.scalar(address)?.value()), builder.add_block());
        let unit = self.module.unit;
        for space in self.module.generic_spaces.get_or_insert_with(|| possible_spaces(unit)).clone() {
            let other = builder.add_block();
            if space != space::GLOBAL {
                builder.leave_if(builder.compare_with(IntCondition::Ne, found, tag(space)), Edge::to(other));
            }
            self.assumed_spaces.insert(address, space);
            let arguments = flatten(&self.in_each_space(instruction, opcode)?);
            builder.terminate(Terminator::Jump(Edge { target: join, arguments }));
            builder.move_to(other);
        }
        self.assumed_spaces.remove(&address);
        builder.move_to(join);
        Ok(unflatten(&kinds, &builder.add_parameters(join, &limb_types(&kinds))))
    }
}
