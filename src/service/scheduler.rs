//! The threads that work off the [`JobQueue`]. Each ends when it has nothing to do.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Weak};
use std::time::Instant;

use super::KernelCode;
use super::policy::{JobQueue, NextJob, Priority};
use crate::compile;
use crate::lock::{Mutex, MutexGuard, rank};
use crate::os::{self, PerProcess};

/// It lapses with its kernel.
struct CompileJob {
    owner: Weak<KernelCode>,
    act: Box<Act>,
}

type Guard = MutexGuard<'static, rank::Scheduler, State>;
type Act = dyn FnOnce(&Arc<KernelCode>) + Send;

#[derive(Default)]
struct Scheduler {
    state: Mutex<rank::Scheduler, State>,
    changed: Condvar,
}

struct State {
    jobs: JobQueue<CompileJob>,
    /// A thread is starting or asleep, and will look at the queue.
    has_watcher: bool,
}

impl Default for State {
    fn default() -> Self {
        Self { jobs: JobQueue::new(compile::most_at_once(), Instant::now()), has_watcher: false }
    }
}

static SCHEDULER: PerProcess<Scheduler> = PerProcess::new();
/// A kernel has run since the queue was last told.
static HAS_RUN: AtomicBool = AtomicBool::new(false);

pub fn note_running_kernel() {
    if !HAS_RUN.load(Ordering::Relaxed) {
        HAS_RUN.store(true, Ordering::Relaxed);
    }
}

pub fn submit(
    priority: Priority,
    owner: &Arc<KernelCode>,
    act: impl FnOnce(&Arc<KernelCode>) + Send + 'static,
) {
    let job = CompileJob { owner: Arc::downgrade(owner), act: Box::new(act) };
    change(|jobs| jobs.add(priority, job, Instant::now(), |job| job.owner.strong_count() > 0));
}

/// A launch is waiting for its code, so its cores are free.
pub fn note_stall() {
    change(|jobs| jobs.note_stall(Instant::now()));
}

pub fn reward_guess() {
    change(JobQueue::reward_guess);
}

/// Stands for a compile that does not come from the queue.
pub struct CoreReservation(());

pub fn reserve_core() -> CoreReservation {
    change(|jobs| jobs.begin(Priority::Awaited));
    CoreReservation(())
}

impl Drop for CoreReservation {
    fn drop(&mut self) {
        change(|jobs| jobs.end(Priority::Awaited));
    }
}

fn change(act: impl FnOnce(&mut JobQueue<CompileJob>)) {
    let mut state = SCHEDULER.get().state.lock();
    state.catch_up();
    act(&mut state.jobs);
    state.wake_thread();
}

impl State {
    fn catch_up(&mut self) {
        if HAS_RUN.swap(false, Ordering::Relaxed) {
            self.jobs.note_running_kernel(Instant::now());
        }
        if compile::has_compiler() {
            self.jobs.note_compiler();
        }
    }

    /// Makes sure that some thread attends to the next job. Without threads, jobs stay undone.
    fn wake_thread(&mut self) {
        match self.jobs.next_job(Instant::now()) {
            NextJob::Nothing => {}
            _ if self.has_watcher => SCHEDULER.get().changed.notify_one(),
            _ => self.has_watcher = os::thread::spawn("ferrocl-tuner", serve).is_ok(),
        }
    }
}

fn serve() {
    let Scheduler { state, changed } = SCHEDULER.get();
    let mut guard = state.lock();
    guard.has_watcher = false;
    loop {
        guard.catch_up();
        let now = Instant::now();
        match guard.jobs.next_job(now) {
            NextJob::Ready(priority) => guard = run(guard, priority),
            NextJob::Later(time) if !guard.has_watcher => {
                guard.has_watcher = true;
                guard = guard.wait_at_most(changed, time - now);
                guard.has_watcher = false;
            }
            NextJob::Later(_) | NextJob::Nothing => return,
        }
    }
}

fn run(mut guard: Guard, priority: Priority) -> Guard {
    let CompileJob { owner, act } = guard.jobs.take(priority);
    guard.wake_thread();
    drop(guard);
    owner.upgrade().inspect(|owner| act(owner));
    guard = SCHEDULER.get().state.lock();
    guard.jobs.end(priority);
    guard
}
