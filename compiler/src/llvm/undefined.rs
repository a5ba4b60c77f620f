//! What LLVM knows of poison and undefined behaviour.

use std::ffi::c_void;

use llvm_sys::prelude::{LLVMBool, LLVMValueRef};

use super::{Cast, Value, array, methods};

unsafe extern "C" {
    fn ferrocl_drop_promises(instruction: LLVMValueRef);
    fn ferrocl_has_promises(instruction: LLVMValueRef) -> LLVMBool;
    fn ferrocl_may_give_poison(instruction: LLVMValueRef) -> LLVMBool;
    fn ferrocl_is_safe_divisor(divisor: LLVMValueRef, is_signed: bool) -> LLVMBool;
    fn ferrocl_is_below(number: LLVMValueRef, limit: u32) -> LLVMBool;
    fn ferrocl_is_compound(constant: LLVMValueRef) -> LLVMBool;
    fn ferrocl_with_parts(constant: LLVMValueRef, parts: *mut LLVMValueRef) -> LLVMValueRef;
    fn ferrocl_dominators(function: LLVMValueRef) -> *mut c_void;
    fn ferrocl_dominates(tree: *mut c_void, first: LLVMValueRef, second: LLVMValueRef) -> LLVMBool;
    fn ferrocl_dispose_dominators(tree: *mut c_void);
}

impl<'c> Value<'c> {
    methods! {
        /// Whether this is a constant by which anything can be divided.
        pub fn is_safe_divisor(is_signed: bool) -> bool = ferrocl_is_safe_divisor;
        /// Whether each lane is plainly less than `limit`, taken as unsigned.
        pub fn is_below(limit: u32) -> bool = ferrocl_is_below;
        /// Whether this is a constant made of other constants.
        pub fn is_compound() -> bool = ferrocl_is_compound;
    }
    methods! {
        where Self::is_instruction;
        /// Drops an instruction's flags, and all its metadata but lines and the weights of branches.
        pub fn drop_promises() = ferrocl_drop_promises;
        /// Whether a flag, an attribute or metadata could make an instruction's result poison.
        pub fn has_promises() -> bool = ferrocl_has_promises;
        pub fn may_give_poison() -> bool = ferrocl_may_give_poison;
    }

    /// A compound constant like this one, with other operands and no flags.
    pub fn with_parts(self, parts: &[Self]) -> Self {
        assert!(self.is_compound() && parts.iter().all(Self::is_constant));
        assert_eq!(parts.len(), self.operands().count());
        // SAFETY: LLVM reads one part for each operand.
        unsafe { ferrocl_with_parts(self.0, array(parts)) }.cast_to()
    }

    pub fn is_partly_undefined(self) -> bool {
        self.is_undefined() || self.is_compound() && self.operands().any(Self::is_partly_undefined)
    }
}

/// Dead, like a handle, once the function's blocks change.
pub struct Dominators(*mut c_void);

impl Dominators {
    methods! {
        fn comes_first(first: Value, second: Value) -> bool = ferrocl_dominates;
    }

    pub fn dominates(&self, first: Value, second: Value) -> bool {
        assert!(first.is_instruction() && second.is_instruction());
        self.comes_first(first, second)
    }

    pub fn of(function: Value) -> Self {
        assert!(function.first_block().is_some());
        // SAFETY: this is a function with a body.
        Self(unsafe { ferrocl_dominators(function.0) })
    }
}

impl Drop for Dominators {
    fn drop(&mut self) {
        // SAFETY: the tree is ours.
        unsafe { ferrocl_dispose_dominators(self.0) }
    }
}
