//! What the driver and the compiler need from Linux and from the processor. The driver is a guest in another program's
//! process, and leaves that as it was.

pub mod clock;
mod code;
pub mod file;
mod fork;
pub mod heap;
pub mod library;
mod mapping;
pub mod memory_file;
pub mod paths;
mod poll;
pub mod process;
pub mod process_limit;
pub mod thread;
pub mod x86;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use clock::now;
pub use code::LoadedCode;
pub use fork::PerProcess;
pub use mapping::{HUGE_PAGE_BYTES, Mapping, PAGE_BYTES, is_readable};
pub use poll::poll;
pub use x86 as arch;

/// Locks a mutex whose contents stay valid if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
