//! Copies of functions and blocks.

use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::{Block, Cast, Opcode, Value, methods};

unsafe extern "C" {
    fn ferrocl_copy_function(function: LLVMValueRef) -> LLVMValueRef;
    fn ferrocl_inline_call(call: LLVMValueRef) -> bool;
    fn ferrocl_absorb_successor(block: LLVMBasicBlockRef);
}

impl Value<'_> {
    methods! {
        where Self::is_function;
        /// Another function of the same module.
        pub fn copy_function() -> Self = ferrocl_copy_function;
    }
    methods! {
        where Self::is_call;
        /// Puts the callee's body in the place of a call. Tells whether it could.
        pub fn inline_call() -> bool = ferrocl_inline_call;
    }
}

impl Block<'_> {
    methods! {
        where |block| block.terminator().is(Opcode::LLVMBr) && block.successors().count() == 1;
        /// Replaces a jump by a copy of its target, which returns.
        pub fn absorb_successor() = ferrocl_absorb_successor;
    }
}
