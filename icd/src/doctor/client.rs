//! Loaders and drivers, opened at run time. The executable must start on a machine that has neither.

use std::ffi::{CStr, OsStr, c_void};
use std::mem;
use std::path::PathBuf;
use std::ptr::null_mut;

use ferrocl_os::library;
use opencl_sys::cl_function_types::{
    clGetExtensionFunctionAddress_t, clGetPlatformIDs_t, clGetPlatformInfo_t,
};
use opencl_sys::*;

use super::Outcome;

pub type Platform = cl_platform_id;

/// Never closed, since few drivers survive that.
pub struct Library(&'static libloading::Library);

impl Library {
    pub fn open(name: &OsStr) -> Outcome<Self> {
        // SAFETY: every OpenCL program in this environment runs the same initializers.
        Ok(Self(Box::leak(Box::new(unsafe { libloading::Library::new(name) }?))))
    }

    /// The file in which the system has found a function.
    pub fn file_of(&self, function: &str) -> Outcome<PathBuf> {
        // SAFETY: the address is not called, and this library, which keeps those that it needs, is never closed.
        let file = unsafe { library::holding(*self.0.get::<*const c_void>(function.as_bytes())?) };
        Ok(file.ok_or_else(|| format!("{function} is in no file"))?.canonicalize()?)
    }

    /// The platforms of a driver, asked for as a loader does. There is at least one.
    pub fn driver_platforms(&self) -> Outcome<Vec<Platform>> {
        // SAFETY: the specification gives these functions these types, and a null function is `None`.
        let list = unsafe {
            let address = self.0.get::<clGetExtensionFunctionAddress_t>(b"clGetExtensionFunctionAddress")?;
            let address = address.map_or(null_mut(), |find| find(c"clIcdGetPlatformIDsKHR".as_ptr()));
            mem::transmute::<*mut c_void, clGetPlatformIDs_t>(address)
        };
        Some(platforms(list)).filter(|found| !found.is_empty()).ok_or_else(|| "it has no platform".into())
    }

    /// The platforms of a loader, with their names.
    pub fn loader_platforms(&self) -> Outcome<Vec<(Platform, String)>> {
        // SAFETY: the specification gives the function this type.
        let list = *unsafe { self.0.get::<clGetPlatformIDs_t>(b"clGetPlatformIDs") }?;
        Ok(platforms(list).into_iter().map(|found| (found, self.text_of(found, CL_PLATFORM_NAME))).collect())
    }

    pub fn version_of(&self, platform: Platform) -> String {
        self.text_of(platform, CL_PLATFORM_VERSION)
    }

    fn text_of(&self, platform: Platform, name: cl_platform_info) -> String {
        // SAFETY: the specification gives the function this type, and the platform is this loader's.
        text(|room, value| unsafe {
            let ask = self.0.get::<clGetPlatformInfo_t>(b"clGetPlatformInfo").ok().and_then(|ask| *ask);
            ask.map(|ask| ask(platform, name, room, value, null_mut()))
        })
    }
}

fn platforms(list: clGetPlatformIDs_t) -> Vec<Platform> {
    let Some(list) = list else { return Vec::new() };
    let mut count = 0;
    // SAFETY: the list has the room that the call is told of.
    unsafe {
        list(0, null_mut(), &mut count);
        let mut found = vec![null_mut(); count as usize];
        if count > 0 && list(count, found.as_mut_ptr(), null_mut()) == CL_SUCCESS {
            found
        } else {
            Vec::new()
        }
    }
}

/// The answer to a query for a string. Empty if `ask` writes none.
pub fn text<T>(ask: impl FnOnce(usize, *mut c_void) -> T) -> String {
    let mut bytes = vec![0u8; 1 << 16];
    ask(bytes.len(), bytes.as_mut_ptr().cast());
    CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into_owned()
}
