//! Tells a compiler that is stuck from one that is slow. Time on the wall decides nothing, since the machine may be
//! busy, or the whole job suspended.

use std::io;
use std::time::{Duration, Instant};

use crate::os::process;
use crate::settings;

/// How often a waiting thread looks at the process.
pub const INTERVAL: Duration = Duration::from_secs(1);

/// A process that has neither run nor wanted to at so many looks in a row is stopped or deadlocked.
const MOST_IDLE_LOOKS: u32 = 10;

/// Follows a process through one exchange.
pub struct Progress {
    process: u32,
    /// Its processor time at the start, and at the last look.
    first: Duration,
    latest: Duration,
    last_look: Instant,
    idle_looks: u32,
}

impl Progress {
    pub fn of(process: u32) -> Self {
        let first = process::processor_time(process).unwrap_or_default();
        Self { process, first, latest: first, last_look: Instant::now(), idle_looks: 0 }
    }

    /// Fails with [`io::ErrorKind::TimedOut`] once there is no point in waiting. It may be called at any rate.
    pub fn check(&mut self) -> io::Result<()> {
        if self.last_look.elapsed() < INTERVAL {
            return Ok(());
        }
        let time = process::processor_time(self.process).unwrap_or(self.latest);
        let is_active = time > self.latest || process::awaits_the_machine(self.process);
        self.idle_looks = if is_active { 0 } else { self.idle_looks + 1 };
        (self.latest, self.last_look) = (time, Instant::now());

        let most_seconds = settings::get().compile_seconds;
        let reason = if self.idle_looks >= MOST_IDLE_LOOKS {
            format!("the compiler has made no progress for {:?}", MOST_IDLE_LOOKS * INTERVAL)
        } else if time.saturating_sub(self.first).as_secs() >= most_seconds.get().into() {
            format!(
                "the compiler has not finished in {most_seconds}s of processor time; see FERROCL_COMPILE_SECONDS"
            )
        } else {
            return Ok(());
        };
        Err(io::Error::new(io::ErrorKind::TimedOut, reason))
    }
}
