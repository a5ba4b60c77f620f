//! Builds LLVM code from untyped handles, so that one piece of code serves scalars and vectors.
//!
//! As in LLVM's own builder, operands of the wrong type make a module that fails verification.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use inkwell::basic_block::BasicBlock;
use inkwell::context::Context;
use inkwell::llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingSequentiallyConsistent as SEQUENTIAL;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind};
use inkwell::module::Module;
use inkwell::types::{AnyTypeEnum, AsTypeRef};
use inkwell::values::{AsValueRef, FunctionValue};

const UNNAMED: *const c_char = c"".as_ptr();

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value<'c>(LLVMValueRef, PhantomData<&'c Context>);

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Type<'c>(LLVMTypeRef, PhantomData<&'c Context>);

/// Defines methods whose bodies call LLVM.
macro_rules! calls {
    ($($(#[$doc:meta])* fn $name:ident $parameters:tt $(-> $result:ty)? = $body:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name $parameters $(-> $result)? {
            // SAFETY: handles live as long as their context, and a slice of them is an array of raw ones.
            unsafe { $body }
        }
    )*};
}

fn value<'c>(raw: LLVMValueRef) -> Value<'c> {
    Value(raw, PhantomData)
}

fn ty<'c>(raw: LLVMTypeRef) -> Type<'c> {
    Type(raw, PhantomData)
}

/// Handles as the array that LLVM reads.
fn array<T, Raw>(handles: &[T]) -> *mut Raw {
    handles.as_ptr().cast_mut().cast()
}

impl<'c> Type<'c> {
    pub fn of(typed: impl AsTypeRef + 'c) -> Self {
        ty(typed.as_type_ref())
    }

    pub fn is_vector(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMVectorTypeKind
    }

    /// Another element type, with as many lanes.
    pub fn with(self, element: Self) -> Self {
        element.by(self.lanes())
    }

    calls! {
        fn kind(self) -> LLVMTypeKind = LLVMGetTypeKind(self.0);
        fn typed(self) -> AnyTypeEnum<'c> = AnyTypeEnum::new(self.0);
        fn lanes(self) -> u32 = if self.is_vector() { LLVMGetVectorSize(self.0) } else { 1 };
        fn element(self) -> Self = if self.is_vector() { ty(LLVMGetElementType(self.0)) } else { self };
        /// The width of an element.
        fn bits(self) -> u32 = match self.element().kind() {
            LLVMTypeKind::LLVMIntegerTypeKind => LLVMGetIntTypeWidth(self.element().0),
            LLVMTypeKind::LLVMHalfTypeKind => 16,
            LLVMTypeKind::LLVMFloatTypeKind => 32,
            _ => 64,
        };
        /// The same element in this many lanes.
        fn by(self, lanes: u32) -> Self = {
            if lanes == 1 { self.element() } else { ty(LLVMVectorType(self.element().0, lanes)) }
        };
        /// Integers of this width, in as many lanes.
        fn integers(self, bits: u32) -> Self = self.with(ty(LLVMIntTypeInContext(LLVMGetTypeContext(self.0), bits)));
        /// Floating-point numbers of this width, in as many lanes.
        fn floats(self, bits: u32) -> Self = self.with(ty(match bits {
            16 => LLVMHalfTypeInContext(LLVMGetTypeContext(self.0)),
            32 => LLVMFloatTypeInContext(LLVMGetTypeContext(self.0)),
            _ => LLVMDoubleTypeInContext(LLVMGetTypeContext(self.0)),
        }));
        /// The type of a function that returns this type.
        fn function(self, parameters: &[Self]) -> Self = {
            ty(LLVMFunctionType(self.0, array(parameters), parameters.len() as u32, 0))
        };
        fn undefined(self) -> Value<'c> = value(LLVMGetUndef(self.0));
        /// These bits in every lane.
        fn constant(self, bits: u64) -> Value<'c> = {
            let element = self.element();
            let integer = LLVMConstInt(element.integers(self.bits()).0, bits & u64::MAX >> 64u32.saturating_sub(self.bits()), 0);
            let is_pointer = element.kind() == LLVMTypeKind::LLVMPointerTypeKind;
            let lane = if is_pointer { LLVMConstIntToPtr } else { LLVMConstBitCast }(integer, element.0);
            Value::vector(&vec![value(lane); self.lanes() as usize])
        };
    }
}

impl<'c> Value<'c> {
    pub fn of(typed: impl AsValueRef + 'c) -> Self {
        value(typed.as_value_ref())
    }

    /// A constant of the same type.
    pub fn like(self, bits: u64) -> Self {
        self.ty().constant(bits)
    }

    calls! {
        fn ty(self) -> Type<'c> = ty(LLVMTypeOf(self.0));
        /// Whether this is a constant, and not an undefined one.
        fn is_known(self) -> bool = LLVMIsConstant(self.0) != 0 && LLVMIsUndef(self.0) == 0;
        /// A constant from constant lanes.
        fn vector(lanes: &[Self]) -> Self = {
            if let [only] = lanes { *only } else { value(LLVMConstVector(array(lanes), lanes.len() as u32)) }
        };
        /// Tells a phi its value on one edge.
        fn add_incoming(self, incoming: Self, from: BasicBlock<'c>) = {
            assert!(!LLVMIsAPHINode(self.0).is_null());
            LLVMAddIncoming(self.0, array(&[incoming]), &mut from.as_mut_ptr(), 1)
        };
    }
}

pub struct Builder<'a, 'c> {
    pub context: &'c Context,
    pub module: &'a Module<'c>,
    owner: inkwell::builder::Builder<'c>,
}

impl<'a, 'c> Builder<'a, 'c> {
    pub fn new(context: &'c Context, module: &'a Module<'c>) -> Self {
        Self { context, module, owner: context.create_builder() }
    }

    pub fn move_to(&self, block: BasicBlock<'c>) {
        self.owner.position_at_end(block);
    }

    fn raw(&self) -> inkwell::llvm_sys::prelude::LLVMBuilderRef {
        self.owner.as_mut_ptr()
    }

    calls! {
        fn structure(&self, fields: &[Type<'c>]) -> Type<'c> = {
            ty(LLVMStructTypeInContext(self.context.raw(), array(fields), fields.len() as u32, 0))
        };
        fn binary(&self, opcode: LLVMOpcode, left: Value<'c>, right: Value<'c>) -> Value<'c> = {
            value(LLVMBuildBinOp(self.raw(), opcode, left.0, right.0, UNNAMED))
        };
        fn negate_float(&self, operand: Value<'c>) -> Value<'c> = value(LLVMBuildFNeg(self.raw(), operand.0, UNNAMED));
        /// Casts, unless the value has the type already.
        fn cast(&self, opcode: LLVMOpcode, operand: Value<'c>, to: Type<'c>) -> Value<'c> = {
            value(LLVMBuildCast(self.raw(), opcode, operand.0, to.0, UNNAMED))
        };
        fn compare(&self, predicate: LLVMIntPredicate, left: Value<'c>, right: Value<'c>) -> Value<'c> = {
            value(LLVMBuildICmp(self.raw(), predicate, left.0, right.0, UNNAMED))
        };
        fn compare_floats(&self, predicate: LLVMRealPredicate, left: Value<'c>, right: Value<'c>) -> Value<'c> = {
            value(LLVMBuildFCmp(self.raw(), predicate, left.0, right.0, UNNAMED))
        };
        fn select(&self, condition: Value<'c>, if_true: Value<'c>, if_false: Value<'c>) -> Value<'c> = {
            value(LLVMBuildSelect(self.raw(), condition.0, if_true.0, if_false.0, UNNAMED))
        };
        fn freeze(&self, operand: Value<'c>) -> Value<'c> = value(LLVMBuildFreeze(self.raw(), operand.0, UNNAMED));

        fn extract(&self, vector: Value<'c>, lane: Value<'c>) -> Value<'c> = {
            value(LLVMBuildExtractElement(self.raw(), vector.0, lane.0, UNNAMED))
        };
        fn insert(&self, vector: Value<'c>, element: Value<'c>, lane: Value<'c>) -> Value<'c> = {
            value(LLVMBuildInsertElement(self.raw(), vector.0, element.0, lane.0, UNNAMED))
        };
        fn shuffle(&self, left: Value<'c>, right: Value<'c>, pattern: Value<'c>) -> Value<'c> = {
            value(LLVMBuildShuffleVector(self.raw(), left.0, right.0, pattern.0, UNNAMED))
        };
        fn field(&self, structure: Value<'c>, index: u32) -> Value<'c> = {
            value(LLVMBuildExtractValue(self.raw(), structure.0, index, UNNAMED))
        };

        fn offset(&self, pointer: Value<'c>, bytes: Value<'c>) -> Value<'c> = {
            let byte = self.context.i8_type().as_type_ref();
            value(LLVMBuildGEP2(self.raw(), byte, pointer.0, array(&[bytes]), 1, UNNAMED))
        };
        /// An `invariant` load reads memory that does not change.
        fn load(&self, ty: Type<'c>, address: Value<'c>, align: u32, volatile: bool, invariant: bool) -> Value<'c> = {
            let load = LLVMBuildLoad2(self.raw(), ty.0, address.0, UNNAMED);
            LLVMSetAlignment(load, align);
            LLVMSetVolatile(load, volatile.into());
            if invariant {
                let empty = self.context.metadata_node(&[]).as_value_ref();
                LLVMSetMetadata(load, self.context.get_kind_id("invariant.load"), empty);
            }
            value(load)
        };
        fn store(&self, stored: Value<'c>, address: Value<'c>, align: u32, volatile: bool) = {
            let store = LLVMBuildStore(self.raw(), stored.0, address.0);
            LLVMSetAlignment(store, align);
            LLVMSetVolatile(store, volatile.into());
        };
        fn atomic(&self, operation: LLVMAtomicRMWBinOp, address: Value<'c>, operand: Value<'c>) -> Value<'c> = {
            value(LLVMBuildAtomicRMW(self.raw(), operation, address.0, operand.0, SEQUENTIAL, 0))
        };
        /// Gives the old value.
        fn compare_swap(&self, address: Value<'c>, expected: Value<'c>, new: Value<'c>) -> Value<'c> = {
            let pair = LLVMBuildAtomicCmpXchg(self.raw(), address.0, expected.0, new.0, SEQUENTIAL, SEQUENTIAL, 0);
            self.field(value(pair), 0)
        };
        fn fence(&self) = { LLVMBuildFence(self.raw(), SEQUENTIAL, 0, UNNAMED); };

        fn call(&self, function: FunctionValue<'c>, arguments: &[Value<'c>]) -> Value<'c> = {
            let (signature, callee) = (function.get_type().as_type_ref(), function.as_value_ref());
            let call = LLVMBuildCall2(self.raw(), signature, callee, array(arguments), arguments.len() as u32, UNNAMED);
            LLVMSetInstructionCallConv(call, function.get_call_conventions());
            value(call)
        };
        /// Calls an intrinsic at the types that it is overloaded on.
        fn intrinsic(&self, name: &CStr, overloads: &[Type<'c>], arguments: &[Value<'c>]) -> Value<'c> = {
            let id = LLVMLookupIntrinsicID(name.as_ptr(), name.count_bytes());
            assert_ne!(id, 0, "LLVM has no intrinsic {name:?}");
            let function = LLVMGetIntrinsicDeclaration(self.module.as_mut_ptr(), id, array(overloads), overloads.len());
            self.call(FunctionValue::new(function).expect("an intrinsic is a function"), arguments)
        };

        fn phi(&self, ty: Type<'c>) -> Value<'c> = value(LLVMBuildPhi(self.raw(), ty.0, UNNAMED));
        fn jump(&self, target: BasicBlock<'c>) = { LLVMBuildBr(self.raw(), target.as_mut_ptr()); };
        fn branch(&self, condition: Value<'c>, if_true: BasicBlock<'c>, if_false: BasicBlock<'c>) = {
            LLVMBuildCondBr(self.raw(), condition.0, if_true.as_mut_ptr(), if_false.as_mut_ptr());
        };
        /// Several results are returned as a structure.
        fn return_all(&self, results: &[Value<'c>]) = {
            match results {
                [] => LLVMBuildRetVoid(self.raw()),
                [only] => LLVMBuildRet(self.raw(), only.0),
                _ => LLVMBuildAggregateRet(self.raw(), array(results), results.len() as u32),
            };
        };
    }
}
