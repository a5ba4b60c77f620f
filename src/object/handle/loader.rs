//! What the loader reads at the address of every handle.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use opencl_sys::cl_icd::cl_icd_dispatch;

pub static DISPATCH: OnceLock<&cl_icd_dispatch> = OnceLock::new();
static DATA: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// The layout that `cl_khr_icd` 2.0 prescribes.
#[repr(C)]
pub struct LoaderHeader {
    dispatch: &'static cl_icd_dispatch,
    data: AtomicPtr<c_void>,
}

impl LoaderHeader {
    pub fn current() -> Self {
        let dispatch = DISPATCH.get().expect("the dispatch table is set before the first handle");
        Self { dispatch, data: DATA.load(Ordering::Relaxed).into() }
    }
}

/// Changes the loader's word in the headers that exist, and in all later ones.
pub fn set_data<'a>(data: *mut c_void, existing: impl Iterator<Item = &'a LoaderHeader>) {
    DATA.store(data, Ordering::Relaxed);
    existing.for_each(|header| header.data.store(data, Ordering::Relaxed));
}
