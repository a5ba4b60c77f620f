//! The system's clocks.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// The time of both host and device, in events and profiles: `CLOCK_MONOTONIC`, in nanoseconds.
pub fn now() -> u64 {
    read(ClockId::Monotonic).as_nanos() as u64
}

/// The processor time of the calling thread.
pub fn thread_time() -> Duration {
    read(ClockId::ThreadCPUTime)
}

fn read(clock: ClockId) -> Duration {
    let time = clock_gettime(clock);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
