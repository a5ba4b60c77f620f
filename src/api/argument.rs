//! How raw C parameters become the arguments of plain functions.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null;
use std::sync::Arc;

use opencl_sys::{CL_FALSE, cl_bool, cl_int, cl_uint};

use crate::error::Result;
use crate::object::callback::{ErrorCallback, EventCallback, ObjectCallback};
use crate::object::handle::{self, Kind, RawHandle};
use crate::object::region::HostPointer;
use crate::validate::list::{List, Properties};
use crate::validate::pointer;

/// A value made from one raw parameter, or from a tuple of neighbouring ones.
pub trait Argument<Raw>: Sized {
    /// # Safety
    ///
    /// Each pointer is null, or valid in the way that the specification demands for its parameter. The
    /// result does not outlive that promise: for most, the call.
    unsafe fn from_raw(raw: Raw) -> Result<Self>;
}

impl<T: Copy> Argument<T> for T {
    unsafe fn from_raw(raw: T) -> Result<T> {
        Ok(raw)
    }
}

impl Argument<cl_bool> for bool {
    unsafe fn from_raw(raw: cl_bool) -> Result<Self> {
        Ok(raw != CL_FALSE)
    }
}

impl<T: Kind> Argument<RawHandle> for Arc<T> {
    unsafe fn from_raw(raw: RawHandle) -> Result<Self> {
        handle::resolve(raw)
    }
}

impl<T: Kind> Argument<RawHandle> for Option<Arc<T>> {
    unsafe fn from_raw(raw: RawHandle) -> Result<Self> {
        (!raw.is_null()).then(|| handle::resolve(raw)).transpose()
    }
}

impl<T> Argument<*const T> for Option<&T> {
    unsafe fn from_raw(raw: *const T) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { raw.as_ref() })
    }
}

/// An origin or a region.
impl Argument<*const usize> for [usize; 3] {
    unsafe fn from_raw(raw: *const usize) -> Result<Self> {
        pointer::non_null(raw, "an origin or a region")?;
        // SAFETY: the caller's promise.
        Ok(unsafe { raw.cast::<Self>().read() })
    }
}

impl Argument<*const c_char> for Option<&CStr> {
    unsafe fn from_raw(raw: *const c_char) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok((!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }))
    }
}

impl Argument<*const c_void> for Option<HostPointer> {
    unsafe fn from_raw(raw: *const c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { HostPointer::new(raw.cast()) })
    }
}

impl Argument<*mut c_void> for Option<HostPointer> {
    unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_raw(raw.cast_const()) }
    }
}

impl<T> Argument<(cl_uint, *const T)> for List<T> {
    unsafe fn from_raw((count, items): (cl_uint, *const T)) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { List::new(count as usize, items) })
    }
}

impl<T> Argument<(cl_uint, *mut T)> for List<T> {
    unsafe fn from_raw((count, items): (cl_uint, *mut T)) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { List::new(count as usize, items) })
    }
}

impl Argument<(usize, *const c_void)> for List<u8> {
    unsafe fn from_raw((size, bytes): (usize, *const c_void)) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { List::new(size, bytes.cast()) })
    }
}

impl Argument<(*const c_void, usize)> for List<u8> {
    unsafe fn from_raw((bytes, size): (*const c_void, usize)) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::from_raw((size, bytes)) }
    }
}

impl<T: Copy + Default + PartialEq> Argument<*const T> for Properties<T> {
    unsafe fn from_raw(raw: *const T) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { read_terminated(raw, 2) }))
    }
}

/// Copies a list up to and including the first zero at a multiple of `step`. Null gives nothing.
///
/// # Safety
///
/// `list` is null or has such a zero.
pub unsafe fn read_terminated<T: Copy + Default + PartialEq>(list: *const T, step: usize) -> Vec<T> {
    let mut words = Vec::new();
    if !list.is_null() {
        for index in 0.. {
            // SAFETY: the list has not ended yet.
            words.push(unsafe { list.add(index).read() });
            if index % step == 0 && words[index] == T::default() {
                break;
            }
        }
    }
    words
}

/// The parameters of a feature that the device does not have.
pub struct Unused;

impl<Raw> Argument<Raw> for Unused
where
    Raw: Copy,
{
    unsafe fn from_raw(_: Raw) -> Result<Self> {
        Ok(Self)
    }
}

/// A place for a result, which may be null.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    pub fn require(&self, what: &str) -> Result<()> {
        pointer::non_null(self.0, what).map(drop)
    }

    pub fn set(&self, value: T) {
        if self.is_wanted() {
            // SAFETY: promised to `from_raw`.
            unsafe { self.0.write_unaligned(value) };
        }
    }
}

impl<T> Argument<*mut T> for Out<T> {
    unsafe fn from_raw(raw: *mut T) -> Result<Self> {
        Ok(Self(raw))
    }
}

/// A place for a list of results and one for its length. Either may be null.
pub struct OutList<T> {
    room: usize,
    items: *mut T,
    count: Out<cl_uint>,
}

impl<T> OutList<T> {
    /// Checks the places of a query that must ask for something.
    pub fn check_wanted(&self) -> Result<()> {
        pointer::asks_for_something(self.items, self.count.is_wanted())?;
        self.check_room(1)
    }

    pub fn check_room(&self, count: usize) -> Result<()> {
        pointer::room_for_list(self.items, self.room, count)
    }

    /// Reports the length of `values`, and takes only as many of them as there is room for.
    pub fn fill(&self, values: impl ExactSizeIterator<Item = T>) {
        self.count.set(values.len() as cl_uint);
        if !self.items.is_null() {
            for (index, value) in values.take(self.room).enumerate() {
                Out(self.items.wrapping_add(index)).set(value);
            }
        }
    }
}

impl<T> Argument<(cl_uint, *mut T, *mut cl_uint)> for OutList<T> {
    unsafe fn from_raw((room, items, count): (cl_uint, *mut T, *mut cl_uint)) -> Result<Self> {
        Ok(Self { room: room as usize, items, count: Out(count) })
    }
}

/// Joins a C callback with its user data, which any thread may then pass to it.
fn with_user_data<F>(function: Option<F>, data: *mut c_void) -> Result<Option<(F, usize)>> {
    pointer::user_data(function.is_some(), data)?;
    Ok(function.map(|function| (function, data.expose_provenance())))
}

type ObjectFunction = unsafe extern "C" fn(RawHandle, *mut c_void);
type EventFunction = unsafe extern "C" fn(RawHandle, cl_int, *mut c_void);
type ErrorFunction = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

impl Argument<(Option<ObjectFunction>, *mut c_void)> for Option<ObjectCallback> {
    unsafe fn from_raw((function, data): (Option<ObjectFunction>, *mut c_void)) -> Result<Self> {
        Ok(with_user_data(function, data)?.map(|(function, data)| -> ObjectCallback {
            // SAFETY: the application asked for this call.
            Box::new(move |object| unsafe { function(object, data as *mut c_void) })
        }))
    }
}

impl Argument<(Option<EventFunction>, *mut c_void)> for Option<EventCallback> {
    unsafe fn from_raw((function, data): (Option<EventFunction>, *mut c_void)) -> Result<Self> {
        Ok(with_user_data(function, data)?.map(|(function, data)| -> EventCallback {
            // SAFETY: the application asked for this call.
            Box::new(move |event, status| unsafe { function(event, status, data as *mut c_void) })
        }))
    }
}

impl Argument<(Option<ErrorFunction>, *mut c_void)> for Option<ErrorCallback> {
    unsafe fn from_raw((function, data): (Option<ErrorFunction>, *mut c_void)) -> Result<Self> {
        Ok(with_user_data(function, data)?.map(|(function, data)| -> ErrorCallback {
            Box::new(move |message| {
                let message = CString::new(message.replace('\0', "")).unwrap_or_default();
                // SAFETY: the application asked for this call.
                unsafe { function(message.as_ptr(), null(), 0, data as *mut c_void) }
            })
        }))
    }
}
