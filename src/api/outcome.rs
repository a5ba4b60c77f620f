//! How the results of plain functions reach the C caller.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use opencl_sys::{CL_SUCCESS, cl_int};

use crate::error::Result;
use crate::object::handle::{self, Kind};

/// A result that is written to the C parameters `Outputs`.
pub trait Outcome<Outputs> {
    /// What the C function returns.
    type Returned;

    /// # Safety
    ///
    /// Each pointer in `outputs` is null or valid for the write that the specification describes.
    unsafe fn deliver(self, outputs: Outputs) -> Result<Self::Returned>;

    /// Gives the caller an error code in place of the result.
    ///
    /// # Safety
    ///
    /// That of [`Self::deliver`].
    unsafe fn refuse(outputs: Outputs, code: cl_int) -> Self::Returned;
}

impl Outcome<()> for () {
    type Returned = cl_int;

    unsafe fn deliver(self, (): ()) -> Result<cl_int> {
        Ok(CL_SUCCESS)
    }

    unsafe fn refuse((): (), code: cl_int) -> cl_int {
        code
    }
}

/// An address from a call that has no error code.
impl Outcome<()> for *mut c_void {
    type Returned = Self;

    unsafe fn deliver(self, (): ()) -> Result<Self> {
        Ok(self)
    }

    unsafe fn refuse((): (), _: cl_int) -> Self {
        null_mut()
    }
}

/// The result of a call that returns neither a value nor an error code.
pub struct Void;

impl Outcome<()> for Void {
    type Returned = ();

    unsafe fn deliver(self, (): ()) -> Result<()> {
        Ok(())
    }

    unsafe fn refuse((): (), _: cl_int) {}
}

/// A result that the C function returns as a pointer, with the error code in its last parameter.
pub trait Pointer {
    fn into_pointer_and_code(self) -> (*mut c_void, cl_int);
}

/// A new object, of which the application gets a reference.
impl<T: Kind> Pointer for Arc<T> {
    fn into_pointer_and_code(self) -> (*mut c_void, cl_int) {
        (handle::retain(&self), CL_SUCCESS)
    }
}

impl Pointer for *mut c_void {
    fn into_pointer_and_code(self) -> (*mut c_void, cl_int) {
        (self, CL_SUCCESS)
    }
}

/// A failed link gives both a program, for its log, and an error code.
impl Pointer for (*mut c_void, cl_int) {
    fn into_pointer_and_code(self) -> Self {
        self
    }
}

impl<T: Pointer> Outcome<*mut cl_int> for T {
    type Returned = *mut c_void;

    unsafe fn deliver(self, code_out: *mut cl_int) -> Result<*mut c_void> {
        let (pointer, code) = self.into_pointer_and_code();
        // SAFETY: the caller's promise.
        unsafe { Self::refuse(code_out, code) };
        Ok(pointer)
    }

    unsafe fn refuse(code_out: *mut cl_int, code: cl_int) -> *mut c_void {
        // SAFETY: the caller's promise.
        if let Some(place) = unsafe { code_out.as_mut() } {
            *place = code;
        }
        null_mut()
    }
}
