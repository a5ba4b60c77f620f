//! Neither Clang nor LLVM can be stopped in the middle of a request. Where one must be, the process sends the
//! reason as its reply and ends, and the driver starts another.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;
use std::{process, ptr};

use ferrocl_os::crash::{self, Crash};
use ferrocl_os::{daemon, process_limit};
use ferrocl_protocol::message::{Failure, Reply};
use ferrocl_protocol::wire;
use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;

use crate::limits;

/// A frame that overflows the stack starts no further than this from its end.
const FRAME_BYTES: usize = 1 << 20;

/// What a signal's handler needs, which can allocate nothing.
struct CrashReplies {
    stack_end: usize,
    too_deep: Vec<u8>,
    too_large: Vec<u8>,
}

unsafe extern "C" {
    fn ferrocl_abort_with_enomem();
}

static REPLIES: OnceLock<CrashReplies> = OnceLock::new();

/// To be called at the top of the large stack, in a process whose standard input is the driver's socket.
pub fn prepare() {
    let stack = limits::stack_bytes();
    process_limit::lower_data_bytes(limits::MEMORY_BYTES + stack);
    let memory = (process_limit::memory_bytes() - stack).min(limits::MEMORY_BYTES) >> 20;
    let rejection = |reason: &str| encode(Failure::Rejected(format!("error: {reason}\n")));
    _ = REPLIES.set(CrashReplies {
        stack_end: ptr::from_ref(&memory).addr() - stack as usize,
        too_deep: rejection("the program nests too deeply"),
        too_large: rejection(&format!(
            "the compiler has run out of memory, of which it takes at most {memory} MiB"
        )),
    });
    // SAFETY: LLVM's handler does not return into broken state, and the other only reads and writes.
    unsafe {
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        ferrocl_abort_with_enomem();
        crash::set_handler(on_crash);
    }
}

/// Ends the process, with a build log for the driver or the user.
pub fn refuse(log: String) -> ! {
    match REPLIES.get() {
        Some(_) => daemon::send(&encode(Failure::Rejected(log))),
        None => eprint!("{log}"),
    }
    process::exit(1)
}

fn encode(failure: Failure) -> Vec<u8> {
    let mut bytes = Vec::new();
    wire::send(&mut bytes, &Reply::Failure(failure)).expect("a vector takes any message");
    bytes
}

/// LLVM exits afterwards.
extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a string.
    daemon::send(&encode(Failure::Internal(
        unsafe { CStr::from_ptr(reason) }.to_string_lossy().into_owned(),
    )));
}

fn on_crash(Crash { address, lacks_memory }: Crash) {
    let Some(replies) = REPLIES.get() else { return };
    if address.is_some_and(|address| address.abs_diff(replies.stack_end) < FRAME_BYTES) {
        daemon::send(&replies.too_deep);
    } else if lacks_memory {
        daemon::send(&replies.too_large);
    }
}
