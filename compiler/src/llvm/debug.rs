//! What the debug information says of instructions and variables, through `debug.cpp`.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use llvm_sys::prelude::LLVMValueRef;

use super::Value;

/// LLVM keeps one copy of each text, so its address tells it from others.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Text<'c>(*const u8, usize, PhantomData<&'c [u8]>);

impl<'c> Text<'c> {
    pub fn bytes(self) -> &'c [u8] {
        // SAFETY: the text belongs to the context, and an empty one is not null.
        unsafe { slice::from_raw_parts(self.0, self.1) }
    }
}

#[repr(C)]
pub struct DebugLocation<'c> {
    pub file: Text<'c>,
    /// The whole file's, or empty.
    pub source: Text<'c>,
    pub line: u32,
    pub column: u32,
}

unsafe extern "C" {
    fn ferrocl_debug_location(instruction: LLVMValueRef, location: *mut DebugLocation) -> bool;
    fn ferrocl_variable_name(variable: LLVMValueRef) -> Text<'static>;
}

impl<'c> Value<'c> {
    pub fn debug_location(self) -> Option<DebugLocation<'c>> {
        assert!(self.is_instruction());
        let mut location = MaybeUninit::uninit();
        // SAFETY: this is an instruction, and the call sets the location if it returns true.
        unsafe { ferrocl_debug_location(self.0, location.as_mut_ptr()).then(|| location.assume_init()) }
    }

    /// Of a global variable or an `alloca`.
    pub fn name_in_source(self) -> Option<String> {
        // SAFETY: the call takes any value.
        let name = unsafe { ferrocl_variable_name(self.0) }.bytes();
        (!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned())
    }
}
