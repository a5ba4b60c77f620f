//! The system's clocks.

use std::time::Duration;

/// The time of both host and device, in events and profiles: `CLOCK_MONOTONIC`, in nanoseconds.
pub fn now() -> u64 {
    read(libc::CLOCK_MONOTONIC).unwrap_or_default().as_nanos() as u64
}

/// The processor time of the calling thread.
pub fn thread_time() -> Duration {
    read(libc::CLOCK_THREAD_CPUTIME_ID).unwrap_or_default()
}

pub fn read(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the result.
    let is_read = unsafe { libc::clock_gettime(clock, &mut time) } == 0;
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}
