//! The counters from which threads claim a launch's work-groups.
//!
//! Each core starts in a part of its own, so launch after launch finds its data in that core's caches.
//! If a group may wait for an earlier one, there is one part, and groups start in increasing order.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use smallvec::SmallVec;

/// Long enough to hide the claim and keep prefetchers busy, short enough to even out the threads.
const CHUNK_TIME: Duration = Duration::from_micros(200);
/// Each thread gets at least this many chunks, in case the costly groups lie together.
const CHUNKS_PER_THREAD: u64 = 8;
const MAX_GROWTH: u64 = 8;

pub struct Chunks {
    parts: SmallVec<[Part; 2]>,
    /// The threads that start in each part.
    threads: u64,
    largest: u64,
    multiple: u64,
}

/// Apart from its neighbours in memory, which other cores write.
#[repr(align(128))]
struct Part {
    next: AtomicU64,
    end: u64,
}

impl Chunks {
    /// Every chunk but the last has a `multiple` of groups.
    pub fn new(groups: Range<u64>, multiple: u64, threads: usize, in_order: bool) -> Self {
        let (threads, count) = (threads as u64, groups.end - groups.start);
        let parts = if in_order { 1 } else { threads };
        let length = count.div_ceil(parts).next_multiple_of(multiple);
        let start = |part: u64| groups.start + (part * length).min(count);
        Self {
            parts: (0..parts).map(|part| Part { next: start(part).into(), end: start(part + 1) }).collect(),
            threads: threads / parts,
            largest: count.div_ceil(CHUNKS_PER_THREAD * threads),
            multiple,
        }
    }

    /// Up to `wanted` groups from the first part that has any, going round from `home`, which moves there.
    pub fn claim(&self, home: &mut usize, wanted: u64) -> Option<Range<u64>> {
        let turns = (*home..*home + self.parts.len()).map(|part| part % self.parts.len());
        let mut claims = turns.filter_map(|part| Some((part, self.claim_from(&self.parts[part], wanted)?)));
        let (part, groups) = claims.next()?;
        *home = part;
        Some(groups)
    }

    /// The groups that nobody has claimed.
    pub fn left(&self) -> u64 {
        self.parts.iter().map(|part| part.end - part.next.load(Ordering::Relaxed)).sum()
    }

    /// Chunks shrink towards the end, so that all threads finish together.
    fn claim_from(&self, Part { next, end }: &Part, wanted: u64) -> Option<Range<u64>> {
        let size = |start: u64| {
            let fair = wanted.min(self.largest).min((end - start) / (2 * self.threads));
            fair.max(1).next_multiple_of(self.multiple).min(end - start)
        };
        let advance = |start| (start < *end).then(|| start + size(start));
        let start = next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok()?;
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

    fn claimed(mut home: usize, in_order: bool) -> Vec<Range<u64>> {
        let chunks = Chunks::new(5..1000, 1, 2, in_order);
        std::iter::from_fn(|| chunks.claim(&mut home, u64::MAX)).collect()
    }

    #[test]
    fn ordered_chunks_cover_the_range_in_order_and_shrink_at_the_end() {
        let claimed = claimed(1, true);
        assert!(claimed.iter().cloned().flatten().eq(5..1000));
        assert_eq!((&claimed[0], &claimed[claimed.len() - 1]), (&(5..68), &(999..1000)));
    }

    #[test]
    fn a_thread_starts_in_its_own_part_and_then_takes_the_rest() {
        assert!(claimed(1, false).into_iter().flatten().eq((503..1000).chain(5..503)));
    }
}
