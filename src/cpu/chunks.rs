//! The counter from which threads claim a launch's work-groups, in increasing order.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// Long enough to hide the claim and keep prefetchers busy, short enough to even out the threads.
const CHUNK_TIME: Duration = Duration::from_micros(200);
/// Each thread gets at least this many chunks, in case the costly groups lie together.
const CHUNKS_PER_THREAD: u64 = 8;
const MAX_GROWTH: u64 = 8;

pub struct Chunks {
    next: AtomicU64,
    end: u64,
    threads: u64,
    largest: u64,
    multiple: u64,
}

impl Chunks {
    pub fn new(groups: Range<u64>, multiple: u64, threads: usize) -> Self {
        let threads = threads as u64;
        let largest = (groups.end - groups.start).div_ceil(CHUNKS_PER_THREAD * threads);
        Self { next: AtomicU64::new(groups.start), end: groups.end, threads, largest, multiple }
    }

    /// Up to `wanted` groups, and fewer towards the end, so that all threads finish together.
    pub fn claim(&self, wanted: u64) -> Option<Range<u64>> {
        let size = |start: u64| {
            let fair = wanted.min(self.largest).min((self.end - start) / (2 * self.threads));
            fair.max(1).next_multiple_of(self.multiple).min(self.end - start)
        };
        let advance = |start| (start < self.end).then(|| start + size(start));
        let start = self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok()?;
        Some(start..start + size(start))
    }
}

/// The size of a chunk, given that `groups` groups take `time`.
pub fn size_for(groups: u64, time: Duration) -> u64 {
    (groups as f64 * CHUNK_TIME.div_duration_f64(time)) as u64
}

/// The size of the chunk after one of `groups` groups that took `time`.
pub fn size_after(groups: u64, time: Duration) -> u64 {
    size_for(groups, time).min(groups.saturating_mul(MAX_GROWTH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_cover_the_range_in_order_and_shrink_at_the_end() {
        let chunks = Chunks::new(5..1000, 1, 2);
        let claimed: Vec<_> = std::iter::from_fn(|| chunks.claim(u64::MAX)).collect();
        assert!(claimed.iter().cloned().flatten().eq(5..1000));
        assert_eq!((&claimed[0], &claimed[claimed.len() - 1]), (&(5..68), &(999..1000)));
    }
}
