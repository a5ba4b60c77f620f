//! What can be seen of another process. One that has ended shows nothing.

use std::fs;
use std::time::Duration;

use crate::clock;

/// The processor time of all its threads.
pub fn processor_time(process: u32) -> Option<Duration> {
    let mut clock = 0;
    // SAFETY: `clock` is a valid place for the result.
    let is_known = unsafe { libc::clock_getcpuclockid(process as libc::pid_t, &mut clock) } == 0;
    is_known.then(|| clock::read(clock))?
}

/// Whether one of its threads wants a core or waits for a disk.
pub fn awaits_the_machine(process: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let mut lines = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
    // The state follows the name, which is in brackets.
    lines.any(|line| line.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with(['R', 'D'])))
}
