//! A read-only view of an LLVM module, uniform over instructions, constants and kinds of type.
//!
//! LLVM's C interface trusts its caller to ask each kind of thing only its own questions. The methods
//! here check that first, and panic on a wrong question.

use std::borrow::Cow;
use std::ffi::CStr;
use std::fmt;
use std::marker::PhantomData;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMAttributeRef, LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::target::{
    LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMOffsetOfElement, LLVMPreferredAlignmentOfGlobal,
    LLVMTargetDataRef,
};
use inkwell::llvm_sys::{LLVMAtomicRMWBinOp, LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue};

/// An instruction, constant, parameter, block, function or global variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'m>(LLVMValueRef, PhantomData<&'m ()>);

#[derive(Clone, Copy)]
pub struct Type<'m>(LLVMTypeRef, PhantomData<&'m ()>);

pub enum TypeKind<'m> {
    Void,
    Integer(u32),
    Float(u32),
    Pointer {
        space: u32,
    },
    Vector(Type<'m>, u32),
    Array(Type<'m>, u64),
    Struct(Vec<Type<'m>>),
    /// An image, sampler or event, by name.
    Opaque(&'m CStr),
    Other,
}

/// Defines methods that call LLVM about a value, after a check of its class.
macro_rules! questions {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $type:ty),*) -> $answer:ty,
        for $($class:ident)|+ = |$raw:pat_param| $body:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, $($parameter: $type),*) -> $answer {
            let $raw = self.0;
            // SAFETY: the value lives as long as its module, and it is of a class that takes the question.
            unsafe {
                assert!($(!$class(self.0).is_null())||+, "{self} has no {}", stringify!($name));
                $body
            }
        }
    )*};
}

/// The class of all values.
fn any(value: LLVMValueRef) -> LLVMValueRef {
    value
}

impl<'m> Value<'m> {
    fn new(raw: LLVMValueRef) -> Self {
        Self::optional(raw).expect("LLVM has the value")
    }

    fn optional(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    pub fn function(module: &'m Module, name: &str) -> Option<Self> {
        module.get_function(name).as_ref().map(FunctionValue::as_value_ref).map(Self::new)
    }

    questions! {
        fn ty() -> Type<'m>, for any = |raw| Type(LLVMTypeOf(raw), PhantomData);
        fn name() -> Cow<'m, str>, for LLVMIsAGlobalValue = |raw| {
            CStr::from_ptr(LLVMGetValueName2(raw, &mut 0)).to_string_lossy()
        };
        fn is_function() -> bool, for any = |raw| !LLVMIsAFunction(raw).is_null();
        fn is_variable() -> bool, for any = |raw| !LLVMIsAGlobalVariable(raw).is_null();
        /// Whether this is zero, undefined or poison, all of which are imported as zero.
        fn is_zero() -> bool, for any = |raw| LLVMIsNull(raw) != 0 || LLVMIsUndef(raw) != 0;
        /// What an instruction or a constant expression does.
        fn opcode() -> Option<LLVMOpcode>, for any = |raw| {
            if !LLVMIsAInstruction(raw).is_null() {
                Some(LLVMGetInstructionOpcode(raw))
            } else {
                (!LLVMIsAConstantExpr(raw).is_null()).then(|| LLVMGetConstOpcode(raw))
            }
        };
        fn operands() -> Vec<Self>, for LLVMIsAUser = |raw| {
            (0..LLVMGetNumOperands(raw) as u32).map(|index| Self::new(LLVMGetOperand(raw, index))).collect()
        };

        fn as_signed() -> Option<i64>, for any = |raw| {
            let is_narrow = matches!(Self::new(raw).ty().kind(), TypeKind::Integer(..=64));
            (is_narrow && !LLVMIsAConstantInt(raw).is_null()).then(|| LLVMConstIntGetSExtValue(raw))
        };
        /// The bits of a constant scalar number, lowest first.
        fn words() -> Option<Vec<u64>>, for any = |raw| {
            let (TypeKind::Integer(bits) | TypeKind::Float(bits)) = Self::new(raw).ty().kind() else {
                return None;
            };
            let is_literal = !LLVMIsAConstantInt(raw).is_null() || !LLVMIsAConstantFP(raw).is_null();
            is_literal.then(|| literal_words(raw, bits))
        };
        /// A member of a constant vector, array or structure.
        fn member(index: u32) -> Option<Self>, for LLVMIsAConstant = |raw| {
            Self::optional(LLVMGetAggregateElement(raw, index))
        };
        /// The bytes of a constant array or vector of plain numbers.
        fn data() -> Option<&'m [u8]>, for any = |raw| {
            (!LLVMIsAConstantDataSequential(raw).is_null()).then(|| {
                let mut length = 0;
                // The binding declares this pointer as an integer.
                let start = LLVMGetRawDataValues(raw, (&raw mut length).expose_provenance());
                std::slice::from_raw_parts(start.cast(), length)
            })
        };

        fn value_type() -> Type<'m>, for LLVMIsAGlobalValue = |raw| Type(LLVMGlobalGetValueType(raw), PhantomData);
        fn initializer() -> Option<Self>, for LLVMIsAGlobalVariable = |raw| Self::optional(LLVMGetInitializer(raw));
        fn is_read_only() -> bool, for LLVMIsAGlobalVariable = |raw| LLVMIsGlobalConstant(raw) != 0;

        /// Nothing if the function is only declared.
        fn entry_block() -> Option<Self>, for LLVMIsAFunction = |raw| {
            (LLVMIsDeclaration(raw) == 0).then(|| Self::new(LLVMBasicBlockAsValue(LLVMGetEntryBasicBlock(raw))))
        };
        fn parameters() -> Vec<Self>, for LLVMIsAFunction = |raw| {
            (0..LLVMCountParams(raw)).map(|index| Self::new(LLVMGetParam(raw, index))).collect()
        };
        fn return_type() -> Type<'m>, for LLVMIsAFunction = |raw| {
            Type(LLVMGetReturnType(LLVMGlobalGetValueType(raw)), PhantomData)
        };
        /// The type that a pointer parameter passes by value.
        fn copied_type(parameter: u32) -> Option<Type<'m>>, for LLVMIsAFunction = |raw| {
            let attribute = parameter_attribute(raw, parameter, "byval")?;
            Some(Type(LLVMGetTypeAttributeValue(attribute), PhantomData))
        };
        fn parameter_alignment(parameter: u32) -> u32, for LLVMIsAFunction | LLVMIsACallInst = |raw| {
            parameter_attribute(raw, parameter, "align").map_or(1, |align| LLVMGetEnumAttributeValue(align) as u32)
        };
        fn instructions() -> impl Iterator<Item = Self>, for LLVMIsABasicBlock = |raw| {
            let first = Self::optional(LLVMGetFirstInstruction(LLVMValueAsBasicBlock(raw)));
            std::iter::successors(first, |instruction| Self::optional(LLVMGetNextInstruction(instruction.0)))
        };

        fn successors() -> Vec<Self>, for LLVMIsATerminatorInst = |raw| {
            let blocks = (0..LLVMGetNumSuccessors(raw)).map(|index| LLVMGetSuccessor(raw, index));
            blocks.map(|block| Self::new(LLVMBasicBlockAsValue(block))).collect()
        };
        /// The values that lead to each successor but the first.
        fn cases() -> Vec<Self>, for LLVMIsASwitchInst = |raw| {
            (1..LLVMGetNumSuccessors(raw)).map(|index| Self::new(LLVMGetSwitchCaseValue(raw, index))).collect()
        };
        fn incoming(block: Self) -> Self, for LLVMIsAPHINode = |raw| {
            let comes_from_block = |&index: &u32| LLVMBasicBlockAsValue(LLVMGetIncomingBlock(raw, index)) == block.0;
            let index = (0..LLVMCountIncoming(raw)).find(comes_from_block);
            Self::new(LLVMGetIncomingValue(raw, index.expect("a phi has a value for each predecessor")))
        };
        fn int_predicate() -> LLVMIntPredicate, for LLVMIsAICmpInst = |raw| LLVMGetICmpPredicate(raw);
        fn float_predicate() -> LLVMRealPredicate, for LLVMIsAFCmpInst = |raw| LLVMGetFCmpPredicate(raw);
        /// Whether this is an `or` of operands that share no bit.
        fn is_disjoint() -> bool, for any = |raw| {
            Self::new(raw).opcode() == Some(LLVMOpcode::LLVMOr) && LLVMGetIsDisjoint(raw) != 0
        };
        fn shuffle_pattern() -> Vec<Option<usize>>, for LLVMIsAShuffleVectorInst = |raw| {
            (0..LLVMGetNumMaskElements(raw)).map(|lane| LLVMGetMaskValue(raw, lane).try_into().ok()).collect()
        };
        fn member_path() -> &'m [u32], for LLVMIsAExtractValueInst | LLVMIsAInsertValueInst = |raw| {
            std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize)
        };
        fn indexed_type() -> Type<'m>, for LLVMIsAGetElementPtrInst | LLVMIsAConstantExpr = |raw| {
            assert_eq!(Self::new(raw).opcode(), Some(LLVMOpcode::LLVMGetElementPtr));
            Type(LLVMGetGEPSourceElementType(raw), PhantomData)
        };
        fn allocated_type() -> Type<'m>, for LLVMIsAAllocaInst = |raw| Type(LLVMGetAllocatedType(raw), PhantomData);
        fn alignment() -> u32, for LLVMIsAAllocaInst | LLVMIsALoadInst | LLVMIsAStoreInst = |raw| LLVMGetAlignment(raw);
        fn is_volatile_or_atomic() -> bool, for LLVMIsALoadInst | LLVMIsAStoreInst = |raw| {
            LLVMGetVolatile(raw) != 0 || LLVMIsAtomic(raw) != 0
        };
        fn atomic_operation() -> LLVMAtomicRMWBinOp, for LLVMIsAAtomicRMWInst = |raw| LLVMGetAtomicRMWBinOp(raw);
    }
}

/// # Safety
/// `literal` is a live constant integer or floating-point number of this width.
unsafe fn literal_words(literal: LLVMValueRef, bits: u32) -> Vec<u64> {
    // SAFETY: LLVM folds casts and shifts of a literal to literals, so the builder inserts nothing.
    unsafe {
        let context = LLVMGetTypeContext(LLVMTypeOf(literal));
        let ty = LLVMIntTypeInContext(context, bits);
        let integer = LLVMConstBitCast(literal, ty);
        if bits <= 64 {
            return vec![LLVMConstIntGetZExtValue(integer)];
        }
        let builder = LLVMCreateBuilderInContext(context);
        let word = |start: u32| {
            let shifted = LLVMBuildLShr(builder, integer, LLVMConstInt(ty, start.into(), 0), c"".as_ptr());
            LLVMConstIntGetZExtValue(LLVMConstTrunc(shifted, LLVMInt64TypeInContext(context)))
        };
        let words = (0..bits).step_by(64).map(word).collect();
        LLVMDisposeBuilder(builder);
        words
    }
}

/// # Safety
/// `owner` is a live function or call.
unsafe fn parameter_attribute(owner: LLVMValueRef, parameter: u32, name: &str) -> Option<LLVMAttributeRef> {
    // SAFETY: each getter is used on its own class, and gives null for an attribute that is not there.
    let attribute = unsafe {
        let kind = LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len());
        let is_call = LLVMIsAFunction(owner).is_null();
        let get = if is_call { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
        get(owner, parameter + 1, kind)
    };
    (!attribute.is_null()).then_some(attribute)
}

impl<'m> Type<'m> {
    pub fn kind(self) -> TypeKind<'m> {
        use LLVMTypeKind::*;
        let (raw, wrap) = (self.0, |raw| Self(raw, PhantomData));
        // SAFETY: the type lives as long as its module, and each question follows the test of its kind.
        unsafe {
            match LLVMGetTypeKind(raw) {
                LLVMVoidTypeKind => TypeKind::Void,
                LLVMIntegerTypeKind => TypeKind::Integer(LLVMGetIntTypeWidth(raw)),
                LLVMHalfTypeKind => TypeKind::Float(16),
                LLVMFloatTypeKind => TypeKind::Float(32),
                LLVMDoubleTypeKind => TypeKind::Float(64),
                LLVMPointerTypeKind => TypeKind::Pointer { space: LLVMGetPointerAddressSpace(raw) },
                LLVMVectorTypeKind => TypeKind::Vector(wrap(LLVMGetElementType(raw)), LLVMGetVectorSize(raw)),
                LLVMArrayTypeKind => TypeKind::Array(wrap(LLVMGetElementType(raw)), LLVMGetArrayLength2(raw)),
                LLVMStructTypeKind => {
                    let fields = 0..LLVMCountStructElementTypes(raw);
                    TypeKind::Struct(fields.map(|index| wrap(LLVMStructGetTypeAtIndex(raw, index))).collect())
                }
                LLVMTargetExtTypeKind => TypeKind::Opaque(CStr::from_ptr(LLVMGetTargetExtTypeName(raw))),
                _ => TypeKind::Other,
            }
        }
    }
}

/// The sizes and offsets that a module gives its types.
#[derive(Clone, Copy)]
pub struct Layout<'m>(LLVMTargetDataRef, PhantomData<&'m ()>);

impl<'m> Layout<'m> {
    pub fn of(module: &'m Module) -> Self {
        // SAFETY: the module is alive, and it owns the layout.
        Self(unsafe { LLVMGetModuleDataLayout(module.as_mut_ptr()) }, PhantomData)
    }

    /// The distance between two values of the type in an array.
    pub fn size(self, ty: Type<'m>) -> u64 {
        // SAFETY: the layout and the type are alive, and the type is asked about only if it has a size.
        unsafe { if LLVMTypeIsSized(ty.0) == 0 { 0 } else { LLVMABISizeOfType(self.0, ty.0) } }
    }

    /// The offset and type of each member of a vector, array or structure.
    pub fn members(self, ty: Type<'m>) -> Vec<(u64, Type<'m>)> {
        let repeat = |element, count| (0..count).map(|index| (index * self.size(element), element)).collect();
        match ty.kind() {
            TypeKind::Vector(element, lanes) => repeat(element, lanes.into()),
            TypeKind::Array(element, length) => repeat(element, length),
            TypeKind::Struct(fields) => {
                // SAFETY: the type is a structure, and the index is that of one of its fields.
                let offset = |index| unsafe { LLVMOffsetOfElement(self.0, ty.0, index) };
                (0..).zip(fields).map(|(index, field)| (offset(index), field)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn variable_alignment(self, variable: Value<'m>) -> u32 {
        assert!(variable.is_variable());
        // SAFETY: the layout is alive, and the value is a global variable.
        unsafe { LLVMPreferredAlignmentOfGlobal(self.0, variable.0) }
    }
}

macro_rules! display {
    ($($type:ident by $print:ident),*) => {$(
        impl fmt::Display for $type<'_> {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                // SAFETY: the subject is alive, and the text is freed after its last use.
                unsafe {
                    let text = $print(self.0);
                    let result = write!(formatter, "`{}`", CStr::from_ptr(text).to_string_lossy().trim());
                    LLVMDisposeMessage(text);
                    result
                }
            }
        }
    )*};
}

display!(Value by LLVMPrintValueToString, Type by LLVMPrintTypeToString);
