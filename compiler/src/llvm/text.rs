//! LLVM's assembly text for its objects.

use std::ffi::{CStr, c_char};
use std::fmt;

use llvm_sys::core::*;

use super::{Type, Unit, Value};

/// # Safety
/// `message` comes from LLVM, and is not used again.
pub(super) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

impl Value<'_> {
    /// A constant as an operand, without its type.
    pub fn as_operand(self) -> String {
        let (whole, ty) = (self.to_string(), self.ty().to_string());
        // A variable prints its definition, and so does a named type.
        let type_name = ty.split(" = ").next().unwrap_or_default();
        match whole.strip_prefix(type_name) {
            Some(operand) => operand.trim_start().into(),
            None => whole.split(" = external").next().unwrap_or_default().into(),
        }
    }
}

macro_rules! display {
    ($($type:ident by $print:ident),*) => {$(
        impl fmt::Display for $type<'_> {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                // SAFETY: the object is live, and the text is ours.
                formatter.write_str(unsafe { take_message($print(self.0)) }.trim_start())
            }
        }
    )*};
}

display!(Value by LLVMPrintValueToString, Type by LLVMPrintTypeToString, Unit by LLVMPrintModuleToString);
