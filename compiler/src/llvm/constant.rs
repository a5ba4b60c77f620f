//! Constants and global variables.

use std::slice;

use llvm_sys::core::*;

use super::Context;
use super::{Builder, Cast, Form, Opcode, Type, Value, array, methods};

impl<'c> Value<'c> {
    methods! {
        fn is_null() -> bool = LLVMIsNull;
        /// Poison counts too.
        pub fn is_undefined() -> bool = LLVMIsUndef;
        pub fn is_integer() -> bool = LLVMIsAConstantInt;
        fn is_float() -> bool = LLVMIsAConstantFP;
        fn is_data() -> bool = LLVMIsAConstantDataSequential;
        fn signed_integer() -> i64 = LLVMConstIntGetSExtValue;
        fn member_at(index: u32) -> Option<Self> = LLVMGetAggregateElement;
        pub(super) fn constant_bitcast(ty: Type<'c>) -> Self = LLVMConstBitCast;
        pub(super) fn constant_pointer(ty: Type<'c>) -> Self = LLVMConstIntToPtr;
    }
    methods! {
        where Self::is_variable;
        pub fn initializer() -> Option<Self> = LLVMGetInitializer;
        pub fn set_initializer(contents: Self) = LLVMSetInitializer;
        pub fn is_read_only() -> bool = LLVMIsGlobalConstant;
        pub fn set_read_only() = LLVMSetGlobalConstant(1);
    }

    /// A member of a constant vector, array or structure. Any other value has none.
    pub fn member(&self, index: u32) -> Option<Self> {
        self.is_constant().then(|| self.member_at(index))?
    }

    /// A constant vector, or the only lane.
    pub fn vector(lanes: &[Self]) -> Self {
        if let [only] = lanes {
            return *only;
        }
        assert!(!lanes.is_empty() && lanes.iter().all(Self::is_constant));
        // SAFETY: LLVM only reads the array, which holds constants.
        unsafe { LLVMConstVector(array(lanes), lanes.len() as u32) }.cast_to()
    }

    pub fn bytes(context: &'c Context, bytes: &[u8]) -> Self {
        // SAFETY: LLVM copies that many bytes.
        unsafe { LLVMConstStringInContext2(context.raw(), bytes.as_ptr().cast(), bytes.len(), 1) }.cast_to()
    }

    /// A constant structure without padding.
    pub fn packed(context: &'c Context, fields: &[Self]) -> Self {
        assert!(fields.iter().all(Self::is_constant));
        // SAFETY: LLVM only reads the array, which holds constants.
        unsafe { LLVMConstStructInContext(context.raw(), array(fields), fields.len() as u32, 1) }.cast_to()
    }

    /// A constant of the same type.
    pub fn like(self, bits: u64) -> Self {
        self.ty().constant(bits)
    }

    /// Whether this is a constant, and not an undefined one.
    pub fn is_known(self) -> bool {
        self.is_constant() && !self.is_undefined()
    }

    /// Whether this is zero, or undefined and so may be taken as zero.
    pub fn is_zero(self) -> bool {
        self.is_null() || self.is_undefined()
    }

    /// The value, if this is a constant integer of at most 64 bits.
    pub fn as_signed(self) -> Option<i64> {
        (self.is_integer() && matches!(self.ty().form(), Form::Integer(..=64))).then(|| self.signed_integer())
    }

    /// The bits, lowest first, if this is a constant scalar number.
    pub fn words(self) -> Option<Vec<u64>> {
        let ty = self.ty();
        let (Form::Integer(bits) | Form::Float(bits)) = ty.form() else { return None };
        let integer =
            (self.is_integer() || self.is_float()).then(|| self.constant_bitcast(ty.integers(bits)))?;
        if bits <= 64 {
            return Some(vec![integer.integer()]);
        }
        // A builder folds what it is asked of constants, and inserts nothing.
        let folder = Builder::near(self);
        let shifted = |start: u32| folder.binary(Opcode::LLVMLShr, integer, integer.like(start.into()));
        let word = |start| folder.cast(Opcode::LLVMTrunc, shifted(start), ty.integers(64)).integer();
        Some((0..bits).step_by(64).map(word).collect())
    }

    /// The bytes, if this is a constant array or vector of plain numbers.
    pub fn data(self) -> Option<&'c [u8]> {
        let mut length = 0;
        // SAFETY: for such a constant LLVM gives that many bytes, which its context owns. The binding
        // declares the pointer to the length as an integer.
        self.is_data().then(|| unsafe {
            let start = LLVMGetRawDataValues(self.0, (&raw mut length).expose_provenance());
            slice::from_raw_parts(start.cast(), length)
        })
    }
}
