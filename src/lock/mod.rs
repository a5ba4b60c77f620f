//! Mutexes that each have a [`rank`] in one order, which rules out deadlocks among them.
//!
//! Their contents stay valid if a holder panics, so waiting for one ignores poison.

mod held;
pub mod rank;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::{self, PoisonError};
use std::time::Duration;

use crate::os;
use held::Held;
use rank::Rank;

pub struct Mutex<R, T>(sync::Mutex<T>, PhantomData<R>);

pub struct MutexGuard<'a, R: Rank, T>(sync::MutexGuard<'a, T>, Held<R>);

impl<R: Rank, T> Mutex<R, T> {
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value), PhantomData)
    }

    pub fn lock(&self) -> MutexGuard<'_, R, T> {
        let held = Held::in_order();
        MutexGuard(os::lock(&self.0), held)
    }

    /// It never waits, so it may come out of order.
    pub fn try_lock(&self) -> Option<MutexGuard<'_, R, T>> {
        Some(MutexGuard(self.0.try_lock().ok()?, Held::in_any_order()))
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<R: Rank, T> From<T> for Mutex<R, T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<R: Rank, T: Default> Default for Mutex<R, T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<R: Rank, T> MutexGuard<'_, R, T> {
    /// Sleeps without the lock for as long as `must_wait` holds.
    pub fn wait_while(self, changed: &sync::Condvar, must_wait: impl FnMut(&mut T) -> bool) -> Self {
        Self(changed.wait_while(self.0, must_wait).unwrap_or_else(PoisonError::into_inner), self.1)
    }

    pub fn wait_at_most(self, changed: &sync::Condvar, time: Duration) -> Self {
        Self(changed.wait_timeout(self.0, time).unwrap_or_else(PoisonError::into_inner).0, self.1)
    }
}

impl<R: Rank, T> Deref for MutexGuard<'_, R, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<R: Rank, T> DerefMut for MutexGuard<'_, R, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::{env, thread};

    use super::*;

    fn nest<Outer: Rank, Inner: Rank>() {
        let (outer, inner) = (Mutex::<Outer, ()>::default(), Mutex::<Inner, ()>::default());
        drop((outer.lock(), inner.lock()));
    }

    /// Runs the calling test again in a process of its own, where `body` must abort with this complaint.
    fn assert_refused(body: fn(), complaint: &str) {
        const MARK: &str = "FERROCL_TEST_ALONE";
        if env::var_os(MARK).is_some() {
            return body();
        }
        let mut test = Command::new(env::current_exe().unwrap());
        test.args(["--exact", thread::current().name().unwrap()]).env(MARK, "1");
        // It may leave a core.
        let folder = tempfile::tempdir().unwrap();
        let output = test.current_dir(&folder).output().unwrap();
        assert_eq!(output.status.signal(), Some(libc::SIGABRT));
        assert_eq!(
            String::from_utf8_lossy(&output.stderr),
            format!("ferrocl: lock out of order: {complaint}\n")
        );
    }

    #[test]
    fn an_earlier_lock_under_a_later_one_aborts() {
        let body = || {
            nest::<rank::Program, rank::Executables>();
            nest::<rank::Event, rank::Queue>();
        };
        assert_refused(body, "Queue under Event");
    }

    #[test]
    fn only_some_ranks_nest() {
        let body = || {
            nest::<rank::Event, rank::Event>();
            nest::<rank::Queue, rank::Queue>();
        };
        assert_refused(body, "Queue under Queue");
    }

    #[test]
    fn a_lock_may_be_tried_out_of_order_and_then_counts() {
        let body = || {
            let (gate, history) = (Mutex::<rank::Gate, ()>::default(), Mutex::<rank::History, ()>::default());
            let (outer, _tried) = (gate.lock(), history.try_lock());
            drop(outer);
            nest::<rank::Autotuner, rank::Gate>();
        };
        assert_refused(body, "Autotuner under History");
    }
}
