//! The application's callbacks.

use opencl_sys::cl_int;

use super::handle::{Handle, RawHandle};
use crate::lock::{Mutex, rank};

/// Told of an object: that it is being destroyed, or that its build has ended.
pub type ObjectCallback = Box<dyn FnOnce(RawHandle) + Send>;
/// Told of an event and its status.
pub type EventCallback = Box<dyn FnOnce(RawHandle, cl_int) + Send>;
/// Told the reason for each error in a context.
pub type ErrorCallback = Box<dyn Fn(&str) + Send + Sync>;

/// The callbacks that run when an object is destroyed.
#[derive(Default)]
pub struct Destructors(Mutex<rank::Destructors, Vec<ObjectCallback>>);

impl Destructors {
    pub fn push(&self, callback: ObjectCallback) {
        self.0.lock().push(callback);
    }

    /// Calls them, newest first.
    pub fn run(&self, handle: &Handle) {
        let callbacks = std::mem::take(&mut *self.0.lock());
        callbacks.into_iter().rev().for_each(|callback| callback(handle.raw()));
    }
}
