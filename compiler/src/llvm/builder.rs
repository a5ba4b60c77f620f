//! Inserts instructions.

use std::marker::PhantomData;

use inkwell::llvm_sys::LLVMIntPredicate;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMBuilderRef;

use super::{Cast, Opcode, Type, Value, methods};

pub struct Builder<'c>(LLVMBuilderRef, PhantomData<&'c ()>);

impl<'c> Builder<'c> {
    methods! {
        pub fn binary(opcode: Opcode, left: Value<'c>, right: Value<'c>) -> Value<'c> = LLVMBuildBinOp(c"");
        pub fn negate_float(value: Value<'c>) -> Value<'c> = LLVMBuildFNeg(c"");
        pub fn select(condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Value<'c> = LLVMBuildSelect(c"");
        fn compare(how: LLVMIntPredicate, left: Value<'c>, right: Value<'c>) -> Value<'c> = LLVMBuildICmp(c"");
        pub fn allocate(ty: Type<'c>) -> Value<'c> = LLVMBuildAlloca(c"");
        pub fn copy(to: Value<'c>, to_align: u32, from: Value<'c>, from_align: u32, bytes: Value<'c>) -> Value<'c>
            = LLVMBuildMemCpy;
        pub fn finish() -> Value<'c> = LLVMBuildRetVoid;
    }

    fn near(value: Value<'c>) -> Self {
        // SAFETY: the context is live.
        Self(unsafe { LLVMCreateBuilderInContext(value.ty().context()) }, PhantomData)
    }

    pub fn before(instruction: Value<'c>) -> Self {
        let builder = Self::near(instruction);
        // SAFETY: both are live.
        unsafe { LLVMPositionBuilderBefore(builder.0, instruction.0) };
        builder
    }

    /// Gives a declared function its first block.
    pub fn define(function: Value<'c>) -> Self {
        let builder = Self::near(function);
        // SAFETY: all are live.
        unsafe {
            let block = LLVMAppendBasicBlockInContext(function.ty().context(), function.0, c"".as_ptr());
            LLVMPositionBuilderAtEnd(builder.0, block);
        }
        builder
    }

    pub fn equal(&self, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        self.compare(LLVMIntPredicate::LLVMIntEQ, left, right)
    }

    pub fn call(&self, function: Value<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let (start, count) = (arguments.as_ptr() as *mut _, arguments.len() as u32);
        // SAFETY: a `Value` is a transparent `LLVMValueRef`, and LLVM only reads the array.
        unsafe { LLVMBuildCall2(self.0, function.value_type().0, function.0, start, count, c"".as_ptr()) }
            .cast_to()
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is ours.
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}
