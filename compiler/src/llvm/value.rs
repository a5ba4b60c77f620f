//! Values and blocks.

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
        fn is_user() -> bool = LLVMIsAUser;
        fn is_node() -> bool = LLVMIsAMDNode;
        fn operand_at(index: u32) -> Self = LLVMGetOperand;
        fn count_operands() -> i32 = LLVMGetNumOperands;
        fn first_use() -> Option<Use<'c>> = LLVMGetFirstUse;
        pub fn is_function() -> bool = LLVMIsAFunction;
        pub(super) fn is_global() -> bool = LLVMIsAGlobalObject;
        pub fn is_variable() -> bool = LLVMIsAGlobalVariable;
        pub fn is_instruction() -> bool = LLVMIsAInstruction;
        pub fn is_constant() -> bool = LLVMIsConstant;
        pub fn is_call() -> bool = LLVMIsACallInst;
        pub fn is_string() -> bool = LLVMIsAMDString;
        pub(super) fn next_function() -> Option<Self> = LLVMGetNextFunction;
        pub(super) fn next_variable() -> Option<Self> = LLVMGetNextGlobal;
        fn intrinsic_id() -> u32 = LLVMGetIntrinsicID;
        pub fn has_fast_math() -> bool = LLVMCanValueUseFastMathFlags;
        pub(super) fn successor_count() -> u32 = LLVMGetNumSuccessors;
        fn successor(index: u32) -> Block<'c> = LLVMGetSuccessor;
    }
    methods! {
        where Self::is_integer;
        pub fn integer() -> u64 = LLVMConstIntGetZExtValue;
    }
    methods! {
        where Self::is_global;
        /// The type of a function, or of a variable's contents.
        pub fn value_type() -> Type<'c> = LLVMGlobalGetValueType;
        pub fn is_declaration() -> bool = LLVMIsDeclaration;
        pub fn linkage() -> Linkage = LLVMGetLinkage;
        pub fn set_linkage(linkage: Linkage) = LLVMSetLinkage;
    }
    methods! {
        where Self::is_function;
        pub fn convention() -> u32 = LLVMGetFunctionCallConv;
        pub fn set_convention(convention: u32) = LLVMSetFunctionCallConv;
        pub fn first_block() -> Option<Block<'c>> = LLVMGetFirstBasicBlock;
        pub fn parameter_count() -> u32 = LLVMCountParams;
        fn parameter_at(index: u32) -> Self = LLVMGetParam;
        /// Gives the accesses of a function the named spaces that their generic pointers are seen to come from.
        pub fn infer_spaces() = ferrocl_infer_spaces;
    }
    methods! {
        where Self::is_instruction;
        pub fn opcode() -> Opcode = LLVMGetInstructionOpcode;
        pub fn block() -> Block<'c> = LLVMGetInstructionParent;
        pub fn next() -> Option<Self> = LLVMGetNextInstruction;
        pub fn previous() -> Option<Self> = LLVMGetPreviousInstruction;
        fn delete() = LLVMInstructionEraseFromParent;
        pub fn is_atomic() -> bool = LLVMIsAtomic;
        pub fn set_metadata(kind: u32, node: Self) = LLVMSetMetadata;
        pub fn has_metadata(kind: u32) -> bool = LLVMGetMetadata;
        /// Makes an instruction the first of a block, which no pass joins to the one before.
        pub fn split_block() = ferrocl_split_block;
    }
    methods! {
        where |value| value.is(Opcode::LLVMAlloca);
        pub fn allocated_type() -> Type<'c> = LLVMGetAllocatedType;
    }
    methods! {
        where |value| value.is_instruction() && value.has_fast_math();
        pub fn fast_math() -> u32 = LLVMGetFastMathFlags;
        pub fn clear_fast_math() = ferrocl_clear_fast_math;
    }
    methods! {
        where |value| value.is_call() || value.is(Opcode::LLVMCallBr);
        pub fn callee() -> Self = LLVMGetCalledValue;
        pub fn called_type() -> Type<'c> = LLVMGetCalledFunctionType;
        pub fn argument_count() -> u32 = LLVMGetNumArgOperands;
        pub fn set_call_convention(convention: u32) = LLVMSetInstructionCallConv;
    }

    #[track_caller]
    pub fn operand(&self, index: u32) -> Self {
        assert!(index < self.operand_count(), "there is no operand {index}");
        self.operand_at(index)
    }

    pub(super) fn operand_count(self) -> u32 {
        if self.is_user() || self.is_node() { self.count_operands() as u32 } else { 0 }
    }

    #[track_caller]
    pub fn parameter(&self, index: u32) -> Self {
        assert!(index < self.parameter_count(), "there is no parameter {index}");
        self.parameter_at(index)
    }

    /// Deletes an instruction that nothing uses. All copies of the handle are dead afterwards.
    #[track_caller]
    pub fn erase(self) {
        assert!(self.first_use().is_none(), "an instruction is erased while it is in use");
        self.delete();
    }

    /// A copy, since a pass or [`Self::rename`] may free LLVM's.
    pub fn name(&self) -> String {
        let mut length = 0;
        // SAFETY: LLVM gives that many bytes, and an empty name is not null.
        let bytes = unsafe { slice::from_raw_parts(LLVMGetValueName2(self.0, &mut length).cast(), length) };
        String::from_utf8_lossy(bytes).into_owned()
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
        assert!(self.is_global() && node.is_node());
        // SAFETY: both are of the right kind.
        unsafe { LLVMGlobalSetMetadata(self.0, kind, LLVMValueAsMetadata(node.0)) }
    }

    /// The operands of the metadata node that a function or variable has under `kind`.
    pub fn attachment(&self, kind: &str) -> Option<Vec<Self>> {
        assert!(self.is_global());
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
        (0..self.operand_count()).map(move |index| self.operand_at(index))
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> {
        (0..self.parameter_count()).map(move |index| self.parameter_at(index))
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
        assert!(self.is_function());
        // SAFETY: this is a function.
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
