//! What can be seen of another process. One that has ended shows nothing.

use std::fs;
use std::time::Duration;

/// The processor time of all its threads.
pub fn processor_time(process: u32) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: both are valid places for a result.
    let is_read = unsafe {
        libc::clock_getcpuclockid(process as libc::pid_t, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Whether one of its threads wants a core or waits for a disk.
pub fn awaits_the_machine(process: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let mut lines = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
    // The state follows the name, which is in brackets.
    lines.any(|line| line.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with(['R', 'D'])))
}

/// The entries of a folder of `/proc` that lists threads or descriptors.
pub(crate) fn numbers_in(folder: &str) -> impl Iterator<Item = i32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}
