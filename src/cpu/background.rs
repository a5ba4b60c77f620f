//! The thread that compiles what nobody waits for. It ends when it has nothing to do.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::os::{self, PerProcess, lock};

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Backlog {
    /// Those with no time first, then the others in the order of their times.
    jobs: VecDeque<(Option<Instant>, Job)>,
    is_served: bool,
}

static BACKLOG: PerProcess<(Mutex<Backlog>, Condvar)> = PerProcess::new();

pub fn run(job: impl FnOnce() + Send + 'static) {
    add(None, Box::new(job));
}

/// Runs a job after a delay, and after all others.
pub fn run_later(delay: Duration, job: impl FnOnce() + Send + 'static) {
    add(Some(Instant::now() + delay), Box::new(job));
}

fn add(due: Option<Instant>, job: Job) {
    let (backlog, changed) = BACKLOG.get();
    let mut backlog = lock(backlog);
    let place = backlog.jobs.partition_point(|(other, _)| *other <= due);
    backlog.jobs.insert(place, (due, job));
    if place == 0 {
        changed.notify_one();
    }
    let serve = || std::iter::from_fn(next_job).for_each(|job| job());
    backlog.is_served = backlog.is_served || os::thread::spawn("ferrocl-tuner", serve).is_ok();
}

fn next_job() -> Option<Job> {
    let (backlog, changed) = BACKLOG.get();
    let mut backlog = lock(backlog);
    while let Some(wait) =
        backlog.jobs.front().and_then(|(due, _)| (*due)?.checked_duration_since(Instant::now()))
    {
        backlog = changed.wait_timeout(backlog, wait).unwrap_or_else(PoisonError::into_inner).0;
    }
    backlog.is_served = !backlog.jobs.is_empty();
    backlog.jobs.pop_front().map(|(_, job)| job)
}
