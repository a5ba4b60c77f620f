//! LLVM's assembly text for its objects.

use std::ffi::{CStr, c_char};
use std::fmt;

use inkwell::llvm_sys::core::*;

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
