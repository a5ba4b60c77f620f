//! Signals belong to the host.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use std::{fs, mem, ptr, thread};

use cl_sys::*;

use crate::events::{marker, tell_status};
use crate::host::works;
use crate::process::{OwnCache, eventually};
use crate::support::Rig;
use crate::{alone, mailbox};

static SIGNALS: AtomicUsize = AtomicUsize::new(0);

/// Counts a signal, and lets it interrupt system calls.
fn handle(signal: libc::c_int) {
    extern "C" fn count(_: libc::c_int) {
        SIGNALS.fetch_add(1, Ordering::Relaxed);
    }
    // SAFETY: zeros are an action without flags, and the handler is async-signal-safe.
    unsafe {
        let action = libc::sigaction { sa_sigaction: count as *const () as usize, ..mem::zeroed() };
        assert_eq!(libc::sigaction(signal, &action, ptr::null_mut()), 0);
    }
}

fn handler(signal: libc::c_int) -> (usize, libc::c_int) {
    // SAFETY: the call only writes the action.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        (action.sa_sigaction, action.sa_flags)
    }
}

fn blocked_signals(status: &str) -> u64 {
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigBlk:\t")).unwrap(), 16).unwrap()
}

#[test]
fn handlers_and_masks_stay_and_the_drivers_threads_take_no_signal() {
    alone(|| {
        let _cache = OwnCache::new();
        [libc::SIGFPE, libc::SIGILL, libc::SIGINT, libc::SIGUSR1].into_iter().for_each(handle);
        let state = || {
            let mask = blocked_signals(&fs::read_to_string("/proc/thread-self/status").unwrap());
            ((1..32).map(handler).collect::<Vec<_>>(), mask)
        };
        let (before, rig, (data, told)) = (state(), Rig::new(), mailbox::<cl_int>());
        ok!(clSetEventCallback(marker(rig, &[]).unwrap(), CL_COMPLETE, Some(tell_status), data));
        assert!(works(rig) && told.next() == CL_COMPLETE);
        assert_eq!(state(), before);

        let tasks = fs::read_dir("/proc/self/task").unwrap().flatten();
        let statuses = tasks.flat_map(|task| fs::read_to_string(task.path().join("status")));
        let masks: Vec<_> =
            statuses.filter(|it| it.starts_with("Name:\tferrocl-")).map(|it| blocked_signals(&it)).collect();
        let wanted =
            [libc::SIGINT, libc::SIGTERM, libc::SIGCHLD, libc::SIGALRM].map(|signal| 1 << (signal - 1));
        assert!(!masks.is_empty() && masks.iter().all(|mask| wanted.iter().all(|bit| mask & bit != 0)));
    });
}

#[test]
fn calls_go_on_when_signals_interrupt_them() {
    alone(|| {
        let (_cache, is_done) = (OwnCache::new(), AtomicBool::new(false));
        handle(libc::SIGUSR1);
        thread::scope(|scope| {
            // SAFETY: the call takes nothing.
            let (caller, is_done) = (unsafe { libc::pthread_self() }, &is_done);
            scope.spawn(move || {
                while !is_done.load(Ordering::Relaxed) {
                    // SAFETY: the caller outlives the scope.
                    unsafe { libc::pthread_kill(caller, libc::SIGUSR1) };
                    thread::sleep(Duration::from_micros(100));
                }
            });
            eventually(|| SIGNALS.load(Ordering::Relaxed) > 0);
            let outcome = std::panic::catch_unwind(|| works(Rig::new()));
            is_done.store(true, Ordering::Relaxed);
            assert!(outcome.unwrap());
        });
    });
}
