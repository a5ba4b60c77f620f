//! The driver's own file.

use std::ffi::{CStr, OsStr};
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The path by which the host has loaded it, which may be relative.
pub fn path() -> &'static Path {
    // SAFETY: `dladdr` knows the address of any loaded function. The name that it gives lives as long as
    // the library, which is never unloaded.
    let name = unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        if libc::dladdr(path as *const _, &mut info) == 0 { c"" } else { CStr::from_ptr(info.dli_fname) }
    };
    Path::new(OsStr::from_bytes(name.to_bytes()))
}
