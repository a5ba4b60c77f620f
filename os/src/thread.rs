//! The driver's own threads, and the CPUs that they run on.

use std::num::NonZero;
use std::{io, mem, ptr, thread};

use once_cell::race::OnceNonZeroUsize;

use super::{Mapping, heap};

/// Callbacks of the application run on these threads, so they get the stack of a usual C thread.
const STACK_BYTES: usize = 8 << 20;

/// Signals that a fault raises in the thread that caused it. Blocking them would bypass the host's handlers.
const FAULTS: [libc::c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS];

/// Starts a detached thread that never takes a signal meant for the host.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    // The C library ends the process if a thread gets its stack and then no memory for its thread-locals.
    drop(Mapping::new(STACK_BYTES + heap::CALL_BYTES)?);
    // SAFETY: all zeros is a valid signal set, and the calls write only to the two sets.
    let previous = unsafe {
        let (mut blocked, mut previous) = mem::zeroed();
        libc::sigfillset(&mut blocked);
        for fault in FAULTS {
            libc::sigdelset(&mut blocked, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut previous);
        previous
    };
    // The thread inherits the mask, so no signal can slip in while it starts.
    let spawned = thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(body);
    // SAFETY: `previous` is the mask that this thread had.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &previous, ptr::null_mut()) };
    spawned.map(drop)
}

/// The number by which Linux knows the calling thread.
pub fn id() -> u32 {
    // SAFETY: the call takes nothing. Its wrapper is missing from older C libraries.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// Those that the affinity mask and the cgroup allowed at the first call.
pub fn usable_cores() -> usize {
    static CORES: OnceNonZeroUsize = OnceNonZeroUsize::new();
    CORES.get_or_init(|| thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN)).get()
}

pub fn current_cpu() -> usize {
    // SAFETY: the call takes nothing.
    usize::try_from(unsafe { libc::sched_getcpu() }).unwrap_or(0)
}

/// One bit for each CPU that Linux can have.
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
