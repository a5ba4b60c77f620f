//! The thread that compiles what nobody waits for. It ends when it has nothing to do.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::os::{self, PerProcess, lock};

const IDLE: Duration = Duration::from_millis(20);

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Backlog {
    urgent: VecDeque<Job>,
    patient: VecDeque<Job>,
    is_served: bool,
}

static BACKLOG: PerProcess<(Mutex<Backlog>, Condvar)> = PerProcess::new();
/// A kernel has run since the thread last looked.
static HAS_RUN: AtomicBool = AtomicBool::new(false);

pub fn run(job: impl FnOnce() + Send + 'static) {
    add(|backlog| backlog.urgent.push_back(Box::new(job)));
    BACKLOG.get().1.notify_one();
}

/// Runs a job after all others, once no kernel has run for a while. It would take a core from one.
pub fn run_when_idle(job: impl FnOnce() + Send + 'static) {
    add(|backlog| backlog.patient.push_back(Box::new(job)));
}

pub fn note_running_kernel() {
    if !HAS_RUN.load(Ordering::Relaxed) {
        HAS_RUN.store(true, Ordering::Relaxed);
    }
}

fn add(push: impl FnOnce(&mut Backlog)) {
    let mut backlog = lock(&BACKLOG.get().0);
    push(&mut backlog);
    backlog.is_served = backlog.is_served || os::thread::spawn("ferrocl-tuner", serve).is_ok();
}

fn serve() {
    let (backlog, urgency) = BACKLOG.get();
    let (mut state, mut was_idle) = (lock(backlog), false);
    while !(state.urgent.is_empty() && state.patient.is_empty()) {
        was_idle &= !HAS_RUN.swap(false, Ordering::Relaxed);
        if let Some(job) = state.urgent.pop_front().or_else(|| state.patient.pop_front_if(|_| was_idle)) {
            drop(state);
            job();
            state = lock(backlog);
        } else {
            let waited = urgency.wait_timeout_while(state, IDLE, |state| state.urgent.is_empty());
            let (again, wait) = waited.unwrap_or_else(PoisonError::into_inner);
            (state, was_idle) = (again, wait.timed_out());
        }
    }
    state.is_served = false;
}
