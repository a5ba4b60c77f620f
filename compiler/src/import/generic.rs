//! Generic pointers whose space is only known at run time.
//!
//! In a module that has any, every pointer has a tag in its highest bits, which no address uses: the position of
//! its space in [`GENERIC_SPACES`]. So a pointer has the same bits in each space and as an integer. An access takes
//! the tag off, and one through a generic pointer branches on it.

use ferrocl_ir::{Arith, Edge, IntCondition, Scalar, Terminator, Value};
use llvm_sys::LLVMOpcode::{self, *};

use super::Result;
use super::builder::SharedBuilder;
use super::function::FunctionImporter;
use super::number::{Kind, Numbers, flatten, limb_types, unflatten};
use crate::llvm::{self, Unit, space};
use crate::primitive::GENERIC_SPACES;

const TAG_SHIFT: u64 = 62;

fn tag(space: u32) -> u64 {
    GENERIC_SPACES.iter().position(|&known| known == space).unwrap_or(0) as u64
}

/// The spaces that a generic pointer of the module can have, global memory last. None if it has no such pointer.
pub fn possible_spaces(unit: &Unit) -> Vec<u32> {
    /// Whether a pointer of this space becomes generic, or a number, or goes to memory.
    fn escapes(value: llvm::Value, space: u32) -> bool {
        let is_expression = |operand: &llvm::Value| operand.is_constant() && operand.operation().is_some();
        let is_in_space = |ty: llvm::Type| ty.is_pointer() && ty.space() == space;
        matches!(value.operation(), Some(LLVMAddrSpaceCast | LLVMPtrToInt | LLVMStore))
            && is_in_space(value.operand(0).ty().scalar())
            || value.operands().filter(is_expression).any(|operand| escapes(operand, space))
    }
    let is_possible =
        |&space: &u32| space == space::GLOBAL || unit.instructions().any(|value| escapes(value, space));
    GENERIC_SPACES.into_iter().rev().filter(|_| unit.has_generic_pointers()).filter(is_possible).collect()
}

impl SharedBuilder {
    pub fn tag_of(&self, pointer: Value) -> Value {
        self.fit(self.arith_with(Arith::LShr, self.bits_of(pointer), TAG_SHIFT), Scalar::I32)
    }

    /// The address that a pointer stands for, whichever its space is.
    pub fn without_tag(&self, pointer: Value) -> Value {
        self.bitcast(self.arith_with(Arith::And, self.bits_of(pointer), (1 << TAG_SHIFT) - 1), Scalar::Ptr)
    }
}

impl<'m> FunctionImporter<'_, 'm> {
    fn tag_bits(&self, space: u32) -> Option<u64> {
        Some(tag(space) << TAG_SHIFT).filter(|&bits| bits != 0 && !self.module.generic_spaces.is_empty())
    }

    /// The pointer to an address in some space.
    pub fn tagged(&self, address: Value, space: u32) -> Value {
        self.tag_bits(space).map_or(address, |bits| self.builder.displace(address, bits))
    }

    /// The address that a pointer stands for.
    pub fn untagged(&mut self, pointer: Value, space: u32) -> Value {
        let (Some(bits), builder) = (self.tag_bits(space), self.builder) else { return pointer };
        *self
            .addresses
            .entry((builder.block(), pointer))
            .or_insert_with(|| builder.displace(pointer, bits.wrapping_neg()))
    }

    /// The pointer of some space that an integer stands for, whether that has the tag or not. Null stays null.
    pub fn pointer_from(&self, integer: Value, space: u32) -> Value {
        let builder = self.builder;
        let tagged = self.tag_bits(space).map_or(integer, |bits| {
            let is_null = builder.compare_with(IntCondition::Eq, integer, 0);
            builder.select(is_null, integer, builder.arith_with(Arith::Or, integer, bits))
        });
        builder.bitcast(tagged, Scalar::Ptr)
    }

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
        for space in self.module.generic_spaces.clone() {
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
