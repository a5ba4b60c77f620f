//! Types, and the constants that they make. A question about lanes treats a scalar as one lane.

use std::ffi::CStr;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::Context;
use super::{Cast, TypeKind, Value, array, handle, methods};

handle!(Type(LLVMTypeRef));

/// A type's kind with its particulars.
pub enum Form<'c> {
    Void,
    Integer(u32),
    Float(u32),
    Pointer {
        space: u32,
    },
    Vector(Type<'c>, u32),
    Array(Type<'c>, u64),
    Struct(Vec<Type<'c>>),
    /// An image, sampler or event, by name.
    Opaque(&'c CStr),
    Other,
}

impl<'c> Type<'c> {
    methods! {
        pub fn kind() -> TypeKind = LLVMGetTypeKind;
        pub(super) fn context() -> LLVMContextRef = LLVMGetTypeContext;
        fn integer_bits() -> u32 = LLVMGetIntTypeWidth;
        fn element() -> Self = LLVMGetElementType;
        fn vector_size() -> u32 = LLVMGetVectorSize;
        fn vector(lanes: u32) -> Self = LLVMVectorType;
        fn array_length() -> u64 = LLVMGetArrayLength2;
        fn field_count() -> u32 = LLVMCountStructElementTypes;
        fn field(index: u32) -> Self = LLVMStructGetTypeAtIndex;
        pub fn zero() -> Value<'c> = LLVMConstNull;
        pub fn all_ones() -> Value<'c> = LLVMConstAllOnes;
        pub fn undefined() -> Value<'c> = LLVMGetUndef;
    }
    methods! {
        where |ty| ty.is_pointer();
        fn pointer_space() -> u32 = LLVMGetPointerAddressSpace;
    }
    methods! {
        where |ty| ty.kind() == TypeKind::LLVMFunctionTypeKind;
        pub fn result() -> Self = LLVMGetReturnType;
    }
    methods! {
        where |ty| matches!(ty.form(), Form::Integer(_));
        fn scalar_integer(value: u64) -> Value<'c> = LLVMConstInt(0);
    }
    methods! {
        where |ty| matches!(ty.form(), Form::Float(_))
            || matches!(ty.kind(), TypeKind::LLVMBFloatTypeKind | TypeKind::LLVMFP128TypeKind);
        fn scalar_float(value: f64) -> Value<'c> = LLVMConstReal;
    }

    pub fn form(self) -> Form<'c> {
        match self.kind() {
            TypeKind::LLVMVoidTypeKind => Form::Void,
            TypeKind::LLVMIntegerTypeKind => Form::Integer(self.integer_bits()),
            TypeKind::LLVMHalfTypeKind => Form::Float(16),
            TypeKind::LLVMFloatTypeKind => Form::Float(32),
            TypeKind::LLVMDoubleTypeKind => Form::Float(64),
            TypeKind::LLVMPointerTypeKind => Form::Pointer { space: self.space() },
            TypeKind::LLVMVectorTypeKind => Form::Vector(self.element(), self.vector_size()),
            TypeKind::LLVMArrayTypeKind => Form::Array(self.element(), self.array_length()),
            TypeKind::LLVMStructTypeKind => {
                Form::Struct((0..self.field_count()).map(|index| self.field(index)).collect())
            }
            TypeKind::LLVMTargetExtTypeKind => {
                // SAFETY: the type is of this kind, and its name lives as long as its context.
                Form::Opaque(unsafe { CStr::from_ptr(LLVMGetTargetExtTypeName(self.0)) })
            }
            _ => Form::Other,
        }
    }

    /// Of the pointer in each lane.
    #[track_caller]
    pub fn space(self) -> u32 {
        self.scalar().pointer_space()
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == TypeKind::LLVMPointerTypeKind
    }

    pub fn is_generic(self) -> bool {
        self.is_pointer() && self.space() == super::space::GENERIC
    }

    pub fn is_vector(self) -> bool {
        self.kind() == TypeKind::LLVMVectorTypeKind
    }

    /// The number of a vector's components.
    pub fn width(self) -> Option<u32> {
        self.is_vector().then(|| self.vector_size())
    }

    pub fn lanes(self) -> u32 {
        self.width().unwrap_or(1)
    }

    /// A vector's component, or the type itself.
    pub fn scalar(self) -> Self {
        self.width().map_or(self, |_| self.element())
    }

    /// The width of the number or pointer in each lane.
    pub fn bits(self) -> u32 {
        match self.scalar().form() {
            Form::Integer(bits) | Form::Float(bits) => bits,
            _ => 64,
        }
    }

    /// The same scalar in this many lanes.
    pub fn by(self, lanes: u32) -> Self {
        if lanes == 1 { self.scalar() } else { self.scalar().vector(lanes) }
    }

    /// Integers of this width, in as many lanes.
    pub fn integers(self, bits: u32) -> Self {
        // SAFETY: the context is live.
        let scalar: Self = unsafe { LLVMIntTypeInContext(self.context(), bits) }.cast_to();
        scalar.by(self.lanes())
    }

    /// Floating-point numbers of this width, in as many lanes.
    pub fn floats(self, bits: u32) -> Self {
        let get = match bits {
            16 => LLVMHalfTypeInContext,
            32 => LLVMFloatTypeInContext,
            _ => LLVMDoubleTypeInContext,
        };
        // SAFETY: the context is live.
        let scalar: Self = unsafe { get(self.context()) }.cast_to();
        scalar.by(self.lanes())
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Self]) -> Self {
        // SAFETY: LLVM only reads the array.
        unsafe { LLVMFunctionType(self.0, array(parameters), parameters.len() as u32, 0) }.cast_to()
    }

    pub fn structure(context: &'c Context, fields: &[Self]) -> Self {
        // SAFETY: LLVM only reads the array.
        unsafe { LLVMStructTypeInContext(context.raw(), array(fields), fields.len() as u32, 0) }.cast_to()
    }

    pub fn integer(self, value: u64) -> Value<'c> {
        self.splat(self.scalar().scalar_integer(value))
    }

    pub fn float(self, value: f64) -> Value<'c> {
        self.splat(self.scalar().scalar_float(value))
    }

    /// The number or pointer that has these bits, or the lowest of them, in every lane.
    pub fn constant(self, bits: u64) -> Value<'c> {
        let scalar = self.scalar();
        let integer = scalar
            .integers(self.bits())
            .scalar_integer(bits & (u64::MAX >> 64u32.saturating_sub(self.bits())));
        self.splat(if scalar.is_pointer() {
            integer.constant_pointer(scalar)
        } else {
            integer.constant_bitcast(scalar)
        })
    }

    fn splat(self, component: Value<'c>) -> Value<'c> {
        Value::vector(&vec![component; self.lanes() as usize])
    }
}
