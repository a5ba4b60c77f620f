//! The thread that compiles what nobody waits for. It ends when it has nothing to do.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Duration;

use super::Kernel;
use crate::os::{self, PerProcess, lock};

const IDLE: Duration = Duration::from_millis(20);

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Backlog {
    urgent: VecDeque<Job>,
    patient: VecDeque<Weak<Kernel>>,
    is_served: bool,
}

static BACKLOG: PerProcess<(Mutex<Backlog>, Condvar)> = PerProcess::new();
/// A kernel has run since the thread last looked.
static HAS_RUN: AtomicBool = AtomicBool::new(false);

pub fn run(job: impl FnOnce() + Send + 'static) {
    add(|backlog| backlog.urgent.push_back(Box::new(job)));
    BACKLOG.get().1.notify_one();
}

/// Prepares a kernel after all jobs, once no kernel has run for a while. It would take a core from one.
pub fn prepare_when_idle(kernel: &Arc<Kernel>) {
    add(|Backlog { patient, .. }| {
        // A device may never be idle, while kernels come and go.
        if patient.len() == patient.capacity() {
            patient.retain(|kernel| kernel.strong_count() > 0);
        }
        patient.push_back(Arc::downgrade(kernel));
    });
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
        let prepare = |kernel: Weak<Kernel>| -> Job {
            Box::new(move || kernel.upgrade().iter().for_each(|kernel| kernel.prepare()))
        };
        if let Some(job) =
            state.urgent.pop_front().or_else(|| state.patient.pop_front_if(|_| was_idle).map(prepare))
        {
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
