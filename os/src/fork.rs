//! State that a forked child must not share: threads, sockets and the locks around them.

use std::marker::PhantomData;
use std::ptr;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

/// How many forks lie between the process that loaded the driver and this one.
static GENERATION: AtomicUsize = AtomicUsize::new(0);

/// A value that starts as its default in each process. A child leaks its parent's value, whose locks
/// may be held by threads that the child does not have.
pub struct PerProcess<T> {
    current: AtomicPtr<Stamped<T>>,
    owned: PhantomData<T>,
}

struct Stamped<T> {
    generation: usize,
    value: T,
}

impl<T: Default + Send + Sync> PerProcess<T> {
    pub const fn new() -> Self {
        Self { current: AtomicPtr::new(ptr::null_mut()), owned: PhantomData }
    }

    pub fn get(&self) -> &T {
        let generation = GENERATION.load(Ordering::Relaxed);
        loop {
            let seen = self.current.load(Ordering::Acquire);
            // SAFETY: a published box is freed only when `self` is dropped.
            match unsafe { seen.as_ref() } {
                Some(stamped) if stamped.generation == generation => return &stamped.value,
                _ => self.replace(seen, generation),
            }
        }
    }

    #[cold]
    fn replace(&self, seen: *mut Stamped<T>, generation: usize) {
        count_forks();
        let fresh = Box::into_raw(Box::new(Stamped { generation, value: T::default() }));
        if self.current.compare_exchange(seen, fresh, Ordering::Release, Ordering::Relaxed).is_err() {
            // SAFETY: another thread won, so the box was never published.
            drop(unsafe { Box::from_raw(fresh) });
        }
    }
}

impl<T: Default + Send + Sync> Default for PerProcess<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for PerProcess<T> {
    fn drop(&mut self) {
        let current = *self.current.get_mut();
        // SAFETY: the pointer is null or comes from `Box::into_raw`, and nothing borrows it any more.
        unsafe {
            if current.as_ref().is_some_and(|own| own.generation == GENERATION.load(Ordering::Relaxed)) {
                drop(Box::from_raw(current));
            }
        }
    }
}

fn count_forks() {
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the handler is async-signal-safe, and the library is never unloaded.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

/// Has `before` called before each fork, and `after` in both processes after it, on the thread that forks.
pub fn around_fork(before: extern "C" fn(), after: extern "C" fn()) {
    // SAFETY: the handlers are safe functions, and the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(after), Some(after)) };
}
