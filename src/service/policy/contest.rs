//! Which other gangs a hot variant tries, and which code has won.
//!
//! All code for one set of facts gives the same bits, so a thread can take turns between the champion and
//! a challenger from chunk to chunk. Neighbouring chunks hold similar work, and a coin decides who gets the first
//! of two, so that no pattern in the work favours either.

use std::time::Duration;

use ferrocl_abi::facts::{Bias, Facts};
use serde::{Deserialize, Serialize};

use super::heat::{Advice, Heat};

/// The first code of a variant, and its challengers.
pub const MAX_ENTRANTS: usize = 6;
/// A challenger gains less than a thorough variant does, so it waits this many times as long. Each that loses
/// doubles the wait, which keeps compiling a small share of the time.
const PATIENCE: u32 = 3;
/// A program that has run before will run again, and can get its challengers between two runs.
const PATIENCE_OF_LATER_RUNS: u32 = 32;
/// A race may lose the time of some laps, so this many run between two, and for at least so many compiles' time.
const LAPS_OF_REST: u32 = 32;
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

/// One chunk or launch, as one entrant ran it.
#[derive(Clone, Copy)]
pub struct Lap {
    pub entrant: usize,
    pub groups: u64,
    pub time: Duration,
}

/// A sign test on pairs of laps, weighted by their seconds.
#[derive(Default)]
struct Race {
    pairs: u32,
    lead: f64,
    variance: f64,
    /// The logarithm of the product of how much slower the challenger was. Infinitely small once it has been faster.
    lag: f64,
    launches: u32,
    /// A whole launch that has no partner yet.
    opening: Option<Lap>,
}

impl Race {
    /// Whether the challenger has won, once that is known.
    fn add(&mut self, champion: Lap, challenger: Lap) -> Option<bool> {
        let pace = |lap: Lap| lap.time.as_secs_f64() / lap.groups as f64;
        // The shorter time, since the other lap may have lost its core for a while.
        let weight = champion.time.min(challenger.time).as_secs_f64();
        self.lead += if pace(champion) > MARGIN * pace(challenger) { weight } else { -weight };
        self.variance += weight * weight;
        self.pairs += 1;
        let lag = (pace(challenger) / pace(champion)).ln();
        // One stall must not decide.
        self.lag += if lag > 0.0 { lag.min(0.75 * HOPELESS.ln()) } else { f64::NEG_INFINITY };
        let enough = LEAD * self.variance.sqrt();
        (self.lead.abs() > enough || self.pairs >= MAX_PAIRS || self.lag > HOPELESS.ln())
            .then_some(self.lead > enough)
    }
}

/// What races have shown so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standings {
    champion: Bias,
    /// A challenger whose race was cut off by the end of a run is among them.
    beaten: Vec<Bias>,
}

impl Standings {
    pub fn champion_of(&self, facts: &Facts) -> Facts {
        Facts { bias: self.champion, ..facts.clone() }
    }
}

pub struct Contest {
    /// In earlier runs.
    beaten: Vec<Bias>,
    /// By entrant. During a race the challenger is the last.
    entered: Vec<Bias>,
    /// The champion's challengers that are yet to enter, the next one last.
    waiting: Vec<Bias>,
    champion: usize,
    /// Since the last race.
    heat: Heat,
    laps: u32,
    patience: u32,
    /// From when a challenger is ordered until it is judged.
    race: Option<Race>,
    has_news: bool,
}

impl Contest {
    /// `challengers` are those that the champion's code names.
    pub fn new(Standings { champion, beaten }: Standings, challengers: &[Bias], is_inherited: bool) -> Self {
        let mut contest = Self {
            patience: if is_inherited { PATIENCE_OF_LATER_RUNS } else { PATIENCE },
            beaten,
            entered: vec![champion],
            waiting: vec![],
            champion: 0,
            heat: Heat::default(),
            laps: 0,
            race: None,
            has_news: false,
        };
        contest.crown(0, challengers);
        contest
    }

    /// The standings, if they have changed.
    pub fn take_news(&mut self) -> Option<Standings> {
        std::mem::take(&mut self.has_news).then(|| {
            let champion = self.entered[self.champion];
            let others = self.beaten.iter().chain(&self.entered).filter(|&&bias| bias != champion);
            Standings { champion, beaten: others.copied().collect() }
        })
    }

    pub fn champion(&self) -> usize {
        self.champion
    }

    pub fn challenger(&self) -> Option<usize> {
        self.race.as_ref().map(|_| self.entered.len() - 1)
    }

    pub fn is_over(&self) -> bool {
        self.race.is_none()
            && (self.waiting.is_empty() || self.beaten.len() + self.entered.len() >= MAX_ENTRANTS)
    }

    /// Notes time that is spent between races.
    pub fn warm(&mut self, time: Duration, compile_time: Duration) -> Option<Advice<Bias>> {
        let next = *self.waiting.last().filter(|_| self.race.is_none() && !self.is_over())?;
        self.laps = self.laps.saturating_add(1);
        if self.laps < LAPS_OF_REST || self.heat.total < compile_time.saturating_mul(COMPILES_OF_REST) {
            self.heat.add_quietly(time);
            return None;
        }
        self.heat.add(time, compile_time.saturating_mul(self.patience), || next)
    }

    /// Starts the race with the challenger that was just advised, and gives its number.
    pub fn enter(&mut self) -> usize {
        self.entered.extend(self.waiting.pop());
        (self.heat, self.laps, self.race) = (Heat::default(), 0, Some(Race::default()));
        self.entered.len() - 1
    }

    /// Ends a race whose challenger has no code.
    pub fn call_off(&mut self) {
        self.race = None;
    }

    /// The entrant that runs all of the next launch, if whole launches are being timed.
    pub fn start_launch(&mut self) -> Option<usize> {
        let (mut entrants, race) = ([self.champion, self.challenger()?], self.race.as_mut()?);
        race.launches = race.launches.saturating_add(1);
        fastrand::shuffle(&mut entrants);
        let is_next = |&entrant: &usize| race.opening.is_none_or(|lap| lap.entrant != entrant);
        entrants.into_iter().find(is_next).filter(|_| race.launches > LAUNCHES_BY_CHUNKS)
    }

    pub fn end_launch(&mut self, lap: Lap, challengers: &[Bias]) {
        let Some(race) = &mut self.race else { return };
        let Some(opening) = race.opening.take() else { return race.opening = Some(lap) };
        race.pairs += LAUNCH_PAIR - 1;
        self.judge([opening, lap], challengers);
    }

    /// Notes two laps that followed each other. `challengers` are those that the challenger's code names.
    pub fn judge(&mut self, mut laps: [Lap; 2], challengers: &[Bias]) {
        laps.sort_by_key(|lap| lap.entrant);
        let challenger = self.entered.len() - 1;
        let is_current = laps.map(|lap| lap.entrant) == [self.champion, challenger];
        let Some(race) = self.race.as_mut().filter(|_| is_current) else { return };
        self.has_news |= race.variance == 0.0;
        if let Some(challenger_wins) = race.add(laps[0], laps[1]) {
            self.has_news |= challenger_wins;
            self.race = None;
            if challenger_wins {
                self.crown(challenger, challengers);
            } else {
                self.patience *= 2;
            }
        }
    }

    fn crown(&mut self, entrant: usize, challengers: &[Bias]) {
        self.champion = entrant;
        let is_new =
            |challenger: &Bias| !self.entered.contains(challenger) && !self.beaten.contains(challenger);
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

    /// The unroll_log2 of all entrants and of the winner, if the nth lap of each takes `micros(unroll_log2, n)`.
    fn outcome(micros: impl Fn(i8, u64) -> u64) -> (Vec<i8>, i8) {
        let neighbours = |bias: Bias| [1, -1].map(|by| wider(bias.unroll_log2 + by));
        let mut contest = Contest::new(Standings::default(), &neighbours(wider(0)), false);
        while !contest.is_over() {
            let Some(Advice::Compile(bias)) = contest.warm(COMPILE_TIME, COMPILE_TIME) else { continue };
            let challenger = contest.enter();
            for turn in 0.. {
                let laps = [challenger, contest.champion()].map(|entrant| Lap {
                    entrant,
                    groups: 1,
                    time: Duration::from_micros(micros(contest.entered[entrant].unroll_log2, turn)),
                });
                contest.judge(laps, &neighbours(bias));
                if contest.challenger().is_none() {
                    break;
                }
            }
        }
        (
            contest.entered.iter().map(|bias| bias.unroll_log2).collect(),
            contest.entered[contest.champion].unroll_log2,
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
        let mut contest = Contest::new(Standings::default(), &[wider(1)], false);
        let challenger = contest.enter();
        assert!((0..LAUNCHES_BY_CHUNKS).all(|_| contest.start_launch().is_none()));
        while let Some(entrant) = contest.start_launch() {
            contest
                .end_launch(Lap { entrant, groups: 1, time: Duration::from_millis([10, 9][entrant]) }, &[]);
        }
        assert!(contest.champion() == challenger && contest.is_over());
    }

    #[test]
    fn the_next_run_goes_on_from_the_winner_and_repeats_no_race() {
        let lap = |entrant, millis| Lap { entrant, groups: 1, time: Duration::from_millis(millis) };
        let mut contest = Contest::new(Standings::default(), &[wider(1)], false);
        contest.enter();
        while contest.challenger().is_some() {
            contest.judge([lap(0, 2), lap(1, 1)], &[wider(0), wider(2)]);
        }
        contest.enter();
        contest.judge([lap(1, 1), lap(2, 1)], &[]);
        let standings = contest.take_news().unwrap();
        assert_eq!(standings.champion, wider(1));
        assert_eq!(Contest::new(standings, &[wider(0), wider(2), wider(3)], true).waiting, [wider(3)]);
    }

    #[test]
    fn a_much_slower_challenger_gets_two_laps() {
        let laps = std::cell::Cell::new(0);
        outcome(|unroll_log2, _| {
            laps.set(laps.get() + u32::from(unroll_log2 == 1));
            if unroll_log2 == 0 { 200 } else { 900 }
        });
        assert_eq!(laps.get(), 2);
    }

    #[test]
    fn a_short_run_does_not_race() {
        let advice = |laps, time| {
            let mut contest = Contest::new(Standings::default(), &[wider(1)], true);
            (0..laps).find_map(|_| contest.warm(time, COMPILE_TIME))
        };
        assert_eq!([advice(8, COMPILE_TIME), advice(80, COMPILE_TIME / 100)], [None, None]);
        assert_eq!(advice(80, COMPILE_TIME / 10), Some(Advice::Look(wider(1))));
    }

    #[test]
    fn neither_stalls_nor_many_trifling_laps_decide() {
        let stalls =
            |unroll_log2, turn| if unroll_log2 == 0 { 200 + 9000 * u64::from(turn % 8 == 7) } else { 220 };
        assert_eq!(outcome(stalls).1, 0);
        let trifles = |unroll_log2, turn| {
            [[200, 3], [300, 2]][usize::from(unroll_log2 != 0)][usize::from(turn % 4 != 0)]
        };
        assert_eq!(outcome(trifles).1, 0);
    }
}
