//! What the driver and the compiler need from Linux and from the processor. The driver is a guest in another program's
//! process, and leaves that as it was.
//!
//! Calls go through `rustix`, and through `libc` where that has none.

pub mod clock;
mod code;
pub mod crash;
pub mod daemon;
pub mod file;
mod fork;
pub mod heap;
pub mod library;
pub mod machine;
mod mapping;
mod memory_file;
pub mod panic;
pub mod paths;
pub mod process;
pub mod process_limit;
pub mod signal;
mod spin;
pub mod stdio;
pub mod thread;
pub mod x86;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use clock::now;
pub use code::LoadedCode;
pub use fork::{PerProcess, around_fork};
pub use mapping::{Mapping, huge_page_bytes, is_readable, page_bytes};
pub use spin::spin_until;
pub use x86 as arch;

/// Locks a mutex whose contents stay valid if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
