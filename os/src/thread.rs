//! Threads, and the CPUs that they run on.

use std::num::NonZero;
use std::{io, mem, thread};

use once_cell::race::OnceNonZeroUsize;

use crate::process::numbers_in;
use crate::{Mapping, heap, signal};

/// Callbacks of the application run on these threads, so they get the stack of a usual C thread.
const STACK_BYTES: usize = 8 << 20;

/// Starts a detached thread that never takes a signal meant for the host.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    // The C library ends the process if a thread gets its stack and then no memory for its thread-locals.
    drop(Mapping::new(STACK_BYTES + heap::CALL_BYTES)?);
    // The thread inherits the mask, so no signal can slip in while it starts.
    let builder = thread::Builder::new().name(name.into()).stack_size(STACK_BYTES);
    signal::while_blocked(|| builder.spawn(body)).map(drop)
}

/// The number by which Linux knows the calling thread.
pub fn id() -> u32 {
    rustix::thread::gettid().as_raw_pid() as u32
}

/// Leaves all threads of the process but one only the cores that nobody else wants.
pub fn make_all_idle_but(spared: u32) {
    for thread in numbers_in("/proc/self/task").filter(|&thread| thread as u32 != spared) {
        // SAFETY: a zeroed priority is the one that this policy takes.
        unsafe { libc::sched_setscheduler(thread, libc::SCHED_IDLE, &mem::zeroed()) };
    }
}

/// Those that the affinity mask and the cgroup allowed at the first call.
pub fn usable_cores() -> usize {
    static CORES: OnceNonZeroUsize = OnceNonZeroUsize::new();
    CORES.get_or_init(|| thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN)).get()
}

pub fn current_cpu() -> usize {
    rustix::thread::sched_getcpu()
}

/// One bit for each CPU that Linux can have. The sets of `rustix` end at 1024.
type CpuMask = [u64; 128];

/// The CPUs that the calling thread may run on. Empty if the system does not tell.
pub fn allowed_cpus() -> Vec<usize> {
    let mut mask: CpuMask = [0; _];
    // SAFETY: the size is that of the mask.
    unsafe { libc::sched_getaffinity(0, size_of::<CpuMask>(), mask.as_mut_ptr().cast()) };
    let words = mask.into_iter().enumerate().filter(|&(_, word)| word != 0);
    words
        .flat_map(|(index, word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| index * 64 + bit)
        })
        .collect()
}

/// Keeps the calling thread on `cpus`. If the system refuses, the thread stays where it is.
pub fn confine_to(cpus: &[usize]) {
    let mut mask: CpuMask = [0; _];
    for cpu in cpus {
        mask[cpu / 64] |= 1 << (cpu % 64);
    }
    // SAFETY: the size is that of the mask.
    unsafe { libc::sched_setaffinity(0, size_of::<CpuMask>(), mask.as_ptr().cast()) };
}
