//! Neither Clang nor LLVM can be stopped in the middle of a request. Where one must be, the process sends the
//! reason as its reply and ends, and the driver starts another.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::OnceLock;
use std::{io, mem, process, ptr};

use ferrocl_os::process_limit;
use ferrocl_protocol::message::{Failure, Reply};
use ferrocl_protocol::wire;
use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;

use crate::limits;

/// A frame that overflows the stack starts no further than this from its end.
const FRAME_BYTES: usize = 1 << 20;

/// What a signal's handler needs, which can allocate nothing.
struct Prepared {
    stack_end: usize,
    too_deep: Vec<u8>,
    too_large: Vec<u8>,
}

unsafe extern "C" {
    fn ferrocl_abort_with_enomem();
}

static PREPARED: OnceLock<Prepared> = OnceLock::new();

/// To be called at the top of the large stack, in a process whose standard input is the driver's socket.
pub fn prepare() {
    let stack = limits::stack_bytes();
    let memory = (limit_memory(limits::MEMORY_BYTES + stack) - stack) >> 20;
    let rejection = |reason: &str| encode(Failure::Rejected(format!("error: {reason}\n")));
    _ = PREPARED.set(Prepared {
        stack_end: ptr::from_ref(&memory).addr() - stack as usize,
        too_deep: rejection("the program nests too deeply"),
        too_large: rejection(&format!(
            "the compiler has run out of memory, of which it takes at most {memory} MiB"
        )),
    });
    // SAFETY: neither handler returns into broken state, and a zeroed action has an empty mask.
    unsafe {
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        ferrocl_abort_with_enomem();
        let sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        let action =
            libc::sigaction { sa_sigaction: on_crash as *const () as usize, sa_flags, ..mem::zeroed() };
        libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut());
        libc::sigaction(libc::SIGABRT, &action, ptr::null_mut());
    }
}

/// Ends the process, with a build log for the driver or the user.
pub fn refuse(log: String) -> ! {
    match PREPARED.get() {
        Some(_) => say(&encode(Failure::Rejected(log))),
        None => eprint!("{log}"),
    }
    process::exit(1)
}

/// Gives the limit, which is the host's if that is lower.
fn limit_memory(bytes: u64) -> u64 {
    let mut limit = process_limit::of(libc::RLIMIT_DATA);
    limit.rlim_cur = limit.rlim_cur.min(bytes);
    // SAFETY: the call takes a plain structure.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) };
    limit.rlim_cur.min(process_limit::of(libc::RLIMIT_AS).rlim_cur)
}

fn encode(failure: Failure) -> Vec<u8> {
    let mut bytes = Vec::new();
    wire::send(&mut bytes, &Reply::Failure(failure)).expect("a vector takes any message");
    bytes
}

fn say(reply: &[u8]) {
    // SAFETY: the bytes are readable. If the driver has left, nobody needs them.
    unsafe { libc::write(libc::STDIN_FILENO, reply.as_ptr().cast(), reply.len()) };
}

/// LLVM exits afterwards.
extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a string.
    say(&encode(Failure::Internal(unsafe { CStr::from_ptr(reason) }.to_string_lossy().into_owned())));
}

/// The signal comes again afterwards, and ends the process.
extern "C" fn on_crash(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let Some(prepared) = PREPARED.get() else { return };
    // SAFETY: the kernel passes the signal's description.
    let address = unsafe { (*info).si_addr() }.addr();
    if signal == libc::SIGSEGV && address.abs_diff(prepared.stack_end) < FRAME_BYTES {
        say(&prepared.too_deep);
    } else if io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM) {
        say(&prepared.too_large);
    }
}
