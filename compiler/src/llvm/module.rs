//! Whole modules: reading, linking, writing and running passes.

use std::ffi::{CStr, CString, c_void};
use std::iter::successors;
use std::mem::ManuallyDrop;
use std::{ptr, slice};

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::*;
use llvm_sys::target::{
    LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMOffsetOfElement,
    LLVMPreferredAlignmentOfGlobal,
};
use llvm_sys::target_machine::LLVMTargetMachineRef;
use llvm_sys::transforms::pass_builder::*;

use super::Context;
use super::text::take_message;
use super::{Cast, Form, Type, Value, array, methods};

/// An owned module.
pub struct Unit<'c>(pub(super) LLVMModuleRef, &'c Context);

impl<'c> Unit<'c> {
    methods! {
        fn first_function() -> Option<Value<'c>> = LLVMGetFirstFunction;
        fn first_variable() -> Option<Value<'c>> = LLVMGetFirstGlobal;
        fn add_function(name: &CStr, ty: Type<'c>) -> Value<'c> = LLVMAddFunction;
        pub fn add_variable(ty: Type<'c>, name: &CStr) -> Value<'c> = LLVMAddGlobal;
        pub fn add_note(list: &CStr, node: Value<'c>) = LLVMAddNamedMetadataOperand;
        /// The number of nodes in a named list.
        pub fn note_count(list: &CStr) -> u32 = LLVMGetNamedMetadataNumOperands;
    }

    /// # Safety
    /// `module` belongs to `context`, and nothing else owns it.
    pub unsafe fn adopt(context: &'c Context, module: LLVMModuleRef) -> Self {
        Self(module, context)
    }

    /// An empty module for a target.
    pub fn new(context: &'c Context, triple: &CStr, layout: &CStr) -> Self {
        // SAFETY: LLVM copies the strings.
        unsafe {
            let module = LLVMModuleCreateWithNameInContext(c"program".as_ptr(), context.raw());
            LLVMSetDataLayout(module, layout.as_ptr());
            LLVMSetTarget(module, triple.as_ptr());
            Self(module, context)
        }
    }

    /// An empty module for the same target.
    pub fn sibling(&self) -> Self {
        // SAFETY: the module owns the string.
        Self::new(self.1, unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }, self.layout())
    }

    fn layout(&self) -> &CStr {
        // SAFETY: the module owns the string.
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.0)) }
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

    pub fn parse(context: &'c Context, layout: &CStr, assembly: &str) -> Result<Self, String> {
        let text = format!("target datalayout = \"{}\"\n{assembly}", layout.to_string_lossy());
        let (mut module, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the parser borrows the buffer, and gives either a module or a message.
        unsafe {
            let buffer = copy_to_buffer(text.as_bytes());
            let failed = LLVMParseIRInContext2(context.raw(), buffer, &mut module, &mut message);
            LLVMDisposeMemoryBuffer(buffer);
            if failed == 0 { Ok(Self(module, context)) } else { Err(take_message(message)) }
        }
    }

    /// Parses assembly as a module for the same target.
    pub fn parse_sibling(&self, assembly: &str) -> Result<Self, String> {
        Self::parse(self.1, self.layout(), assembly)
    }

    /// Moves in what `other` exports, and whatever else of it is used.
    pub fn link(&self, other: Self) -> Result<(), String> {
        // SAFETY: the linker destroys `other`, whether it succeeds or not.
        reporting(self.1, || unsafe { LLVMLinkModules2(self.0, ManuallyDrop::new(other).0) })
    }

    pub fn bitcode(&self) -> Vec<u8> {
        // SAFETY: the buffer is ours.
        unsafe { take_buffer(LLVMWriteBitcodeToMemoryBuffer(self.0)) }
    }

    pub fn verify(&self) -> Result<(), String> {
        let mut message = ptr::null_mut();
        // SAFETY: the verifier always gives a message.
        let (failed, message) = unsafe {
            let failed =
                LLVMVerifyModule(self.0, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message);
            (failed, take_message(message))
        };
        if failed == 0 { Ok(()) } else { Err(message) }
    }

    /// Runs a list of passes, written as for `opt -passes`, with no knowledge of any target.
    pub fn run(&self, passes: &str) {
        self.run_for(ptr::null_mut(), passes);
    }

    pub(super) fn run_for(&self, machine: LLVMTargetMachineRef, passes: &str) {
        // SAFETY: all are live.
        run_passes(passes, |list, options| unsafe { LLVMRunPasses(self.0, list.as_ptr(), machine, options) });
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

    pub fn has_generic_pointers(&self) -> bool {
        self.instructions().flat_map(Value::operands).any(|operand| operand.ty().is_generic())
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

    /// An intrinsic, at the types that it is overloaded on.
    pub fn intrinsic(&self, name: &str, overloads: &[Type<'c>]) -> Value<'c> {
        // SAFETY: LLVM reads that many bytes, and that many types.
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            assert_ne!(id, 0, "LLVM has no intrinsic {name}");
            LLVMGetIntrinsicDeclaration(self.0, id, array(overloads), overloads.len()).cast_to()
        }
    }

    pub fn size_of(&self, ty: Type<'c>) -> u64 {
        // SAFETY: that the type has a size is a condition of use.
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    pub fn alignment_of(&self, ty: Type<'c>) -> u32 {
        // SAFETY: that the type has a size is a condition of use.
        unsafe { LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.0), ty.0) }
    }

    pub fn variable_alignment(&self, variable: Value<'c>) -> u32 {
        assert!(variable.is_variable());
        // SAFETY: this is a variable.
        unsafe { LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(self.0), variable.0) }
    }

    /// The offset and type of each member of a vector, array or structure.
    pub fn members(&self, ty: Type<'c>) -> Vec<(u64, Type<'c>)> {
        let repeat =
            |element, count| (0..count).map(|index| (index * self.size_of(element), element)).collect();
        match ty.form() {
            Form::Vector(element, lanes) => repeat(element, lanes.into()),
            Form::Array(element, length) => repeat(element, length),
            Form::Struct(fields) => {
                // SAFETY: the type is a structure, and the index is that of one of its fields.
                let offset =
                    |index| unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.0), ty.0, index) };
                (0..).zip(fields).map(|(index, field)| (offset(index), field)).collect()
            }
            _ => Vec::new(),
        }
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
        // SAFETY: LLVM reads that many bytes.
        unsafe { LLVMGetMDKindIDInContext(self.1.raw(), name.as_ptr().cast(), name.len() as u32) }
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
}

impl Drop for Unit<'_> {
    fn drop(&mut self) {
        // SAFETY: the module is ours.
        unsafe { LLVMDisposeModule(self.0) }
    }
}

impl Value<'_> {
    /// Like [`Unit::run`], for one function.
    pub fn run(self, passes: &str) {
        assert!(self.is_function());
        // SAFETY: this is a function.
        run_passes(passes, |list, options| unsafe {
            LLVMRunPassesOnFunction(self.0, list.as_ptr(), ptr::null_mut(), options)
        });
    }
}

fn run_passes(passes: &str, run: impl FnOnce(&CStr, LLVMPassBuilderOptionsRef) -> LLVMErrorRef) {
    let list = CString::new(passes).expect("a list of passes is text");
    // SAFETY: the options and the message are each freed once, after their last use.
    unsafe {
        let options = LLVMCreatePassBuilderOptions();
        let error = run(&list, options);
        LLVMDisposePassBuilderOptions(options);
        if !error.is_null() {
            let message = LLVMGetErrorMessage(error);
            let reason = CStr::from_ptr(message).to_string_lossy().into_owned();
            LLVMDisposeErrorMessage(message);
            panic!("bad list of passes {passes}: {reason}");
        }
    }
}

fn copy_to_buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    // SAFETY: LLVM copies that many bytes.
    unsafe {
        LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c"program".as_ptr())
    }
}

/// # Safety
/// Nothing else owns `buffer`, and it is not used again.
pub(super) unsafe fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    // SAFETY: the buffer is read within its size, then freed.
    unsafe {
        let bytes =
            slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        bytes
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
