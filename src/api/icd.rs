//! The three symbols that loaders look for, and the addresses of extension functions.
//!
//! The loader exports functions of the same names, which would win any lookup by name. So the driver
//! never refers to its own exports, and hands out the private functions of the dispatch table.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use opencl_sys::{cl_int, cl_platform_id, cl_platform_info, cl_uint};

use super::dispatch::DISPATCH;
use super::extensions;
use crate::error::Result;
use crate::object::platform::Platform;

macro_rules! export {
    ($name:ident = $slot:ident($($parameter:ident: $type:ty),*) -> $result:ty) => {
        /// # Safety
        ///
        /// The pointers are valid as the specification demands.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($parameter: $type),*) -> $result {
            const { assert!(DISPATCH.$slot.is_some()) };
            // SAFETY: the slot is filled, and the caller's promise is the same.
            unsafe { DISPATCH.$slot.unwrap_unchecked()($($parameter),*) }
        }
    };
}

export!(clIcdGetPlatformIDsKHR = clGetPlatformIDs(
    room: cl_uint, platforms: *mut cl_platform_id, count: *mut cl_uint
) -> cl_int);
export!(clGetPlatformInfo = clGetPlatformInfo(
    platform: cl_platform_id, name: cl_platform_info, room: usize, value: *mut c_void, size: *mut usize
) -> cl_int);
export!(clGetExtensionFunctionAddress = clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void);

pub fn function_address(name: Option<&CStr>) -> Result<*mut c_void> {
    macro_rules! address {
        ($slot:ident) => {
            DISPATCH.$slot.map_or(null_mut(), |function| function as *mut c_void)
        };
    }
    Ok(match &*name.unwrap_or_default().to_string_lossy() {
        "clIcdGetPlatformIDsKHR" => address!(clGetPlatformIDs),
        "clGetPlatformInfo" => address!(clGetPlatformInfo),
        "clCreateCommandQueueWithPropertiesKHR" => address!(clCreateCommandQueueWithProperties),
        other => extensions::find(other).unwrap_or_default(),
    })
}

pub fn platform_function_address(_: Arc<Platform>, name: Option<&CStr>) -> Result<*mut c_void> {
    function_address(name)
}
