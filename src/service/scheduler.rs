//! The threads that work off the [`Agenda`]. Each ends when it has nothing to do.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Instant;

use super::Repertoire;
use super::policy::{Agenda, Outlook, Urgency};
use crate::compile;
use crate::os::{self, PerProcess, lock};

/// It lapses with its kernel.
struct Job {
    owner: Weak<Repertoire>,
    act: Box<Act>,
}

type Act = dyn FnOnce(&Arc<Repertoire>) + Send;

#[derive(Default)]
struct Scheduler {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    agenda: Agenda<Job>,
    /// A thread is starting or asleep, and will look at the agenda.
    has_watcher: bool,
}

impl Default for State {
    fn default() -> Self {
        Self { agenda: Agenda::new(compile::most_at_once(), Instant::now()), has_watcher: false }
    }
}

static SCHEDULER: PerProcess<Scheduler> = PerProcess::new();
/// A kernel has run since the agenda was last told.
static HAS_RUN: AtomicBool = AtomicBool::new(false);

pub fn note_running_kernel() {
    if !HAS_RUN.load(Ordering::Relaxed) {
        HAS_RUN.store(true, Ordering::Relaxed);
    }
}

pub fn submit(
    urgency: Urgency,
    owner: &Arc<Repertoire>,
    act: impl FnOnce(&Arc<Repertoire>) + Send + 'static,
) {
    let job = Job { owner: Arc::downgrade(owner), act: Box::new(act) };
    change(|agenda| agenda.add(urgency, job, Instant::now(), |job| job.owner.strong_count() > 0));
}

/// A launch is waiting for its code, so its cores are free.
pub fn note_stall() {
    change(|agenda| agenda.note_stall(Instant::now()));
}

pub fn reward_guess() {
    change(Agenda::reward_guess);
}

/// Stands for a compile that does not come from the agenda.
pub struct Core(());

pub fn take_core() -> Core {
    change(|agenda| agenda.begin(Urgency::Awaited));
    Core(())
}

impl Drop for Core {
    fn drop(&mut self) {
        change(|agenda| agenda.end(Urgency::Awaited));
    }
}

fn change(act: impl FnOnce(&mut Agenda<Job>)) {
    let mut state = lock(&SCHEDULER.get().state);
    state.catch_up();
    act(&mut state.agenda);
    state.rouse();
}

impl State {
    fn catch_up(&mut self) {
        if HAS_RUN.swap(false, Ordering::Relaxed) {
            self.agenda.note_running_kernel(Instant::now());
        }
        if compile::has_compiler() {
            self.agenda.note_compiler();
        }
    }

    /// Makes sure that some thread attends to the next job. Without threads, jobs stay undone.
    fn rouse(&mut self) {
        match self.agenda.outlook(Instant::now()) {
            Outlook::Nothing => {}
            _ if self.has_watcher => SCHEDULER.get().changed.notify_one(),
            _ => self.has_watcher = os::thread::spawn("ferrocl-tuner", serve).is_ok(),
        }
    }
}

fn serve() {
    let Scheduler { state, changed } = SCHEDULER.get();
    let mut guard = lock(state);
    guard.has_watcher = false;
    loop {
        guard.catch_up();
        let now = Instant::now();
        match guard.agenda.outlook(now) {
            Outlook::Ready(urgency) => guard = run(guard, urgency),
            Outlook::Later(time) if !guard.has_watcher => {
                guard.has_watcher = true;
                guard = changed.wait_timeout(guard, time - now).unwrap_or_else(PoisonError::into_inner).0;
                guard.has_watcher = false;
            }
            Outlook::Later(_) | Outlook::Nothing => return,
        }
    }
}

fn run(mut guard: MutexGuard<'static, State>, urgency: Urgency) -> MutexGuard<'static, State> {
    let Job { owner, act } = guard.agenda.take(urgency);
    guard.rouse();
    drop(guard);
    owner.upgrade().inspect(|owner| act(owner));
    guard = lock(&SCHEDULER.get().state);
    guard.agenda.end(urgency);
    guard
}
