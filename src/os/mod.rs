//! What a guest in another program's process needs from Linux.

pub mod file;
mod fork;
pub mod heap;
pub mod library;
mod mapping;
mod poll;
pub mod process;
pub mod thread;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use ferrocl_protocol::clock::now;
pub use fork::PerProcess;
pub use mapping::{HUGE_PAGE_BYTES, Mapping, PAGE_BYTES, is_readable};
pub use poll::poll;

/// Locks a mutex whose contents stay valid if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
