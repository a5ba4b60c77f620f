//! The policy for rivals: which other gangs a hot variant tries, and which code has won.
//!
//! All code for one set of facts gives the same bits, so a thread can take turns between the champion and
//! a rival from chunk to chunk. Neighbouring chunks hold similar work, and a coin decides who gets the first
//! of two, so that no pattern in the work favours either.

use std::time::Duration;

use ferrocl_protocol::facts::Bias;

use super::history::{Advice, Heat};

/// The first code of a variant, and its rivals.
pub const MAX_ENTRANTS: usize = 6;
/// A rival gains less than a thorough variant does, so it waits this many times as long. Each that loses
/// doubles the wait, which keeps compiling a small share of the time.
const PATIENCE: u32 = 3;
/// A rival wins with a lead of this many standard deviations. It loses when it trails by that, or has had
/// its share of pairs.
const LEAD: f64 = 3.0;
const MAX_PAIRS: u32 = 200;
/// Chunks that have not decided a race in this many launches are too uneven. Whole launches take over.
const LAUNCHES_BY_CHUNKS: u32 = 3;
/// The pairs of chunks that a pair of launches counts as.
const LAUNCH_PAIR: u32 = 4;
/// How much faster a rival must be to win.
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
    launches: u32,
    /// A whole launch that has no partner yet.
    opening: Option<Lap>,
}

impl Race {
    /// Whether the rival has won, once that is known.
    fn add(&mut self, champion: Lap, rival: Lap) -> Option<bool> {
        let pace = |lap: Lap| lap.time.as_secs_f64() / lap.groups as f64;
        // The shorter time, since the other lap may have lost its core for a while.
        let weight = champion.time.min(rival.time).as_secs_f64();
        self.lead += if pace(champion) > MARGIN * pace(rival) { weight } else { -weight };
        self.variance += weight * weight;
        self.pairs += 1;
        let enough = LEAD * self.variance.sqrt();
        (self.lead.abs() > enough || self.pairs >= MAX_PAIRS).then_some(self.lead > enough)
    }
}

pub struct Contest {
    /// By entrant. During a race the rival is the last.
    entered: Vec<Bias>,
    /// The champion's rivals that are yet to enter, the next one last.
    waiting: Vec<Bias>,
    champion: usize,
    heat: Heat,
    patience: u32,
    /// From when a rival is ordered until it is judged.
    race: Option<Race>,
}

impl Contest {
    pub fn new(rivals: &[Bias]) -> Self {
        let mut contest = Self {
            entered: vec![Bias::default()],
            waiting: vec![],
            champion: 0,
            heat: Heat::default(),
            patience: PATIENCE,
            race: None,
        };
        contest.crown(0, rivals);
        contest
    }

    pub fn champion(&self) -> usize {
        self.champion
    }

    pub fn rival(&self) -> Option<usize> {
        self.race.as_ref().map(|_| self.entered.len() - 1)
    }

    pub fn is_over(&self) -> bool {
        self.race.is_none() && (self.waiting.is_empty() || self.entered.len() == MAX_ENTRANTS)
    }

    /// Notes time that is spent between races.
    pub fn warm(&mut self, time: Duration, compile_time: Duration) -> Option<Advice<Bias>> {
        let next = *self.waiting.last().filter(|_| self.race.is_none() && !self.is_over())?;
        self.heat.add(time, compile_time.saturating_mul(self.patience), || next)
    }

    /// Starts the race with the rival that was just advised, and gives its number.
    pub fn enter(&mut self) -> usize {
        self.entered.extend(self.waiting.pop());
        (self.heat, self.race) = (Heat::default(), Some(Race::default()));
        self.entered.len() - 1
    }

    /// Ends a race whose rival has no code.
    pub fn call_off(&mut self) {
        self.race = None;
    }

    /// The entrant that runs all of the next launch, if whole launches are being timed.
    pub fn start_launch(&mut self) -> Option<usize> {
        let (mut entrants, race) = ([self.champion, self.rival()?], self.race.as_mut()?);
        race.launches = race.launches.saturating_add(1);
        fastrand::shuffle(&mut entrants);
        let is_next = |&entrant: &usize| race.opening.is_none_or(|lap| lap.entrant != entrant);
        entrants.into_iter().find(is_next).filter(|_| race.launches > LAUNCHES_BY_CHUNKS)
    }

    pub fn end_launch(&mut self, lap: Lap, rivals: &[Bias]) {
        let Some(race) = &mut self.race else { return };
        let Some(opening) = race.opening.take() else { return race.opening = Some(lap) };
        race.pairs += LAUNCH_PAIR - 1;
        self.judge([opening, lap], rivals);
    }

    /// Notes two laps that followed each other. `rivals` are those that the rival's code names.
    pub fn judge(&mut self, mut laps: [Lap; 2], rivals: &[Bias]) {
        laps.sort_by_key(|lap| lap.entrant);
        let rival = self.entered.len() - 1;
        let is_current = laps.map(|lap| lap.entrant) == [self.champion, rival];
        if let Some(race) = self.race.as_mut().filter(|_| is_current)
            && let Some(rival_wins) = race.add(laps[0], laps[1])
        {
            self.race = None;
            if rival_wins {
                self.crown(rival, rivals);
            } else {
                self.patience *= 2;
            }
        }
    }

    fn crown(&mut self, entrant: usize, rivals: &[Bias]) {
        self.champion = entrant;
        self.waiting = rivals.iter().rev().copied().filter(|rival| !self.entered.contains(rival)).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMPILE_TIME: Duration = Duration::from_millis(10);

    fn wider(doublings: i8) -> Bias {
        Bias { doublings, ..Bias::default() }
    }

    /// The doublings of all entrants and of the winner, if the nth lap of each takes `micros(doublings, n)`.
    fn outcome(micros: impl Fn(i8, u64) -> u64) -> (Vec<i8>, i8) {
        let neighbours = |bias: Bias| [1, -1].map(|by| wider(bias.doublings + by));
        let mut contest = Contest::new(&neighbours(wider(0)));
        while let Some(Advice::Compile(bias)) = contest.warm(COMPILE_TIME * contest.patience, COMPILE_TIME) {
            let rival = contest.enter();
            for turn in 0.. {
                let laps = [rival, contest.champion()].map(|entrant| Lap {
                    entrant,
                    groups: 1,
                    time: Duration::from_micros(micros(contest.entered[entrant].doublings, turn)),
                });
                contest.judge(laps, &neighbours(bias));
                if contest.rival().is_none() {
                    break;
                }
            }
        }
        assert!(contest.is_over());
        (
            contest.entered.iter().map(|bias| bias.doublings).collect(),
            contest.entered[contest.champion].doublings,
        )
    }

    #[test]
    fn the_search_climbs_to_the_fastest_code_and_ends() {
        let best_at = |best: i8| outcome(move |doublings, _| 200 + 20 * u64::from(doublings.abs_diff(best)));
        assert_eq!(best_at(0), (vec![0, 1, -1], 0));
        assert_eq!(best_at(2), (vec![0, 1, 2, 3], 2));
        assert_eq!(best_at(-1), (vec![0, 1, -1, -2], -1));
        assert_eq!(best_at(9), (vec![0, 1, 2, 3, 4, 5], 5));
    }

    #[test]
    fn whole_launches_decide_what_chunks_have_not() {
        let mut contest = Contest::new(&[wider(1)]);
        let rival = contest.enter();
        assert!((0..LAUNCHES_BY_CHUNKS).all(|_| contest.start_launch().is_none()));
        while let Some(entrant) = contest.start_launch() {
            contest
                .end_launch(Lap { entrant, groups: 1, time: Duration::from_millis([10, 9][entrant]) }, &[]);
        }
        assert!(contest.champion() == rival && contest.is_over());
    }

    #[test]
    fn neither_stalls_nor_many_trifling_laps_decide() {
        let stalls =
            |doublings, turn| if doublings == 0 { 200 + 9000 * u64::from(turn % 8 == 7) } else { 220 };
        assert_eq!(outcome(stalls).1, 0);
        let trifles =
            |doublings, turn| [[200, 3], [300, 2]][usize::from(doublings != 0)][usize::from(turn % 4 != 0)];
        assert_eq!(outcome(trifles).1, 0);
    }
}
