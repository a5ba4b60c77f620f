//! The machine code of one kernel for one set of facts.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use ferrocl_protocol::check::Checks;
use ferrocl_protocol::code::{Runtime, Scratch};
use ferrocl_protocol::cpu::CpuLevel;
use ferrocl_protocol::facts::{Bias, Facts};
use ferrocl_protocol::mapping::Mapping;
use ferrocl_protocol::signature::Signature;
use smallvec::SmallVec;

use super::contest::{Contest, Lap, MAX_ENTRANTS};
use super::history::{Advice, PHASE_LAUNCHES};
use super::{LaunchError, background, perf_map, printf, topology};
use crate::compile::{self, Binary, Generated};
use crate::os::lock;

/// A kernel of a binary, by its position among the signatures.
#[derive(Clone)]
pub struct Origin {
    pub binary: Arc<Binary>,
    pub index: usize,
}

impl Origin {
    pub fn signature(&self) -> &Signature {
        self.binary.program().entries().nth(self.index).expect("the binary has this kernel")
    }

    pub fn compile(&self, facts: &Facts) -> Result<Entrant, LaunchError> {
        self.map(facts, self.describe(facts).generate()?)
    }

    /// The code, if it can be had without the compiler.
    pub fn load(&self, facts: &Facts) -> Option<Entrant> {
        self.map(facts, self.describe(facts).cached()?).ok()
    }

    /// Compiles code that a kernel can do without.
    pub fn try_compile(&self, facts: &Facts) -> Option<Entrant> {
        let name = self.describe(facts).kernel;
        self.compile(facts)
            .inspect_err(|error| crate::log::line(format_args!("cannot tune {name}: {error}")))
            .ok()
    }

    fn map(&self, facts: &Facts, generated: Generated) -> Result<Entrant, LaunchError> {
        let mut entrant = Entrant::new(generated)?;
        perf_map::add(&mut entrant.code, &self.signature().name, facts.effort);
        Ok(entrant)
    }

    fn describe<'a>(&'a self, facts: &'a Facts) -> compile::Variant<'a> {
        let (kernel, cpu) = (&self.signature().name, topology::level());
        compile::Variant { binary: &self.binary, kernel, facts, cpu: cpu.unwrap_or(CpuLevel::V2) }
    }
}

/// The code for one bias.
pub struct Entrant {
    pub code: Mapping,
    pub scratch: Scratch,
    pub stack_bytes: u64,
    pub runtime: Runtime,
    pub checks: Option<Checks>,
    pub compile_time: Duration,
    rivals: Vec<Bias>,
}

impl Entrant {
    fn new(Generated { code, compile_time }: Generated) -> Result<Self, LaunchError> {
        Ok(Self {
            code: Mapping::new(&code, printf::print).map_err(LaunchError::Code)?,
            scratch: code.scratch,
            stack_bytes: code.stack_bytes,
            runtime: code.runtime,
            compile_time,
            rivals: code.rivals,
            checks: code.checks,
        })
    }
}

pub struct Variant {
    pub facts: Facts,
    /// Entrants are only ever added, because some thread may still be inside a loser.
    entrants: [OnceLock<Entrant>; MAX_ENTRANTS],
    contest: Mutex<Contest>,
    /// What the contest says, for threads that take no lock.
    champion: AtomicUsize,
    is_settled: AtomicBool,
    /// Launches served, counted up to [`PHASE_LAUNCHES`].
    uses: AtomicU32,
}

impl Variant {
    pub fn new(facts: Facts, first: Entrant) -> Arc<Self> {
        let (contest, mut first) = (Contest::new(&first.rivals), Some(first));
        Arc::new(Self {
            facts,
            entrants: std::array::from_fn(|_| first.take().map_or_else(OnceLock::new, OnceLock::from)),
            is_settled: contest.is_over().into(),
            contest: contest.into(),
            champion: AtomicUsize::new(0),
            uses: AtomicU32::new(0),
        })
    }

    pub fn champion(&self) -> usize {
        self.champion.load(Ordering::Acquire)
    }

    pub fn entrant(&self, number: usize) -> &Entrant {
        self.entrants[number].get().expect("only entrants that have code are named")
    }

    pub fn uses(&self) -> u32 {
        self.uses.load(Ordering::Relaxed)
    }

    pub fn count_use(&self) {
        if self.uses() < PHASE_LAUNCHES {
            self.uses.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// The entrant that runs all of the next launch, if the contest wants that launch timed.
    pub fn start_launch(&self) -> Option<usize> {
        self.with_contest(|contest| self.ready_rival(contest).and_then(|_| contest.start_launch()))?
    }

    pub fn end_launch(&self, lap: Lap) {
        self.with_contest(|contest| {
            self.ready_rival(contest).map(|rival| contest.end_launch(lap, &self.entrant(rival).rivals))
        });
    }

    /// The entrants for a thread's next chunks: the champion, and during a race its rival too.
    pub fn line_up(&self) -> SmallVec<[usize; 2]> {
        let rival = self.with_contest(|contest| self.ready_rival(contest)).flatten();
        let mut entrants: SmallVec<_> = rival.into_iter().chain([self.champion()]).collect();
        fastrand::shuffle(&mut entrants);
        entrants
    }

    /// Notes the laps of one line-up.
    pub fn note(self: &Arc<Self>, origin: &Origin, laps: &[Lap]) {
        self.with_contest(|contest| {
            let compile_time = self.entrant(contest.champion()).compile_time;
            if let (&[first, second], Some(rival)) = (laps, self.ready_rival(contest)) {
                contest.judge([first, second], &self.entrant(rival).rivals);
            } else if let Some(advice) = contest.warm(laps[0].time, compile_time) {
                self.recruit(origin, contest, advice);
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
        Some(result)
    }

    fn ready_rival(&self, contest: &Contest) -> Option<usize> {
        contest.rival().filter(|&rival| self.entrants[rival].get().is_some())
    }

    fn recruit(self: &Arc<Self>, origin: &Origin, contest: &mut Contest, advice: Advice<Bias>) {
        let (Advice::Load(bias) | Advice::Compile(bias)) = advice;
        let facts = Facts { bias, ..self.facts.clone() };
        if let Advice::Compile(_) = advice {
            let (variant, origin, number) = (Arc::downgrade(self), origin.clone(), contest.enter());
            background::run(move || {
                let Some(variant) = variant.upgrade() else { return };
                match origin.try_compile(&facts) {
                    Some(entrant) => _ = variant.entrants[number].set(entrant),
                    None => lock(&variant.contest).call_off(),
                }
            });
        } else if let Some(entrant) = origin.load(&facts) {
            _ = self.entrants[contest.enter()].set(entrant);
        }
    }
}
