//! Which other gangs a hot variant tries, and which code has won.
//!
//! All code for one set of facts gives the same bits, so a thread can take turns between the best code and
//! a challenger from chunk to chunk. Neighbouring chunks hold similar work, and a coin decides who gets the first
//! of two, so that no pattern in the work favours either.

use std::time::Duration;

use ferrocl_abi::facts::{Bias, Facts};
use serde::{Deserialize, Serialize};

use super::heat::{Advice, Heat};

/// The first code of a variant, and its challengers.
pub const MAX_CANDIDATES: usize = 6;
/// A challenger gains less than a thorough variant does, so it waits this many times as long. Each that loses
/// doubles the wait, which keeps compiling a small share of the time.
const PATIENCE: u32 = 3;
/// A program that has run before will run again, and can get its challengers between two runs.
const PATIENCE_OF_LATER_RUNS: u32 = 32;
/// A race may lose the time of some samples, so this many run between two, and for at least so many compiles' time.
const SAMPLES_OF_REST: u32 = 32;
const COMPILES_OF_REST: u32 = 2;
/// A challenger that has won no pair is out once it has been so much slower, over all pairs multiplied.
const HOPELESS: f64 = 2.0;
/// A challenger wins with a lead of this many standard deviations. It loses when it trails by that, or has had
/// its share of pairs.
const LEAD: f64 = 3.0;
const MAX_PAIRS: u32 = 200;
/// Chunks that have not decided a race in this many launches are too uneven. Whole launches take over.
const LAUNCHES_BY_CHUNKS: u32 = 3;
/// The pairs of chunks that a pair of launches counts as.
const LAUNCH_PAIR: u32 = 4;
/// How much faster a challenger must be to win.
const MARGIN: f64 = 1.02;

/// One chunk or launch, as one candidate ran it.
#[derive(Clone, Copy)]
pub struct Sample {
    pub candidate: usize,
    pub groups: u64,
    pub time: Duration,
}

/// A sign test on pairs of samples, weighted by their seconds.
#[derive(Default)]
struct Race {
    pairs: u32,
    lead: f64,
    variance: f64,
    /// The logarithm of the product of how much slower the challenger was. Infinitely small once it has been faster.
    lag: f64,
    launches: u32,
    /// A whole launch that has no partner yet.
    opening: Option<Sample>,
}

impl Race {
    /// Whether the challenger has won, once that is known.
    fn add(&mut self, best: Sample, challenger: Sample) -> Option<bool> {
        let pace = |sample: Sample| sample.time.as_secs_f64() / sample.groups as f64;
        // The shorter time, since the other sample may have lost its core for a while.
        let weight = best.time.min(challenger.time).as_secs_f64();
        self.lead += if pace(best) > MARGIN * pace(challenger) { weight } else { -weight };
        self.variance += weight * weight;
        self.pairs += 1;
        let lag = (pace(challenger) / pace(best)).ln();
        // One stall must not decide.
        self.lag += if lag > 0.0 { lag.min(0.75 * HOPELESS.ln()) } else { f64::NEG_INFINITY };
        let enough = LEAD * self.variance.sqrt();
        (self.lead.abs() > enough || self.pairs >= MAX_PAIRS || self.lag > HOPELESS.ln())
            .then_some(self.lead > enough)
    }
}

/// What races have shown so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TuningResults {
    best: Bias,
    /// A challenger whose race was cut off by the end of a run is among them.
    rejected: Vec<Bias>,
}

impl TuningResults {
    pub fn best_of(&self, facts: &Facts) -> Facts {
        Facts { bias: self.best, ..facts.clone() }
    }
}

pub struct Autotuner {
    /// In earlier runs.
    rejected: Vec<Bias>,
    /// By candidate. During a race the challenger is the last.
    biases: Vec<Bias>,
    /// The best code's challengers that are yet to enter, the next one last.
    waiting: Vec<Bias>,
    best: usize,
    /// Since the last race.
    heat: Heat,
    samples: u32,
    patience: u32,
    /// From when a challenger is ordered until it is judged.
    race: Option<Race>,
    has_changed: bool,
}

impl Autotuner {
    /// `challengers` are those that the best code names.
    pub fn new(
        TuningResults { best, rejected }: TuningResults,
        challengers: &[Bias],
        is_inherited: bool,
    ) -> Self {
        let mut autotuner = Self {
            patience: if is_inherited { PATIENCE_OF_LATER_RUNS } else { PATIENCE },
            rejected,
            biases: vec![best],
            waiting: vec![],
            best: 0,
            heat: Heat::default(),
            samples: 0,
            race: None,
            has_changed: false,
        };
        autotuner.promote(0, challengers);
        autotuner
    }

    /// The results, if they have changed.
    pub fn take_changes(&mut self) -> Option<TuningResults> {
        std::mem::take(&mut self.has_changed).then(|| {
            let best = self.biases[self.best];
            let others = self.rejected.iter().chain(&self.biases).filter(|&&bias| bias != best);
            TuningResults { best, rejected: others.copied().collect() }
        })
    }

    pub fn best(&self) -> usize {
        self.best
    }

    pub fn challenger(&self) -> Option<usize> {
        self.race.as_ref().map(|_| self.biases.len() - 1)
    }

    pub fn is_over(&self) -> bool {
        self.race.is_none()
            && (self.waiting.is_empty() || self.rejected.len() + self.biases.len() >= MAX_CANDIDATES)
    }

    /// Notes time that is spent between races.
    pub fn warm(&mut self, time: Duration, compile_time: Duration) -> Option<Advice<Bias>> {
        let next = *self.waiting.last().filter(|_| self.race.is_none() && !self.is_over())?;
        self.samples = self.samples.saturating_add(1);
        if self.samples < SAMPLES_OF_REST || self.heat.total < compile_time.saturating_mul(COMPILES_OF_REST) {
            self.heat.add_quietly(time);
            return None;
        }
        self.heat.add(time, compile_time.saturating_mul(self.patience), || next)
    }

    /// Starts the race with the challenger that was just advised, and gives its number.
    pub fn enter(&mut self) -> usize {
        self.biases.extend(self.waiting.pop());
        (self.heat, self.samples, self.race) = (Heat::default(), 0, Some(Race::default()));
        self.biases.len() - 1
    }

    /// Ends a race whose challenger has no code.
    pub fn cancel_race(&mut self) {
        self.race = None;
    }

    /// The candidate that runs all of the next launch, if whole launches are being timed.
    pub fn start_launch(&mut self) -> Option<usize> {
        let (mut candidates, race) = ([self.best, self.challenger()?], self.race.as_mut()?);
        race.launches = race.launches.saturating_add(1);
        fastrand::shuffle(&mut candidates);
        let is_next = |&candidate: &usize| race.opening.is_none_or(|sample| sample.candidate != candidate);
        candidates.into_iter().find(is_next).filter(|_| race.launches > LAUNCHES_BY_CHUNKS)
    }

    pub fn end_launch(&mut self, sample: Sample, challengers: &[Bias]) {
        let Some(race) = &mut self.race else { return };
        let Some(opening) = race.opening.take() else { return race.opening = Some(sample) };
        race.pairs += LAUNCH_PAIR - 1;
        self.judge([opening, sample], challengers);
    }

    /// Notes two samples that followed each other. `challengers` are those that the challenger's code names.
    pub fn judge(&mut self, mut samples: [Sample; 2], challengers: &[Bias]) {
        samples.sort_by_key(|sample| sample.candidate);
        let challenger = self.biases.len() - 1;
        let is_current = samples.map(|sample| sample.candidate) == [self.best, challenger];
        let Some(race) = self.race.as_mut().filter(|_| is_current) else { return };
        self.has_changed |= race.variance == 0.0;
        if let Some(challenger_wins) = race.add(samples[0], samples[1]) {
            self.has_changed |= challenger_wins;
            self.race = None;
            if challenger_wins {
                self.promote(challenger, challengers);
            } else {
                self.patience *= 2;
            }
        }
    }

    fn promote(&mut self, candidate: usize, challengers: &[Bias]) {
        self.best = candidate;
        let is_new =
            |challenger: &Bias| !self.biases.contains(challenger) && !self.rejected.contains(challenger);
        self.waiting = challengers.iter().rev().copied().filter(is_new).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMPILE_TIME: Duration = Duration::from_millis(10);

    fn wider(unroll_log2: i8) -> Bias {
        Bias { unroll_log2, ..Bias::default() }
    }

    /// The unroll_log2 of all candidates and of the winner, if the nth sample of each takes `micros(unroll_log2, n)`.
    fn outcome(micros: impl Fn(i8, u64) -> u64) -> (Vec<i8>, i8) {
        let neighbours = |bias: Bias| [1, -1].map(|by| wider(bias.unroll_log2 + by));
        let mut autotuner = Autotuner::new(TuningResults::default(), &neighbours(wider(0)), false);
        while !autotuner.is_over() {
            let Some(Advice::Compile(bias)) = autotuner.warm(COMPILE_TIME, COMPILE_TIME) else { continue };
            let challenger = autotuner.enter();
            for turn in 0.. {
                let samples = [challenger, autotuner.best()].map(|candidate| Sample {
                    candidate,
                    groups: 1,
                    time: Duration::from_micros(micros(autotuner.biases[candidate].unroll_log2, turn)),
                });
                autotuner.judge(samples, &neighbours(bias));
                if autotuner.challenger().is_none() {
                    break;
                }
            }
        }
        (
            autotuner.biases.iter().map(|bias| bias.unroll_log2).collect(),
            autotuner.biases[autotuner.best].unroll_log2,
        )
    }

    #[test]
    fn the_search_climbs_to_the_fastest_code_and_ends() {
        let best_at =
            |best: i8| outcome(move |unroll_log2, _| 200 + 20 * u64::from(unroll_log2.abs_diff(best)));
        assert_eq!(best_at(0), (vec![0, 1, -1], 0));
        assert_eq!(best_at(2), (vec![0, 1, 2, 3], 2));
        assert_eq!(best_at(-1), (vec![0, 1, -1, -2], -1));
        assert_eq!(best_at(9), (vec![0, 1, 2, 3, 4, 5], 5));
    }

    #[test]
    fn whole_launches_decide_what_chunks_have_not() {
        let mut autotuner = Autotuner::new(TuningResults::default(), &[wider(1)], false);
        let challenger = autotuner.enter();
        assert!((0..LAUNCHES_BY_CHUNKS).all(|_| autotuner.start_launch().is_none()));
        while let Some(candidate) = autotuner.start_launch() {
            autotuner.end_launch(
                Sample { candidate, groups: 1, time: Duration::from_millis([10, 9][candidate]) },
                &[],
            );
        }
        assert!(autotuner.best() == challenger && autotuner.is_over());
    }

    #[test]
    fn the_next_run_goes_on_from_the_winner_and_repeats_no_race() {
        let sample = |candidate, millis| Sample { candidate, groups: 1, time: Duration::from_millis(millis) };
        let mut autotuner = Autotuner::new(TuningResults::default(), &[wider(1)], false);
        autotuner.enter();
        while autotuner.challenger().is_some() {
            autotuner.judge([sample(0, 2), sample(1, 1)], &[wider(0), wider(2)]);
        }
        autotuner.enter();
        autotuner.judge([sample(1, 1), sample(2, 1)], &[]);
        let results = autotuner.take_changes().unwrap();
        assert_eq!(results.best, wider(1));
        assert_eq!(Autotuner::new(results, &[wider(0), wider(2), wider(3)], true).waiting, [wider(3)]);
    }

    #[test]
    fn a_much_slower_challenger_gets_two_samples() {
        let samples = std::cell::Cell::new(0);
        outcome(|unroll_log2, _| {
            samples.set(samples.get() + u32::from(unroll_log2 == 1));
            if unroll_log2 == 0 { 200 } else { 900 }
        });
        assert_eq!(samples.get(), 2);
    }

    #[test]
    fn a_short_run_does_not_race() {
        let advice = |samples, time| {
            let mut autotuner = Autotuner::new(TuningResults::default(), &[wider(1)], true);
            (0..samples).find_map(|_| autotuner.warm(time, COMPILE_TIME))
        };
        assert_eq!([advice(8, COMPILE_TIME), advice(80, COMPILE_TIME / 100)], [None, None]);
        assert_eq!(advice(80, COMPILE_TIME / 10), Some(Advice::Look(wider(1))));
    }

    #[test]
    fn neither_stalls_nor_many_tiny_samples_decide() {
        let stalls =
            |unroll_log2, turn| if unroll_log2 == 0 { 200 + 9000 * u64::from(turn % 8 == 7) } else { 220 };
        assert_eq!(outcome(stalls).1, 0);
        let tiny = |unroll_log2, turn| {
            [[200, 3], [300, 2]][usize::from(unroll_log2 != 0)][usize::from(turn % 4 != 0)]
        };
        assert_eq!(outcome(tiny).1, 0);
    }
}
