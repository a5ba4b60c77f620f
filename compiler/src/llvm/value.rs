//! Values and blocks.

use std::borrow::Cow;
use std::iter::successors;
use std::slice;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Cast, Linkage, Opcode, Type, handle, methods};

handle! {
    /// A function, variable, parameter, instruction, constant or metadata node.
    Value(LLVMValueRef)
}
handle!(Block(LLVMBasicBlockRef));
handle!(Use(LLVMUseRef));

unsafe extern "C" {
    fn ferrocl_clear_fast_math(instruction: LLVMValueRef);
    fn ferrocl_infer_spaces(function: LLVMValueRef);
    fn ferrocl_split_block(instruction: LLVMValueRef);
}

impl<'c> Value<'c> {
    methods! {
        pub fn ty() -> Type<'c> = LLVMTypeOf;
        pub fn replace_uses(replacement: Self) = LLVMReplaceAllUsesWith;
        pub fn operand(index: u32) -> Self = LLVMGetOperand;
        fn operand_count() -> i32 = LLVMGetNumOperands;
        fn first_use() -> Option<Use<'c>> = LLVMGetFirstUse;
        pub fn is_function() -> bool = LLVMIsAFunction;
        pub fn is_variable() -> bool = LLVMIsAGlobalVariable;
        pub fn is_instruction() -> bool = LLVMIsAInstruction;
        pub fn is_constant() -> bool = LLVMIsConstant;
        pub fn is_call() -> bool = LLVMIsACallInst;
        pub fn is_string() -> bool = LLVMIsAMDString;
        /// The value of a constant integer.
        pub fn integer() -> u64 = LLVMConstIntGetZExtValue;

        /// The type of a function, or of a variable's contents.
        pub fn value_type() -> Type<'c> = LLVMGlobalGetValueType;
        pub fn is_declaration() -> bool = LLVMIsDeclaration;
        pub fn linkage() -> Linkage = LLVMGetLinkage;
        pub fn set_linkage(linkage: Linkage) = LLVMSetLinkage;
        pub fn set_alignment(bytes: u32) = LLVMSetAlignment;
        pub(super) fn next_function() -> Option<Self> = LLVMGetNextFunction;
        pub(super) fn next_variable() -> Option<Self> = LLVMGetNextGlobal;

        pub fn convention() -> u32 = LLVMGetFunctionCallConv;
        pub fn set_convention(convention: u32) = LLVMSetFunctionCallConv;
        fn intrinsic_id() -> u32 = LLVMGetIntrinsicID;
        pub fn first_block() -> Option<Block<'c>> = LLVMGetFirstBasicBlock;
        pub fn parameter_count() -> u32 = LLVMCountParams;
        pub fn parameter(index: u32) -> Self = LLVMGetParam;

        /// Of an instruction. Any other value has none, so ask [`Self::is_instruction`] first.
        pub fn opcode() -> Opcode = LLVMGetInstructionOpcode;
        pub fn block() -> Block<'c> = LLVMGetInstructionParent;
        pub fn next() -> Option<Self> = LLVMGetNextInstruction;
        pub fn erase() = LLVMInstructionEraseFromParent;
        pub fn is_atomic() -> bool = LLVMIsAtomic;
        pub fn allocated_type() -> Type<'c> = LLVMGetAllocatedType;
        pub fn set_metadata(kind: u32, node: Self) = LLVMSetMetadata;
        pub fn has_metadata(kind: u32) -> bool = LLVMGetMetadata;
        pub fn has_fast_math() -> bool = LLVMCanValueUseFastMathFlags;
        pub fn fast_math() -> u32 = LLVMGetFastMathFlags;
        pub fn clear_fast_math() = ferrocl_clear_fast_math;

        /// Gives the accesses of a function the named spaces that their generic pointers are seen to come from.
        pub fn infer_spaces() = ferrocl_infer_spaces;
        /// Makes an instruction the first of a block, which no pass joins to the one before.
        pub fn split_block() = ferrocl_split_block;
        pub fn callee() -> Self = LLVMGetCalledValue;
        pub fn called_type() -> Type<'c> = LLVMGetCalledFunctionType;
        pub fn argument_count() -> u32 = LLVMGetNumArgOperands;
        pub fn set_call_convention(convention: u32) = LLVMSetInstructionCallConv;

        fn successor_count() -> u32 = LLVMGetNumSuccessors;
        fn successor(index: u32) -> Block<'c> = LLVMGetSuccessor;
    }

    pub fn name(&self) -> Cow<'_, str> {
        let mut length = 0;
        // SAFETY: LLVM gives that many bytes, which stay until the value is renamed.
        String::from_utf8_lossy(unsafe {
            let start = LLVMGetValueName2(self.0, &mut length);
            slice::from_raw_parts(start.cast(), length)
        })
    }

    pub fn rename(&self, name: &str) {
        // SAFETY: LLVM copies the bytes.
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    /// The text of a metadata string.
    pub fn string(&self) -> String {
        assert!(self.is_string());
        let mut length = 0;
        // SAFETY: for a metadata string, LLVM gives that many bytes.
        let bytes =
            unsafe { slice::from_raw_parts(LLVMGetMDString(self.0, &mut length).cast(), length as usize) };
        String::from_utf8_lossy(bytes).into_owned()
    }

    /// Of a function or variable.
    pub fn attach_node(&self, kind: u32, node: Self) {
        // SAFETY: both are live.
        unsafe { LLVMGlobalSetMetadata(self.0, kind, LLVMValueAsMetadata(node.0)) }
    }

    /// The operands of the metadata node that a function or variable has under `kind`.
    pub fn attachment(&self, kind: &str) -> Option<Vec<Self>> {
        let mut count = 0;
        // SAFETY: the entries are read within their count, and freed once.
        let node: Option<Self> = unsafe {
            let context = LLVMGetTypeContext(self.ty().0);
            let kind = LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32);
            let entries = LLVMGlobalCopyAllMetadata(self.0, &mut count);
            let index =
                (0..count as u32).find(|&index| LLVMValueMetadataEntriesGetKind(entries, index) == kind);
            let node = index.map(|index| LLVMValueMetadataEntriesGetMetadata(entries, index));
            LLVMDisposeValueMetadataEntries(entries);
            node.map(|node| LLVMMetadataAsValue(context, node).cast_to())
        };
        node.map(|node| node.operands().collect())
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.is_instruction() && self.opcode() == opcode
    }

    /// Where an instruction loads or stores, if it does.
    pub fn address(self) -> Option<Self> {
        match self.opcode() {
            Opcode::LLVMLoad => Some(self.operand(0)),
            Opcode::LLVMStore => Some(self.operand(1)),
            _ => None,
        }
    }

    /// The operand, if this converts a pointer of a named space to a generic one.
    pub fn named_source(self) -> Option<Self> {
        (self.operation() == Some(Opcode::LLVMAddrSpaceCast) && self.ty().is_generic())
            .then(|| self.operand(0))
    }

    pub fn is_intrinsic(self) -> bool {
        self.intrinsic_id() != 0
    }

    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..self.operand_count() as u32).map(move |index| self.operand(index))
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> {
        (0..self.parameter_count()).map(move |index| self.parameter(index))
    }

    /// One item for each use. The item in hand may be erased.
    pub fn users(self) -> impl Iterator<Item = Self> {
        successors(self.first_use(), Use::next).map(|usage| usage.user())
    }

    /// The functions whose instructions use this constant, directly or inside other constants.
    pub fn using_functions(self) -> Vec<Self> {
        let functions = |user: Self| match user.is_instruction() {
            true => vec![user.block().function()],
            false if user.is_variable() => Vec::new(),
            false => user.using_functions(),
        };
        self.users().flat_map(functions).collect()
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'c>> {
        successors(self.first_block(), Block::next)
    }

    /// A function's instructions. The one in hand may be erased.
    pub fn instructions(self) -> impl Iterator<Item = Self> {
        self.blocks().flat_map(Block::instructions)
    }

    pub fn append_block(self) -> Block<'c> {
        // SAFETY: the function and its context are live.
        unsafe { LLVMAppendBasicBlockInContext(self.ty().context(), self.0, c"".as_ptr()) }.cast_to()
    }

    pub fn first_instruction(self) -> Self {
        self.instructions().next().expect("a defined function has instructions")
    }

    pub fn calls(self) -> impl Iterator<Item = Self> {
        self.instructions().filter(Self::is_call)
    }

    /// Replaces an instruction, and erases it.
    pub fn replace(self, replacement: Self) {
        self.replace_uses(replacement);
        self.erase();
    }
}

impl<'c> Use<'c> {
    methods! {
        fn next() -> Option<Self> = LLVMGetNextUse;
        fn user() -> Value<'c> = LLVMGetUser;
    }
}

impl<'c> Block<'c> {
    methods! {
        pub fn function() -> Value<'c> = LLVMGetBasicBlockParent;
        fn next() -> Option<Self> = LLVMGetNextBasicBlock;
        fn first() -> Option<Value<'c>> = LLVMGetFirstInstruction;
        pub fn terminator() -> Value<'c> = LLVMGetBasicBlockTerminator;
    }

    pub fn instructions(self) -> impl Iterator<Item = Value<'c>> {
        successors(self.first(), Value::next)
    }

    pub fn successors(self) -> impl Iterator<Item = Self> {
        let terminator = self.terminator();
        (0..terminator.successor_count()).map(move |index| terminator.successor(index))
    }
}
