//! What tests do to the process that they run [`alone`](crate::alone) in, and what they learn of it.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::mem::offset_of;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};
use std::{fs, thread};

use cl_sys::*;
use tempfile::TempDir;

use crate::support::{Rig, device};
use crate::{Mailbox, configure, mailbox, tell};

/// A context, and the reasons for its errors.
pub fn watched_rig() -> (Rig, Mailbox<String>) {
    extern "C" fn listen(reason: *const c_char, _: *const c_void, _: usize, mailbox: *mut c_void) {
        // SAFETY: the driver passes a string.
        tell(mailbox, unsafe { CStr::from_ptr(reason) }.to_string_lossy().into_owned());
    }
    let (device, (data, reasons)) = (device(), mailbox());
    let context = create!(clCreateContext(null(), 1, &device, Some(listen), data)).unwrap();
    (Rig { device, context, queue: null_mut() }.with_queue(0), reasons)
}

/// The driver turns its own panics into errors, which must not pass for refusals.
pub fn assert_no_panic(reasons: &Mailbox<String>) {
    reasons.0.try_iter().for_each(|reason| assert!(!reason.contains("internal error: "), "{reason}"));
}

/// A disk cache that no other test uses.
pub struct OwnCache(TempDir);

impl OwnCache {
    /// The process has not used the driver yet.
    pub fn new() -> Self {
        let cache = Self(tempfile::tempdir().unwrap());
        configure("FERROCL_VARIANTS", "quick");
        configure(crate::support::CACHE_HOME, cache.0.path().to_str().unwrap());
        cache
    }

    pub fn folder(&self) -> PathBuf {
        self.0.path().join("ferrocl")
    }

    pub fn entries(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            fs::read_dir(self.folder()).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    }
}

/// Starts a child that exits with 0 if the claim holds.
pub fn fork(claim: impl FnOnce() -> bool) -> libc::pid_t {
    // SAFETY: the child uses only the driver and the allocator, and leaves without unwinding.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(120);
            libc::_exit(i32::from(
                !std::panic::catch_unwind(std::panic::AssertUnwindSafe(claim)).unwrap_or(false),
            ));
        }
        child
    }
}

pub fn succeeds(child: libc::pid_t) -> bool {
    let mut status = -1;
    // SAFETY: `status` is a valid place.
    unsafe { libc::waitpid(child, &mut status, 0) };
    status == 0
}

pub fn holds_in_a_fork(claim: impl FnOnce() -> bool) -> bool {
    succeeds(fork(claim))
}

/// Runs `body` under a lower limit on a resource.
pub fn limited<T>(resource: libc::__rlimit_resource_t, most: usize, body: impl FnOnce() -> T) -> T {
    let mut before = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the calls get valid places.
    unsafe {
        assert_eq!(libc::getrlimit(resource, &mut before), 0);
        assert_eq!(libc::setrlimit(resource, &libc::rlimit { rlim_cur: most as u64, ..before }), 0);
    }
    let result = body();
    // SAFETY: as above.
    assert_eq!(unsafe { libc::setrlimit(resource, &before) }, 0);
    result
}

/// Makes a system call fail for the calling thread and all that it starts, if its third argument has all of `bits`.
pub fn deny_system_call(number: libc::c_long, bits: u32, error: libc::c_int) {
    use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, seccomp_data};
    let step =
        |code: u32, k, skip_if_false| libc::sock_filter { code: code as u16, jt: 0, jf: skip_if_false, k };
    let mut filter = [
        step(BPF_LD | BPF_ABS, offset_of!(seccomp_data, nr) as u32, 0),
        step(BPF_JMP | BPF_JEQ, number as u32, 4),
        step(BPF_LD | BPF_ABS, offset_of!(seccomp_data, args) as u32 + 16, 0),
        step(BPF_ALU | BPF_AND, bits, 0),
        step(BPF_JMP | BPF_JEQ, bits, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | error as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the program has the length that it states.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1u64, 0u64, 0u64, 0u64), 0);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, u64::from(libc::SECCOMP_MODE_FILTER), &program), 0);
    }
}

/// Waits for what another thread or process is about to do.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}

/// The letter with which Linux describes each thread of a process.
pub fn thread_states(process: impl Display) -> Vec<char> {
    let tasks = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let state = |task: fs::DirEntry| {
        fs::read_to_string(task.path().join("stat")).ok()?.rsplit_once(") ")?.1.chars().next()
    };
    tasks.filter_map(state).collect()
}

/// One of the sizes in `/proc/self/status`.
pub fn status_bytes(name: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
    line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
}

/// What `malloc` has given out.
pub fn heap_bytes() -> usize {
    // SAFETY: the call takes nothing.
    let counts = unsafe { libc::mallinfo2() };
    counts.uordblks + counts.hblkhd
}
