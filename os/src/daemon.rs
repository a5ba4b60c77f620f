//! A process that leaves the one that has started it, and serves the socket that is its standard input.

use std::{io, thread};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, chdir, pidfd_open, setpgid};
use rustix::stdio::stdin;

use crate::process::numbers_in;
use crate::signal;

const WATCHER_STACK_BYTES: usize = 64 << 10;

pub enum Side {
    Launcher { daemon: u32 },
    Daemon,
}

/// Forks. The child drops what was inherited: the process group, the folder, all descriptors but the standard
/// streams, and the ways with signals.
///
/// # Safety
/// The process has one thread, and nothing in it owns a descriptor.
pub unsafe fn detach() -> io::Result<Side> {
    // SAFETY: the caller's promise.
    match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()),
        0 => {}
        child => return Ok(Side::Launcher { daemon: child as u32 }),
    }
    // In a session of its own, Linux may give it a fair share of the cores whatever its priority.
    let _ = setpgid(None, None);
    let _ = chdir(c"/");
    // SAFETY: the caller's promise.
    unsafe {
        // Linux has this call since 5.9, and a sandbox may refuse it.
        if libc::close_range(3, u32::MAX, 0) != 0 {
            // The list has its own descriptor in it, which is closed by then.
            let open: Vec<_> = numbers_in("/proc/self/fd").filter(|&number| number >= 3).collect();
            open.into_iter().for_each(|number| _ = libc::close(number));
        }
    }
    signal::reset_all();
    Ok(Side::Daemon)
}

/// Calls `end` on another thread, once the socket has been hung up or the process `client` has ended.
/// The second needs a watch of its own, because the client's forks keep the socket open.
pub fn after_client(client: u32, end: fn() -> !) -> io::Result<()> {
    // Linux has this call since 5.3.
    let process = Pid::from_raw(client as i32).and_then(|id| pidfd_open(id, PidfdFlags::empty()).ok());
    let watch = move || {
        let mut ends = vec![PollFd::from_borrowed_fd(stdin(), PollFlags::HUP)];
        ends.extend(process.as_ref().map(|process| PollFd::new(process, PollFlags::IN)));
        if poll(&mut ends, None).is_ok() {
            end();
        }
    };
    thread::Builder::new().stack_size(WATCHER_STACK_BYTES).spawn(watch).map(drop)
}

/// One write to the socket, which a signal's handler may make too.
pub fn send(bytes: &[u8]) {
    // If the client has left, nobody needs the bytes.
    let _ = rustix::io::write(stdin(), bytes);
}

/// Ends the process, and runs no destructor under its other threads.
pub fn exit_at_once() -> ! {
    // SAFETY: the call has no preconditions.
    unsafe { libc::_exit(0) }
}
