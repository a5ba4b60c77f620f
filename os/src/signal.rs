//! Which thread or process gets a signal.

use std::ffi::c_int;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::{io, mem, ptr};

use libc::{SIG_BLOCK, SIG_SETMASK, SIGCHLD, sigset_t};
use rustix::process::{Pid, Signal, kill_process};

/// A fault raises these in the thread that caused it. Blocking them would bypass the host's handlers.
const FAULTS: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS];
/// A terminal sends these to a child too.
const SURVIVED: [Signal; 2] = [Signal::INT, Signal::QUIT];
const FORWARDED: [Signal; 2] = [Signal::TERM, Signal::HUP];

/// Lets a reader that has left, such as `head`, end the process quietly.
pub fn end_on_broken_pipe() {
    take_default_action(libc::SIGPIPE);
}

/// Keeps the signals that ask this process to end from ending it, while a child runs and afterwards.
pub struct Relay(sigset_t);

impl Relay {
    /// To be called before `command` starts, in a process with one thread.
    ///
    /// Unlike a handler, a mask lets the child inherit a signal that is ignored, as under `nohup`.
    pub fn new(command: &mut Command) -> Self {
        let blocked = set_of(SURVIVED.into_iter().chain(FORWARDED).map(Signal::as_raw).chain([SIGCHLD]));
        let before = change_mask(SIG_BLOCK, &blocked);
        // While this one is ignored, Linux discards the status of a child.
        take_default_action(SIGCHLD);
        let restore = move || {
            change_mask(SIG_SETMASK, &before);
            Ok(())
        };
        // SAFETY: changing the mask is async-signal-safe.
        unsafe { command.pre_exec(restore) };
        Self(blocked)
    }

    /// Waits for the child, and passes on the signals that it does not get by itself.
    pub fn wait(&self, child: &mut Child) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            // SAFETY: the set is valid, and the details of the signal are optional.
            let number = unsafe { libc::sigwaitinfo(&self.0, ptr::null_mut()) };
            if let Some(signal) = FORWARDED.into_iter().find(|signal| signal.as_raw() == number) {
                // The child has not been reaped, so the id is still its own.
                let _ = kill_process(Pid::from_child(child), signal);
            }
        }
    }
}

/// Calls `act` while the calling thread takes no signal but those of faults.
pub(crate) fn while_blocked<T>(act: impl FnOnce() -> T) -> T {
    let before = change_mask(SIG_BLOCK, &set_of(all().filter(|signal| !FAULTS.contains(signal))));
    let result = act();
    change_mask(SIG_SETMASK, &before);
    result
}

/// Leaves no signal handled, ignored or blocked.
pub(crate) fn reset_all() {
    all().for_each(take_default_action);
    change_mask(SIG_SETMASK, &set_of([]));
}

fn all() -> impl Iterator<Item = c_int> {
    1..=libc::SIGRTMAX()
}

fn take_default_action(signal: c_int) {
    // SAFETY: no handler is involved.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

/// The C library leaves out the signals that it uses itself.
fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    // SAFETY: all zeros is the empty set, and the calls write only to it.
    unsafe {
        let mut set = mem::zeroed();
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

/// Gives the mask that the calling thread had.
fn change_mask(how: c_int, signals: &sigset_t) -> sigset_t {
    let mut before = set_of([]);
    // SAFETY: both sets are valid.
    unsafe { libc::pthread_sigmask(how, signals, &mut before) };
    before
}
