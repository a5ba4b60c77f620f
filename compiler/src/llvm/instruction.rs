//! What each kind of instruction holds besides its operands.

use std::ffi::c_char;
use std::slice;

use llvm_sys::LLVMOpcode::*;
use llvm_sys::core::*;
use llvm_sys::{LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMRealPredicate};

use super::{Block, Cast, Opcode, Type, Value, array, methods};

impl<'c> Value<'c> {
    methods! {
        fn is_expression() -> bool = LLVMIsAConstantExpr;
        fn expression_opcode() -> Opcode = LLVMGetConstOpcode;
        fn case_at(successor: u32) -> Self = LLVMGetSwitchCaseValue;
        fn is_assembly() -> bool = LLVMIsAInlineAsm;
        fn incoming_block(index: u32) -> Block<'c> = LLVMGetIncomingBlock;
        fn pattern_lane(lane: u32) -> i32 = LLVMGetMaskValue;
    }
    methods! {
        where Self::is_instruction;
        /// A copy that stands in no block yet.
        pub fn duplicate() -> Self = LLVMInstructionClone;
        fn set_operand_at(index: u32, operand: Self) = LLVMSetOperand;
    }
    methods! {
        where |value| value.is(LLVMICmp);
        pub fn int_predicate() -> LLVMIntPredicate = LLVMGetICmpPredicate;
    }
    methods! {
        where |value| value.is(LLVMFCmp);
        pub fn float_predicate() -> LLVMRealPredicate = LLVMGetFCmpPredicate;
    }
    methods! {
        where |value| value.is(LLVMOr);
        /// Whether the operands of an `or` share no bit.
        pub fn is_disjoint() -> bool = LLVMGetIsDisjoint;
    }
    methods! {
        where |value| value.operation() == Some(LLVMGetElementPtr);
        /// The type that the first index of a `getelementptr` steps over.
        pub fn indexed_type() -> Type<'c> = LLVMGetGEPSourceElementType;
    }
    methods! {
        where |value| value.is_access() || value.is(LLVMAlloca) || value.is_variable();
        pub fn alignment() -> u32 = LLVMGetAlignment;
        pub fn set_alignment(bytes: u32) = LLVMSetAlignment;
    }
    methods! {
        where Self::is_access;
        pub fn is_volatile() -> bool = LLVMGetVolatile;
        pub fn set_volatile() = LLVMSetVolatile(1);
        pub fn clear_volatile() = LLVMSetVolatile(0);
        pub fn set_order(order: llvm_sys::LLVMAtomicOrdering) = LLVMSetOrdering;
    }
    methods! {
        where Self::is_atomic;
        pub fn set_single_thread(is_one_thread: i32) = LLVMSetAtomicSingleThread;
    }
    methods! {
        where |value| value.is(LLVMAtomicRMW);
        pub fn atomic_operation() -> LLVMAtomicRMWBinOp = LLVMGetAtomicRMWBinOp;
    }
    methods! {
        where |value| value.is(LLVMPHI);
        fn incoming_count() -> u32 = LLVMCountIncoming;
    }
    methods! {
        where |value| value.is(LLVMShuffleVector);
        fn pattern_length() -> u32 = LLVMGetNumMaskElements;
    }

    fn is_access(&self) -> bool {
        matches!(self.operation(), Some(LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg))
    }

    #[track_caller]
    pub fn set_operand(&self, index: u32, operand: Self) {
        assert!(index < self.operand_count(), "there is no operand {index}");
        self.set_operand_at(index, operand);
    }

    /// The value that leads a switch to one of its successors, but the first.
    pub fn case(&self, successor: u32) -> Self {
        assert!(self.is(LLVMSwitch) && (1..self.successor_count()).contains(&successor));
        self.case_at(successor)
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
        assert!(self.is(LLVMPHI));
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
    pub fn member_path(&self) -> Vec<u32> {
        assert!(self.is(LLVMExtractValue) || self.is(LLVMInsertValue));
        // SAFETY: such an instruction holds that many.
        unsafe { slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }.to_vec()
    }
}
