//! Attributes of functions and of calls.

use llvm_sys::LLVMAttributeFunctionIndex;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMAttributeRef;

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

/// Some kinds of attribute.
pub struct Attributes(Vec<u32>);

impl Attributes {
    pub fn named(names: &[&str]) -> Self {
        Self(names.iter().map(|name| kind(name)).collect())
    }
}

impl<'c> Attribute<'c> {
    methods! {
        fn is_type() -> bool = LLVMIsTypeAttribute;
        fn is_label() -> bool = LLVMIsStringAttribute;
        fn kind() -> u32 = LLVMGetEnumAttributeKind;
    }
    methods! {
        where |attribute| !attribute.is_type();
        pub fn number() -> u64 = LLVMGetEnumAttributeValue;
    }
    methods! {
        where Self::is_type;
        pub fn ty() -> Type<'c> = LLVMGetTypeAttributeValue;
    }
}

/// Each of these takes a function or a call.
impl<'c> Value<'c> {
    fn is_call_site(self) -> bool {
        assert!(self.is_call() || self.is_function(), "only calls and functions have attributes");
        self.is_call()
    }

    pub fn attribute(self, place: Place, name: &str) -> Option<Attribute<'c>> {
        let get =
            if self.is_call_site() { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
        // SAFETY: the function suits the kind of value.
        unsafe { get(self.0, place.index(), kind(name)) }.cast_to()
    }

    pub fn remove_attribute(self, place: Place, name: &str) {
        let remove = if self.is_call_site() {
            LLVMRemoveCallSiteEnumAttribute
        } else {
            LLVMRemoveEnumAttributeAtIndex
        };
        // SAFETY: the function suits the kind of value.
        unsafe { remove(self.0, place.index(), kind(name)) }
    }

    /// Removes all others, but for the labels that start with `ferrocl.`.
    pub fn keep_attributes(self, place: Place, kept: &Attributes) {
        let (count, list, remove, remove_label) = match self.is_call_site() {
            true => (
                LLVMGetCallSiteAttributeCount as unsafe extern "C" fn(_, _) -> _,
                LLVMGetCallSiteAttributes as unsafe extern "C" fn(_, _, _),
                LLVMRemoveCallSiteEnumAttribute as unsafe extern "C" fn(_, _, _),
                LLVMRemoveCallSiteStringAttribute as unsafe extern "C" fn(_, _, _, _),
            ),
            false => (
                LLVMGetAttributeCountAtIndex as _,
                LLVMGetAttributesAtIndex as _,
                LLVMRemoveEnumAttributeAtIndex as _,
                LLVMRemoveStringAttributeAtIndex as _,
            ),
        };
        let index = place.index();
        // SAFETY: the functions suit the kind of value, the list has room, and the context owns a label's key.
        unsafe {
            let mut attributes = vec![std::ptr::null_mut(); count(self.0, index) as usize];
            list(self.0, index, attributes.as_mut_ptr());
            for attribute in attributes.into_iter().map(Cast::<Attribute>::cast_to) {
                if attribute.is_label() {
                    let mut length = 0;
                    let key = LLVMGetStringAttributeKind(attribute.0, &mut length);
                    if !std::slice::from_raw_parts(key.cast::<u8>(), length as usize).starts_with(b"ferrocl.")
                    {
                        remove_label(self.0, index, key, length);
                    }
                } else if !kept.0.contains(&attribute.kind()) {
                    remove(self.0, index, attribute.kind());
                }
            }
        }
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
        assert!(self.is_function());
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
        let add = if self.is_call_site() { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
        // SAFETY: the function suits the kind of value.
        unsafe { add(self.0, place.index(), attribute) }
    }
}
