//! Attributes of functions and of calls.

use inkwell::llvm_sys::LLVMAttributeFunctionIndex;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMAttributeRef;

use super::{Cast, Type, Value, handle, methods};

handle!(Attribute(LLVMAttributeRef));

/// What an attribute describes.
#[derive(Clone, Copy)]
pub enum Place {
    Function,
    Result,
    Parameter(u32),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => 0,
            Self::Parameter(position) => position + 1,
        }
    }
}

fn kind(name: &str) -> u32 {
    // SAFETY: LLVM reads that many bytes.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert_ne!(kind, 0, "LLVM has no attribute {name}");
    kind
}

impl<'c> Attribute<'c> {
    methods! {
        pub fn number() -> u64 = LLVMGetEnumAttributeValue;
        pub fn ty() -> Type<'c> = LLVMGetTypeAttributeValue;
    }
}

/// Each of these takes a function or a call.
impl<'c> Value<'c> {
    pub fn attribute(self, place: Place, name: &str) -> Option<Attribute<'c>> {
        let get = if self.is_call() { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
        // SAFETY: the function suits the kind of value.
        unsafe { get(self.0, place.index(), kind(name)) }.cast_to()
    }

    pub fn remove_attribute(self, place: Place, name: &str) {
        let remove =
            if self.is_call() { LLVMRemoveCallSiteEnumAttribute } else { LLVMRemoveEnumAttributeAtIndex };
        // SAFETY: the function suits the kind of value.
        unsafe { remove(self.0, place.index(), kind(name)) }
    }

    /// An attribute that carries no number takes 0.
    pub fn add_attribute(self, place: Place, name: &str, number: u64) {
        // SAFETY: the context is live.
        self.attach(place, unsafe { LLVMCreateEnumAttribute(self.ty().context(), kind(name), number) });
    }

    /// Adds a function attribute that LLVM knows by its text alone, written `key` or `key=value`.
    pub fn add_label(self, label: &str) {
        let (key, value) = label.split_once('=').unwrap_or((label, ""));
        let [(key, key_length), (value, value_length)] =
            [key, value].map(|text| (text.as_ptr().cast(), text.len() as u32));
        // SAFETY: LLVM copies that many bytes of each.
        let attribute =
            unsafe { LLVMCreateStringAttribute(self.ty().context(), key, key_length, value, value_length) };
        self.attach(Place::Function, attribute);
    }

    pub fn has_label(self, key: &str) -> bool {
        // SAFETY: this is a function, and LLVM reads that many bytes.
        !unsafe {
            LLVMGetStringAttributeAtIndex(
                self.0,
                LLVMAttributeFunctionIndex,
                key.as_ptr().cast(),
                key.len() as u32,
            )
        }
        .is_null()
    }

    /// Promises that a 64-bit result is in `range`, which is not empty.
    pub fn add_range(self, range: std::ops::Range<u64>) {
        let context = self.ty().context();
        // SAFETY: one word holds each 64-bit bound.
        let attribute =
            unsafe { LLVMCreateConstantRangeAttribute(context, kind("range"), 64, &range.start, &range.end) };
        self.attach(Place::Result, attribute);
    }

    fn attach(self, place: Place, attribute: LLVMAttributeRef) {
        let add = if self.is_call() { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
        // SAFETY: the function suits the kind of value.
        unsafe { add(self.0, place.index(), attribute) }
    }
}
