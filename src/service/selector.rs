//! Which of a variant's candidates runs each chunk of a launch. The launch only runs what it is given and tells the
//! time, so it knows nothing of races.

use std::sync::Arc;
use std::time::{Duration, Instant};

use smallvec::{SmallVec, smallvec};

use super::policy::Sample;
use super::{Candidate, Variant};

/// Code to run.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub variant: &'a Arc<Variant>,
    candidate: usize,
}

impl<'a> Selection<'a> {
    pub fn best_of(variant: &'a Arc<Variant>) -> Self {
        Self { variant, candidate: variant.best() }
    }

    pub fn code(self) -> &'a Candidate {
        self.variant.candidate(self.candidate)
    }

    /// Says that this code has run a chunk.
    pub fn timing(self, groups: u64, time: Duration) -> Timing {
        Timing(Sample { candidate: self.candidate, groups, time })
    }
}

pub struct Timing(Sample);

/// Serves all threads of one launch.
pub struct Selector<'a> {
    variant: &'a Arc<Variant>,
    /// If the launch is timed as a whole: the candidate that runs all of it, and the start.
    timed: Option<(usize, Instant)>,
}

impl<'a> Selector<'a> {
    pub fn start(variant: &'a Arc<Variant>) -> Self {
        Self { variant, timed: variant.start_launch().map(|candidate| (candidate, Instant::now())) }
    }

    /// What a thread starts with.
    pub fn first(&self) -> Selection<'a> {
        let candidate = self.timed.map_or_else(|| self.variant.best(), |(candidate, _)| candidate);
        Selection { variant: self.variant, candidate }
    }

    /// Has `run` run a thread's next one or two chunks, with code of the variant that the thread has by now. Gives
    /// the groups and the time of the first, or `None` once `run` has found no chunk.
    pub fn step(
        &self,
        variant: &'a Arc<Variant>,
        mut run: impl FnMut(Selection<'a>) -> Option<Timing>,
    ) -> Option<(u64, Duration)> {
        let round = match self.timed {
            Some((candidate, _)) if Arc::ptr_eq(variant, self.variant) => smallvec![candidate],
            _ => variant.next_round(),
        };
        let mut samples = SmallVec::<[Sample; 2]>::new();
        for candidate in round {
            samples.push(run(Selection { variant, candidate })?.0);
        }
        variant.note(&samples);
        Some((samples[0].groups, samples[0].time))
    }

    /// `busy` is the time of all threads together.
    pub fn finish(&self, groups: u64, busy: Duration) {
        let whole = self.timed.map(|(candidate, start)| Sample { candidate, groups, time: start.elapsed() });
        self.variant.end_launch(busy, whole);
    }
}
