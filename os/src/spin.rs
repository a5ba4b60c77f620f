//! Waiting without sleep, for as long as that is cheaper than being woken.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{hint, thread};

use super::now;

/// A yield that lasts this many nanoseconds has given the core to a thread that keeps it, whatever its priority.
const LONG_YIELD: u64 = 500_000;
/// For so long afterwards nobody yields: a thread that is woken gets its core back at once.
const CROWDED: u64 = 100_000_000;
/// Spinning may keep the awaited thread from this core.
const LONGEST_SPIN: u64 = 30_000;

/// Returns once `is_ready` holds, or after about `patience`.
pub fn spin_until(patience: Duration, is_ready: impl Fn() -> bool) {
    static CROWDED_UNTIL: AtomicU64 = AtomicU64::new(0);
    let mut time = now();
    let is_crowded = time < CROWDED_UNTIL.load(Ordering::Relaxed);
    let end = time + (patience.as_nanos() as u64).min(if is_crowded { LONGEST_SPIN } else { u64::MAX });
    while !is_ready() && time < end {
        if is_crowded {
            hint::spin_loop()
        } else {
            thread::yield_now()
        }
        let before = std::mem::replace(&mut time, now());
        if time - before > LONG_YIELD {
            CROWDED_UNTIL.store(time + CROWDED, Ordering::Relaxed);
        }
    }
}
