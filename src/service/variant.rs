//! The machine code of one kernel for one set of facts.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use ferrocl_abi::facts::{Bias, Facts};
use smallvec::SmallVec;

use super::policy::{self, Advice, Contest, Lap, MAX_ENTRANTS, PHASE_LAUNCHES, Standings, Urgency};
use super::{Entrant, Repertoire, scheduler};
use crate::os::lock;

pub struct Variant {
    pub facts: Facts,
    owner: Weak<Repertoire>,
    /// Entrants are only ever added, because some thread may still be inside a loser.
    entrants: [OnceLock<Entrant>; MAX_ENTRANTS],
    contest: Mutex<Contest>,
    /// What the contest says, for threads that take no lock.
    champion: AtomicUsize,
    is_settled: AtomicBool,
    /// Launches served, counted up to [`PHASE_LAUNCHES`].
    uses: AtomicU32,
    /// For code of an earlier run, the nanoseconds for which it still counts as the best.
    lease: Option<AtomicU64>,
}

impl Variant {
    /// One that has no challengers.
    pub(super) fn lone(facts: Facts, code: Entrant) -> Arc<Self> {
        Self::new(Weak::new(), facts, code, Contest::new(Standings::default(), &[], false)).into()
    }

    /// `code` is that of the champion.
    pub(super) fn contested(
        owner: &Arc<Repertoire>,
        facts: Facts,
        code: Entrant,
        standings: Standings,
    ) -> Arc<Self> {
        let contest = Contest::new(standings, &code.challengers, false);
        Self::new(Arc::downgrade(owner), facts, code, contest).into()
    }

    pub(super) fn inherited(
        owner: &Arc<Repertoire>,
        facts: Facts,
        code: Entrant,
        standings: Standings,
    ) -> Arc<Self> {
        let contest = Contest::new(standings, &code.challengers, true);
        let lease = Some((policy::lease(code.compile_time).as_nanos() as u64).into());
        Self { lease, ..Self::new(Arc::downgrade(owner), facts, code, contest) }.into()
    }

    fn new(owner: Weak<Repertoire>, facts: Facts, first: Entrant, contest: Contest) -> Self {
        let mut first = Some(first);
        Self {
            facts,
            owner,
            entrants: std::array::from_fn(|_| first.take().map_or_else(OnceLock::new, OnceLock::from)),
            is_settled: contest.is_over().into(),
            contest: contest.into(),
            champion: AtomicUsize::new(0),
            uses: AtomicU32::new(0),
            lease: None,
        }
    }

    pub fn champion(&self) -> usize {
        self.champion.load(Ordering::Acquire)
    }

    pub fn entrant(&self, number: usize) -> &Entrant {
        self.entrants[number].get().expect("only entrants that have code are named")
    }

    /// Whether it is from an earlier run, and this one is long enough to look for facts of its own.
    pub fn has_expired(&self) -> bool {
        self.lease.as_ref().is_some_and(|left| left.load(Ordering::Relaxed) == 0)
    }

    pub(super) fn has_had_a_phase(&self) -> bool {
        self.uses.load(Ordering::Relaxed) >= PHASE_LAUNCHES || self.has_expired()
    }

    /// The entrant that runs all of this launch, if the contest wants it timed.
    pub fn start_launch(&self) -> Option<usize> {
        if self.uses.load(Ordering::Relaxed) < PHASE_LAUNCHES {
            self.uses.fetch_add(1, Ordering::Relaxed);
        }
        self.with_contest(|contest| self.ready_challenger(contest).and_then(|_| contest.start_launch()))?
    }

    /// `busy` is the time of all threads together, and `timed` the launch if it had one entrant.
    pub fn end_launch(&self, busy: Duration, timed: Option<Lap>) {
        if let Some(left) = &self.lease {
            left.store(
                left.load(Ordering::Relaxed).saturating_sub(busy.as_nanos() as u64),
                Ordering::Relaxed,
            );
        }
        let Some(lap) = timed else { return };
        self.with_contest(|contest| {
            self.ready_challenger(contest)
                .map(|challenger| contest.end_launch(lap, &self.entrant(challenger).challengers))
        });
    }

    /// The entrants for a thread's next chunks: the champion, and during a race its challenger too.
    pub fn line_up(&self) -> SmallVec<[usize; 2]> {
        let challenger = self.with_contest(|contest| self.ready_challenger(contest)).flatten();
        let mut entrants: SmallVec<_> = challenger.into_iter().chain([self.champion()]).collect();
        fastrand::shuffle(&mut entrants);
        entrants
    }

    /// Notes the laps of one line-up.
    pub fn note(self: &Arc<Self>, laps: &[Lap]) {
        self.with_contest(|contest| {
            let compile_time = self.entrant(contest.champion()).compile_time;
            if let (&[first, second], Some(challenger)) = (laps, self.ready_challenger(contest)) {
                contest.judge([first, second], &self.entrant(challenger).challengers);
            } else if let Some(advice) = contest.warm(laps[0].time, compile_time)
                && let Some(owner) = self.owner.upgrade()
            {
                self.recruit(&owner, contest, advice);
            }
        });
    }

    /// No thread waits for the contest, which can do without some laps.
    fn with_contest<T>(&self, act: impl FnOnce(&mut Contest) -> T) -> Option<T> {
        let mut contest =
            (!self.is_settled.load(Ordering::Relaxed)).then(|| self.contest.try_lock().ok())??;
        let result = act(&mut contest);
        self.champion.store(contest.champion(), Ordering::Release);
        self.is_settled.store(contest.is_over(), Ordering::Relaxed);
        if let Some(standings) = contest.take_news()
            && let Some(owner) = self.owner.upgrade()
        {
            owner.amend(|history| history.note_standings(&self.facts, standings));
        }
        Some(result)
    }

    fn ready_challenger(&self, contest: &Contest) -> Option<usize> {
        contest.challenger().filter(|&challenger| self.entrants[challenger].get().is_some())
    }

    fn recruit(self: &Arc<Self>, owner: &Arc<Repertoire>, contest: &mut Contest, advice: Advice<Bias>) {
        let (Advice::Look(bias) | Advice::Compile(bias)) = advice;
        let facts = Facts { bias, ..self.facts.clone() };
        if let Some(entrant) = owner.origin.load(&facts) {
            return drop(self.entrants[contest.enter()].set(entrant));
        }
        owner.amend(|history| history.wish_for_challengers(&self.facts));
        if let Advice::Compile(_) = advice {
            let (this, number) = (Arc::clone(self), contest.enter());
            scheduler::submit(Urgency::Tuning, owner, move |owner| match owner.origin.try_to_get(&facts) {
                Some(entrant) => _ = this.entrants[number].set(entrant),
                None => lock(&this.contest).call_off(),
            });
        }
    }
}
