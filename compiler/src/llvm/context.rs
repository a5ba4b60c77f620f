//! The owner of types, constants and modules.

use llvm_sys::core::{LLVMContextCreate, LLVMContextDispose};
use llvm_sys::prelude::LLVMContextRef;

pub struct Context(LLVMContextRef);

impl Context {
    pub fn create() -> Self {
        // SAFETY: this has no preconditions.
        Self(unsafe { LLVMContextCreate() })
    }

    pub fn raw(&self) -> LLVMContextRef {
        self.0
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: whatever lives in the context borrows it, and so is gone.
        unsafe { LLVMContextDispose(self.0) }
    }
}
