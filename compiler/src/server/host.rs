//! The application that has started the compiler: what the compiler drops of it, and how it learns of its end.

use std::ffi::c_int;
use std::{fs, mem, ptr, thread};

const WATCHER_STACK_BYTES: usize = 64 << 10;

/// Drops what was inherited from the host: its process group, its folder, its descriptors and its ways with signals.
///
/// # Safety
/// Nothing in the process owns a descriptor.
pub unsafe fn leave() {
    // SAFETY: the caller's promise; and a zeroed set of signals is an empty one.
    unsafe {
        // In a session of its own, Linux may give it a fair share of the cores whatever its priority.
        libc::setpgid(0, 0);
        libc::chdir(c"/".as_ptr());
        // Linux has this call since 5.9, and a sandbox may refuse it.
        if libc::close_range(3, u32::MAX, 0) != 0 {
            open_descriptors()
                .into_iter()
                .filter(|&number| number >= 3)
                .for_each(|number| _ = libc::close(number));
        }
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &mem::zeroed(), ptr::null_mut());
    }
}

fn open_descriptors() -> Vec<c_int> {
    let entries = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Calls `end`, even in the middle of a request, once the driver has hung up or the host has ended.
/// The second needs a watch of its own, because the host's forks keep the socket open.
pub fn after(host: u32, end: fn() -> !) {
    // SAFETY: the call takes numbers. Before Linux 5.3 it gives -1, which `poll` skips.
    let process = unsafe { libc::syscall(libc::SYS_pidfd_open, host, 0) } as c_int;
    let watch = move || {
        let mut ends = [(libc::STDIN_FILENO, libc::POLLHUP), (process, libc::POLLIN)]
            .map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
        // SAFETY: the count is that of the array.
        if unsafe { libc::poll(ends.as_mut_ptr(), ends.len() as libc::nfds_t, -1) } > 0 {
            end();
        }
    };
    // Without this thread the process ends after its request.
    let _ = thread::Builder::new().stack_size(WATCHER_STACK_BYTES).spawn(watch);
}
