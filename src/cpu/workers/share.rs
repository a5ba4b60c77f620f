//! Work that the calling thread starts at once, and that workers join if they arrive in time.

use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar};

use super::placement::TakenCpus;
use super::{LINGER, Workers};
use crate::lock::{Mutex, rank};
use crate::os;

type Help<'a> = dyn Fn() + Sync + 'a;

impl Workers {
    /// Calls `own` here and `help` on other workers, on at most `threads` threads in all, and waits for
    /// the calls that have begun. A worker that comes after `own` has returned does nothing, so `own`
    /// must be able to do all the work. Nobody waits for a queued task, so a worker may call this too.
    pub(in crate::cpu) fn share<R>(&self, threads: usize, help: &Help, own: impl FnOnce() -> R) -> R {
        let helpers = threads.min(self.count()).saturating_sub(1);
        if helpers == 0 || self.threads().is_none() {
            return own();
        }
        let taken = TakenCpus::new(self.cpus());
        let help: &Help = &|| {
            taken.take(self.cpus());
            help();
        };
        // SAFETY: only threads inside the gate follow the pointer, and this function does not return or
        // unwind before the gate is closed and empty.
        let help = unsafe { mem::transmute::<*const Help, *const Help<'static>>(help) };
        let gate =
            Arc::new(Gate { help, state: AtomicUsize::new(0), sleep: Mutex::new(()), empty: Condvar::new() });
        let _closer = Closer(&gate);
        for _ in 0..helpers {
            let gate = Arc::clone(&gate);
            self.spawn(move || gate.visit());
        }
        own()
    }

    /// Calls `work` with each index below `count`.
    pub(in crate::cpu) fn for_each(&self, count: usize, work: impl Fn(usize) + Sync) {
        let next = AtomicUsize::new(0);
        let drain = || {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            claims.take_while(|&index| index < count).for_each(&work);
        };
        self.share(count, &drain, drain);
    }
}

const CLOSED: usize = 1 << (usize::BITS - 1);

struct Gate {
    help: *const Help<'static>,
    /// The number of helpers inside, plus [`CLOSED`].
    state: AtomicUsize,
    sleep: Mutex<rank::Gate, ()>,
    empty: Condvar,
}

// SAFETY: `help` points to a closure that is `Sync`.
unsafe impl Send for Gate {}
// SAFETY: as above.
unsafe impl Sync for Gate {}

impl Gate {
    fn visit(&self) {
        let enter = |state| (state & CLOSED == 0).then_some(state + 1);
        if self.state.fetch_update(Ordering::Acquire, Ordering::Relaxed, enter).is_ok() {
            let _visitor = Visitor(self);
            // SAFETY: the closure's owner waits until this thread has left.
            unsafe { (*self.help)() };
        }
    }
}

/// Leaves the gate when dropped.
struct Visitor<'a>(&'a Gate);

impl Drop for Visitor<'_> {
    fn drop(&mut self) {
        if self.0.state.fetch_sub(1, Ordering::Release) == CLOSED + 1 {
            drop(self.0.sleep.lock());
            self.0.empty.notify_one();
        }
    }
}

/// Closes the gate when dropped, and waits until it is empty.
struct Closer<'a>(&'a Gate);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        let Gate { state, sleep, empty, .. } = self.0;
        state.fetch_or(CLOSED, Ordering::Relaxed);
        let is_empty = || state.load(Ordering::Acquire) == CLOSED;
        os::spin_until(LINGER, is_empty);
        sleep.lock().wait_while(empty, |()| !is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_loops_visit_each_index_once() {
        let workers = Workers::all();
        let visits: Vec<_> = (0..100 * 100).map(|_| AtomicUsize::new(0)).collect();
        workers.for_each(100, |row| {
            workers.for_each(100, |column| _ = visits[row * 100 + column].fetch_add(1, Ordering::Relaxed));
        });
        assert!(visits.into_iter().all(|count| count.into_inner() == 1));
    }
}
