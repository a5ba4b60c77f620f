//! The files of loaded libraries.

use std::ffi::{CStr, OsStr, c_void};
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The path by which the host has loaded the driver, which may be relative.
pub fn path() -> &'static Path {
    // SAFETY: the driver is never unloaded.
    unsafe { holding(path as *const _) }.unwrap_or(Path::new(""))
}

/// The path by which the library at an address was loaded.
///
/// # Safety
/// That library is never unloaded.
pub unsafe fn holding(address: *const c_void) -> Option<&'static Path> {
    // SAFETY: `dladdr` takes any address. A name that it gives is a string, which lives as long as its library.
    let name = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        let is_named = libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null();
        is_named.then(|| CStr::from_ptr(info.dli_fname))?
    };
    Some(Path::new(OsStr::from_bytes(name.to_bytes())))
}
