//! The three symbols that loaders look for, and the addresses of extension functions.
//!
//! The loader exports functions of the same names, which would win any lookup by name. So the driver
//! never refers to its own exports, and hands out the private functions of the dispatch table.

use std::ffi::{CStr, c_char, c_void};

use std::sync::{Arc, LazyLock};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{cl_int, cl_platform_id, cl_platform_info, cl_uint};

use super::dispatch::{self, DISPATCH};
use super::extensions;
use crate::error::Result;
use crate::object::handle;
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
    let name = name.unwrap_or_default().to_string_lossy();
    let found = match &*name {
        "clIcdGetPlatformIDsKHR" => dispatch::find("clGetPlatformIDs"),
        "clCreateCommandQueueWithPropertiesKHR" | "clCreateProgramWithILKHR" => {
            dispatch::find(name.trim_end_matches("KHR"))
        }
        "clGetPlatformInfo" | "clGetKernelSubGroupInfoKHR" => dispatch::find(&name),
        other => extensions::find(other),
    };
    Ok(found.unwrap_or_default())
}

pub fn platform_function_address(_: Arc<Platform>, name: Option<&CStr>) -> Result<*mut c_void> {
    function_address(name)
}

/// Any function of the table, for a loader that keeps a table of its own.
pub fn dispatched_address(_: Arc<Platform>, name: Option<&CStr>) -> Result<*mut c_void> {
    Ok(dispatch::find(&name.unwrap_or_default().to_string_lossy()).unwrap_or_default())
}

pub fn set_dispatch_data(_: Arc<Platform>, data: *mut c_void) -> Result<()> {
    handle::set_dispatch_data(data);
    Ok(())
}

/// The table that handles point to. Two slots that no loader calls through say that it is of `cl_khr_icd` 2.0.
pub fn tagged_table() -> &'static cl_icd_dispatch {
    static TABLE: LazyLock<cl_icd_dispatch> = LazyLock::new(|| {
        const TAG: usize = usize::from_be_bytes(*b"OPENCL31");
        let mut table = DISPATCH;
        // SAFETY: both slots are pointers, which nothing calls.
        unsafe {
            (&raw mut table.clGetPlatformIDs).cast::<usize>().write(TAG);
            (&raw mut table.clUnloadCompiler).cast::<usize>().write(TAG);
        }
        table
    });
    &TABLE
}
