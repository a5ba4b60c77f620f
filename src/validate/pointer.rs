//! Checks for pointers that must not be null, and for the places that answers go to.

use std::ffi::c_void;

use crate::error::{Result, ensure, error};

/// What a pointer has been converted to.
pub fn given<T>(value: Option<T>, what: &str) -> Result<T> {
    value.ok_or_else(|| error!(CL_INVALID_VALUE, "{what} is null"))
}

pub fn non_null<T>(pointer: *const T, what: &str) -> Result<*const T> {
    given((!pointer.is_null()).then_some(pointer), what)
}

pub fn user_data(has_callback: bool, data: *mut c_void) -> Result<()> {
    ensure!(has_callback || data.is_null(), CL_INVALID_VALUE, "user data {data:?} has no callback");
    Ok(())
}

/// A query for a list must ask for its items or for their count.
pub fn asks_for_something<T>(items: *mut T, wants_count: bool) -> Result<()> {
    ensure!(!items.is_null() || wants_count, CL_INVALID_VALUE, "the list and its count are both null");
    Ok(())
}

pub fn room_for_list<T>(items: *mut T, room: usize, count: usize) -> Result<()> {
    let fits = items.is_null() || count <= room;
    ensure!(fits, CL_INVALID_VALUE, "the list has room for {room} entries, not for {count}");
    Ok(())
}

pub fn room_for_answer(place: *mut c_void, room: usize, size: usize) -> Result<()> {
    ensure!(place.is_null() || size <= room, CL_INVALID_VALUE, "the answer has {size} bytes, not {room}");
    Ok(())
}
