//! What each kind of instruction holds besides its operands.

use std::ffi::c_char;
use std::slice;

use llvm_sys::core::*;
use llvm_sys::{LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMRealPredicate};

use super::{Block, Cast, Opcode, Type, Value, array, methods};

impl<'c> Value<'c> {
    methods! {
        /// A copy that stands in no block yet.
        pub fn duplicate() -> Self = LLVMInstructionClone;
        pub fn set_operand(index: u32, operand: Self) = LLVMSetOperand;
        fn is_expression() -> bool = LLVMIsAConstantExpr;
        fn expression_opcode() -> Opcode = LLVMGetConstOpcode;
        pub fn int_predicate() -> LLVMIntPredicate = LLVMGetICmpPredicate;
        pub fn float_predicate() -> LLVMRealPredicate = LLVMGetFCmpPredicate;
        /// Whether the operands of an `or` share no bit.
        pub fn is_disjoint() -> bool = LLVMGetIsDisjoint;
        /// The type that the first index of a `getelementptr` steps over.
        pub fn indexed_type() -> Type<'c> = LLVMGetGEPSourceElementType;
        pub fn alignment() -> u32 = LLVMGetAlignment;
        pub fn is_volatile() -> bool = LLVMGetVolatile;
        pub fn set_volatile() = LLVMSetVolatile(1);
        pub fn clear_volatile() = LLVMSetVolatile(0);
        pub fn atomic_operation() -> LLVMAtomicRMWBinOp = LLVMGetAtomicRMWBinOp;
        /// The value that leads a switch to one of its successors, but the first.
        pub fn case(successor: u32) -> Self = LLVMGetSwitchCaseValue;

        fn is_assembly() -> bool = LLVMIsAInlineAsm;
        fn incoming_count() -> u32 = LLVMCountIncoming;
        fn incoming_block(index: u32) -> Block<'c> = LLVMGetIncomingBlock;
        fn pattern_length() -> u32 = LLVMGetNumMaskElements;
        fn pattern_lane(lane: u32) -> i32 = LLVMGetMaskValue;
    }

    /// The opcode, if this is an instruction or a constant expression.
    pub fn operation(self) -> Option<Opcode> {
        if self.is_instruction() {
            Some(self.opcode())
        } else {
            self.is_expression().then(|| self.expression_opcode())
        }
    }

    /// Where each of a phi's operands comes from.
    pub fn incoming_blocks(self) -> impl Iterator<Item = Block<'c>> {
        (0..self.incoming_count()).map(move |index| self.incoming_block(index))
    }

    /// A phi's value on the edge from a block.
    pub fn incoming(self, from: Block<'c>) -> Self {
        let index = self.incoming_blocks().position(|block| block == from);
        self.operand(index.expect("a phi has a value for each predecessor") as u32)
    }

    pub fn add_incoming(self, value: Self, from: Block<'c>) {
        // SAFETY: LLVM reads one value and one block.
        unsafe { LLVMAddIncoming(self.0, array(&[value]), array(&[from]), 1) }
    }

    /// Where each lane of a shuffle comes from, unless it is poison.
    pub fn shuffle_pattern(self) -> impl Iterator<Item = Option<usize>> {
        (0..self.pattern_length()).map(move |lane| self.pattern_lane(lane).try_into().ok())
    }

    /// The text and the constraints, if this callee is inline assembly.
    pub fn assembly(self) -> Option<[String; 2]> {
        let read = |get: unsafe extern "C" fn(_, _) -> *const c_char| {
            let mut length = 0;
            // SAFETY: for inline assembly, LLVM gives that many bytes.
            let bytes = unsafe { slice::from_raw_parts(get(self.0, &raw mut length).cast(), length) };
            String::from_utf8_lossy(bytes).into_owned()
        };
        self.is_assembly().then(|| [read(LLVMGetInlineAsmAsmString), read(LLVMGetInlineAsmConstraintString)])
    }

    /// The indices of an `extractvalue` or `insertvalue`.
    pub fn member_path(&self) -> &[u32] {
        // SAFETY: the instruction holds that many.
        unsafe { slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }
    }
}
