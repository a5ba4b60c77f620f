//! Inserts instructions.

use std::marker::PhantomData;

use llvm_sys::LLVMAtomicOrdering as Order;
use llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingSequentiallyConsistent as SEQUENTIAL;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBuilderRef;
use llvm_sys::{LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMRealPredicate};

use super::{Block, Cast, Opcode, Type, Unit, Value, array, methods};

pub struct Builder<'c>(LLVMBuilderRef, PhantomData<&'c ()>);

impl<'c> Builder<'c> {
    methods! {
        pub fn binary(opcode: Opcode, left: Value<'c>, right: Value<'c>) -> Value<'c> = LLVMBuildBinOp(c"");
        pub fn negate_float(value: Value<'c>) -> Value<'c> = LLVMBuildFNeg(c"");
        pub fn select(condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Value<'c>
            = LLVMBuildSelect(c"");
        pub fn freeze(value: Value<'c>) -> Value<'c> = LLVMBuildFreeze(c"");
        /// Gives the value itself if it has the type already.
        pub fn cast(opcode: Opcode, value: Value<'c>, to: Type<'c>) -> Value<'c> = LLVMBuildCast(c"");
        pub fn compare_floats(how: LLVMRealPredicate, left: Value<'c>, right: Value<'c>) -> Value<'c>
            = LLVMBuildFCmp(c"");
        pub fn compare(how: LLVMIntPredicate, left: Value<'c>, right: Value<'c>) -> Value<'c>
            = LLVMBuildICmp(c"");

        pub fn extract(vector: Value<'c>, lane: Value<'c>) -> Value<'c> = LLVMBuildExtractElement(c"");
        pub fn insert(vector: Value<'c>, element: Value<'c>, lane: Value<'c>) -> Value<'c>
            = LLVMBuildInsertElement(c"");
        pub fn shuffle(left: Value<'c>, right: Value<'c>, pattern: Value<'c>) -> Value<'c>
            = LLVMBuildShuffleVector(c"");
        pub fn field(structure: Value<'c>, index: u32) -> Value<'c> = LLVMBuildExtractValue(c"");
        pub fn set_field(structure: Value<'c>, value: Value<'c>, index: u32) -> Value<'c>
            = LLVMBuildInsertValue(c"");

        pub fn load(ty: Type<'c>, address: Value<'c>) -> Value<'c> = LLVMBuildLoad2(c"");
        pub fn store(value: Value<'c>, address: Value<'c>) -> Value<'c> = LLVMBuildStore;
        pub fn atomic(
            operation: LLVMAtomicRMWBinOp, address: Value<'c>, operand: Value<'c>, order: Order, is_one_thread: i32
        ) -> Value<'c> = LLVMBuildAtomicRMW;
        /// Gives the old value and whether it was replaced.
        pub fn compare_swap(
            address: Value<'c>, expected: Value<'c>, new: Value<'c>, success: Order, failure: Order, is_one_thread: i32
        ) -> Value<'c> = LLVMBuildAtomicCmpXchg;
        pub fn fence_with(order: Order, is_one_thread: i32) -> Value<'c> = LLVMBuildFence(c"");
        pub fn fence() -> Value<'c> = LLVMBuildFence(SEQUENTIAL, 0, c"");
        pub fn compiler_fence() -> Value<'c> = LLVMBuildFence(SEQUENTIAL, 1, c"");
        pub fn allocate(ty: Type<'c>) -> Value<'c> = LLVMBuildAlloca(c"");
        pub fn copy(to: Value<'c>, to_align: u32, from: Value<'c>, from_align: u32, bytes: Value<'c>)
            -> Value<'c> = LLVMBuildMemCpy;
        pub fn fill(to: Value<'c>, byte: Value<'c>, bytes: Value<'c>, align: u32) -> Value<'c> = LLVMBuildMemSet;

        pub fn move_to(block: Block<'c>) = LLVMPositionBuilderAtEnd;
        pub fn place(instruction: Value<'c>) = LLVMInsertIntoBuilder;
        pub fn phi(ty: Type<'c>) -> Value<'c> = LLVMBuildPhi(c"");
        pub fn jump(target: Block<'c>) -> Value<'c> = LLVMBuildBr;
        pub fn branch(condition: Value<'c>, yes: Block<'c>, no: Block<'c>) -> Value<'c> = LLVMBuildCondBr;
        fn finish_with_one(result: Value<'c>) -> Value<'c> = LLVMBuildRet;
        pub fn finish() -> Value<'c> = LLVMBuildRetVoid;
    }

    /// A builder in the value's context, with no place to insert at yet.
    pub fn near(value: Value<'c>) -> Self {
        // SAFETY: the context is live.
        Self(unsafe { LLVMCreateBuilderInContext(value.ty().context()) }, PhantomData)
    }

    pub fn before(instruction: Value<'c>) -> Self {
        let builder = Self::near(instruction);
        assert!(instruction.is_instruction());
        // SAFETY: this is an instruction.
        unsafe { LLVMPositionBuilderBefore(builder.0, instruction.0) };
        builder
    }

    /// Gives a declared function its first block.
    pub fn define(function: Value<'c>) -> Self {
        let builder = Self::near(function);
        builder.move_to(function.append_block());
        builder
    }

    pub fn equal(&self, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        self.compare(LLVMIntPredicate::LLVMIntEQ, left, right)
    }

    pub fn offset(&self, pointer: Value<'c>, bytes: Value<'c>) -> Value<'c> {
        let byte = bytes.ty().scalar().integers(8);
        // SAFETY: LLVM reads one index.
        unsafe { LLVMBuildGEP2(self.0, byte.0, pointer.0, array(&[bytes]), 1, c"".as_ptr()) }.cast_to()
    }

    pub fn call(&self, function: Value<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        assert!(function.is_function());
        let (ty, count) = (function.value_type(), arguments.len() as u32);
        // SAFETY: LLVM only reads the array.
        let call: Value =
            unsafe { LLVMBuildCall2(self.0, ty.0, function.0, array(arguments), count, c"".as_ptr()) }
                .cast_to();
        call.set_call_convention(function.convention());
        call
    }

    /// The same integers of 32 or 64 bits, behind a fence that no pass looks through. It costs no instruction.
    pub fn opaque(&self, unit: &Unit<'c>, integers: Value<'c>) -> Value<'c> {
        let ty = integers.ty();
        let floats = self.cast(Opcode::LLVMBitCast, integers, ty.floats(ty.bits()));
        let fenced = self.call(unit.intrinsic("llvm.arithmetic.fence", &[floats.ty()]), &[floats]);
        self.cast(Opcode::LLVMBitCast, fenced, ty)
    }

    /// Returns, with several results as a structure.
    pub fn finish_with(&self, results: &[Value<'c>]) -> Value<'c> {
        match results {
            [] => self.finish(),
            [only] => self.finish_with_one(*only),
            // SAFETY: LLVM only reads the array.
            _ => unsafe { LLVMBuildAggregateRet(self.0, array(results), results.len() as u32) }.cast_to(),
        }
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is ours.
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}
