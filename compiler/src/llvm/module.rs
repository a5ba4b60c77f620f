//! Whole modules: reading, linking, writing and running passes.

use std::ffi::{CStr, CString, c_void};
use std::iter::successors;
use std::mem::ManuallyDrop;
use std::{ptr, slice};

use inkwell::context::Context;
use inkwell::llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use inkwell::llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::{LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMGetModuleDataLayout};
use inkwell::llvm_sys::transforms::pass_builder::*;
use inkwell::module::Module;

use super::{Cast, Type, Value, methods};

/// An owned module.
pub struct Unit<'c>(LLVMModuleRef, &'c Context);

impl<'c> Unit<'c> {
    methods! {
        fn first_function() -> Option<Value<'c>> = LLVMGetFirstFunction;
        fn first_variable() -> Option<Value<'c>> = LLVMGetFirstGlobal;
        fn add_function(name: &CStr, ty: Type<'c>) -> Value<'c> = LLVMAddFunction;
        pub fn add_note(list: &CStr, node: Value<'c>) = LLVMAddNamedMetadataOperand;
        /// The number of nodes in a named list.
        pub fn note_count(list: &CStr) -> u32 = LLVMGetNamedMetadataNumOperands;
    }

    /// # Safety
    /// `module` belongs to `context`, and nothing else owns it.
    pub unsafe fn adopt(context: &'c Context, module: LLVMModuleRef) -> Self {
        Self(module, context)
    }

    /// An empty module for the same target.
    pub fn sibling(&self) -> Self {
        // SAFETY: LLVM copies the strings.
        unsafe {
            let module = LLVMModuleCreateWithNameInContext(c"program".as_ptr(), self.1.raw());
            LLVMSetDataLayout(module, LLVMGetDataLayoutStr(self.0));
            LLVMSetTarget(module, LLVMGetTarget(self.0));
            Self(module, self.1)
        }
    }

    pub fn read(context: &'c Context, bitcode: &[u8]) -> Result<Self, String> {
        let mut module = ptr::null_mut();
        // SAFETY: the parser borrows the buffer, and is done with it when it returns.
        reporting(context, || unsafe {
            let buffer = copy_to_buffer(bitcode);
            let failed = LLVMParseBitcodeInContext2(context.raw(), buffer, &mut module);
            LLVMDisposeMemoryBuffer(buffer);
            failed
        })?;
        Ok(Self(module, context))
    }

    /// Leaves each function's body unread until a link needs it.
    pub fn read_lazily(context: &'c Context, bitcode: &[u8]) -> Result<Self, String> {
        let mut module = ptr::null_mut();
        // SAFETY: the module takes over the buffer.
        reporting(context, || unsafe {
            LLVMGetBitcodeModuleInContext2(context.raw(), copy_to_buffer(bitcode), &mut module)
        })?;
        Ok(Self(module, context))
    }

    /// Parses assembly as a module for the same target.
    pub fn parse_sibling(&self, assembly: &str) -> Result<Self, String> {
        let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the parser borrows the buffer, and gives either a module or a message.
        unsafe {
            let layout = CStr::from_ptr(LLVMGetDataLayoutStr(self.0)).to_string_lossy();
            let buffer = copy_to_buffer(format!("target datalayout = \"{layout}\"\n{assembly}").as_bytes());
            let failed = LLVMParseIRInContext2(self.1.raw(), buffer, &mut module, &mut message);
            LLVMDisposeMemoryBuffer(buffer);
            if failed == 0 { Ok(Self(module, self.1)) } else { Err(take_message(message)) }
        }
    }

    /// Moves in what `other` exports, and whatever else of it is used.
    pub fn link(&self, other: Self) -> Result<(), String> {
        // SAFETY: the linker destroys `other`, whether it succeeds or not.
        reporting(self.1, || unsafe { LLVMLinkModules2(self.0, ManuallyDrop::new(other).0) })
    }

    pub fn bitcode(&self) -> Vec<u8> {
        // SAFETY: the buffer is read within its size, then freed.
        unsafe {
            let buffer = LLVMWriteBitcodeToMemoryBuffer(self.0);
            let bytes =
                slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            bytes
        }
    }

    /// Runs a list of passes, written as for `opt -passes`, with no knowledge of any target.
    pub fn run(&self, passes: &str) {
        let list = CString::new(passes).expect("a list of passes is text");
        // SAFETY: the options and the message are each freed once, after their last use.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(self.0, list.as_ptr(), ptr::null_mut(), options);
            LLVMDisposePassBuilderOptions(options);
            if !error.is_null() {
                let message = LLVMGetErrorMessage(error);
                let reason = CStr::from_ptr(message).to_string_lossy().into_owned();
                LLVMDisposeErrorMessage(message);
                panic!("bad list of passes {passes}: {reason}");
            }
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        successors(self.first_function(), Value::next_function)
    }

    pub fn definitions(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        self.functions().filter(|function| !function.is_declaration())
    }

    /// The instructions of all functions. The one in hand may be erased.
    pub fn instructions(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        self.functions().flat_map(Value::instructions)
    }

    pub fn variables(&self) -> impl Iterator<Item = Value<'c>> + use<'c> {
        successors(self.first_variable(), Value::next_variable)
    }

    pub fn function(&self, name: &str) -> Option<Value<'c>> {
        // SAFETY: LLVM reads that many bytes.
        unsafe { LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len()) }.cast_to()
    }

    /// The function of this name, which is added if there is none.
    pub fn declare(&self, name: &str, ty: Type<'c>) -> Value<'c> {
        let add = || self.add_function(&CString::new(name).expect("a name is text"), ty);
        self.function(name).unwrap_or_else(add)
    }

    /// The overload of an intrinsic for one type.
    pub fn intrinsic(&self, name: &str, mut ty: Type<'c>) -> Value<'c> {
        // SAFETY: LLVM reads that many bytes, and one type.
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            LLVMGetIntrinsicDeclaration(self.0, id, &mut ty.0, 1).cast_to()
        }
    }

    pub fn size_of(&self, ty: Type<'c>) -> u64 {
        // SAFETY: both are live.
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    pub fn alignment_of(&self, ty: Type<'c>) -> u32 {
        // SAFETY: both are live.
        unsafe { LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    pub fn void(&self) -> Type<'c> {
        // SAFETY: the context is live.
        unsafe { LLVMVoidTypeInContext(self.1.raw()) }.cast_to()
    }

    pub fn long(&self) -> Type<'c> {
        // SAFETY: the context is live.
        unsafe { LLVMInt64TypeInContext(self.1.raw()) }.cast_to()
    }

    pub fn pointer(&self, space: u32) -> Type<'c> {
        // SAFETY: the context is live.
        unsafe { LLVMPointerTypeInContext(self.1.raw(), space) }.cast_to()
    }

    pub fn metadata_kind(&self, name: &str) -> u32 {
        self.1.get_kind_id(name)
    }

    /// A metadata node with a name, if there is one, and then `operands`.
    pub fn node(&self, name: Option<&str>, operands: &[Value<'c>]) -> Value<'c> {
        let context = self.1.raw();
        // SAFETY: LLVM copies the name and the array.
        unsafe {
            let name = name.map(|name| LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len()));
            let operands = operands.iter().map(|operand| LLVMValueAsMetadata(operand.0));
            let mut all: Vec<_> = name.into_iter().chain(operands).collect();
            LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, all.as_mut_ptr(), all.len())).cast_to()
        }
    }

    pub fn into_module(self) -> Module<'c> {
        // SAFETY: ownership moves to the result.
        unsafe { Module::new(ManuallyDrop::new(self).0) }
    }
}

impl Drop for Unit<'_> {
    fn drop(&mut self) {
        // SAFETY: the module is ours.
        unsafe { LLVMDisposeModule(self.0) }
    }
}

fn copy_to_buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    // SAFETY: LLVM copies that many bytes.
    unsafe {
        LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c"program".as_ptr())
    }
}

/// # Safety
/// `message` comes from LLVM, and is not used again.
unsafe fn take_message(message: *mut std::ffi::c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// Collects the diagnostics of a call that returns whether it failed. Left alone, LLVM would exit.
fn reporting(context: &Context, call: impl FnOnce() -> LLVMBool) -> Result<(), String> {
    extern "C" fn collect(diagnostic: LLVMDiagnosticInfoRef, messages: *mut c_void) {
        // SAFETY: `messages` is the vector below, which outlives the handler.
        unsafe {
            (*messages.cast::<Vec<String>>()).push(take_message(LLVMGetDiagInfoDescription(diagnostic)))
        }
    }
    let mut messages = Vec::<String>::new();
    // SAFETY: the handler is removed before the vector is used again.
    let failed = unsafe {
        LLVMContextSetDiagnosticHandler(context.raw(), Some(collect), (&raw mut messages).cast());
        let failed = call();
        LLVMContextSetDiagnosticHandler(context.raw(), None, ptr::null_mut());
        failed
    };
    if failed == 0 { Ok(()) } else { Err(messages.join("\n")) }
}
