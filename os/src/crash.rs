//! A last look at a process that a segmentation fault or an abort is about to end. The driver never takes it.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{io, mem, ptr};

pub struct Crash {
    /// Of the access that has failed, unless the process has aborted.
    pub address: Option<usize>,
    /// The last call that failed on this thread did so for lack of memory.
    pub lacks_memory: bool,
}

static HANDLER: OnceLock<fn(Crash)> = OnceLock::new();

/// The process ends after `handler` has returned. Only the first handler counts.
///
/// # Safety
/// `handler` is async-signal-safe.
pub unsafe fn set_handler(handler: fn(Crash)) {
    HANDLER.get_or_init(|| handler);
    let sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
    // SAFETY: the caller's promise, and a zeroed action has an empty mask.
    unsafe {
        let action =
            libc::sigaction { sa_sigaction: on_signal as *const () as usize, sa_flags, ..mem::zeroed() };
        libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut());
        libc::sigaction(libc::SIGABRT, &action, ptr::null_mut());
    }
}

/// The signal comes again afterwards.
extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let lacks_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    // SAFETY: Linux passes the signal's description, which has an address for this signal.
    let address = (signal == libc::SIGSEGV).then(|| unsafe { (*info).si_addr() }.addr());
    if let Some(handler) = HANDLER.get() {
        handler(Crash { address, lacks_memory });
    }
}
