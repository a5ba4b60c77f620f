//! Which facts of a kernel have stayed true, in this run and earlier ones, and when they are worth a compile.
//!
//! A compile during a run takes a core from the kernel, so it must pay in that run. One after the run costs nobody
//! time, so a young kernel gets such a *deferred* compile for much less.

use std::cmp::Reverse;
use std::mem;
use std::time::Duration;

use ferrocl_abi::facts::Facts;
use ferrocl_protocol::cache::{DeferredCompile, Record};
use serde::{Deserialize, Serialize};

use super::autotuner::TuningResults;
use super::heat::{Advice, Heat, WARM};

/// The most thorough variants that a kernel gets in one run, and that it keeps for the next.
pub const MAX_VARIANTS: usize = 8;
/// Later variants assume as little as they can, so that no launch is left without one.
const MAX_SPECIFIC_VARIANTS: usize = MAX_VARIANTS - 2;
/// Local sizes beyond this many share one trend.
const MAX_TRENDS: usize = 4;
/// A variant that served this many launches had the right facts: when they change, the program has
/// entered another phase. Otherwise they are facts that keep changing.
pub const PHASE_LAUNCHES: u32 = 8;
/// Thorough code takes about this many times as long to compile as quick code.
const THOROUGH_COST: u32 = 4;
/// It saves less than half of the time, so it pays after this many times as long.
const PAYBACK: u32 = 10;
/// Gangs cannot span groups that a kernel observes, so it gains less.
const PAYBACK_IN_GROUPS: u32 = 16;
/// A program that has run once is expected to run this often.
const EXPECTED_RUNS: u32 = 8;
/// Heat from earlier runs counts this many times: the program keeps coming back, and no deferred compile was done in between.
const RETURNS: u32 = 4;
const HOT: Duration = Duration::from_millis(20);
/// After these, only time that has added up starts a compiler.
const YOUNG_RUNS: u8 = 4;

/// `compile_time` is that of quick code.
pub fn outlasts_tuning(time: Duration, compile_time: Duration) -> bool {
    time >= compile_time.saturating_mul(THOROUGH_COST)
}

/// For how long code of an earlier run is used without asking whether this run has more facts.
pub fn lease(compile_time: Duration) -> Duration {
    compile_time.saturating_mul(64)
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    /// With this one. It stops counting once the kernel is no longer young.
    runs: u8,
    trends: Vec<Trend>,
    /// The latest is last.
    variants: Vec<VariantRecord>,
}

/// What launches without the best code had in common. They have one local size, which is too valuable a fact to
/// drop when a program alternates.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Trend {
    facts: Facts,
    heat: Heat,
    /// There is a variant with these facts.
    #[serde(skip)]
    is_served: bool,
    /// It lasts until a run finds the code.
    is_deferred: bool,
    #[serde(skip)]
    is_overdue: bool,
}

/// A thorough variant that exists or is being compiled.
#[derive(Clone, Default, Serialize, Deserialize)]
struct VariantRecord {
    facts: Facts,
    results: TuningResults,
    /// It was ordered in this run.
    #[serde(skip)]
    is_own: bool,
    /// The run may end before its compile begins.
    #[serde(skip)]
    is_deferred: bool,
    #[serde(skip)]
    wants_challengers: bool,
}

impl VariantRecord {
    fn new(facts: &Facts) -> Self {
        Self { facts: facts.clone(), ..Self::default() }
    }
}

/// Across runs.
impl History {
    /// Offers the variants that earlier runs had or deferred, the most specific first. `inherit` tells whether
    /// the code is there.
    pub fn start_run(&mut self, mut inherit: impl FnMut(&Facts, &TuningResults) -> bool) {
        self.runs = self.runs.saturating_add(1);
        let ordered: Vec<_> = self.variants.iter().map(|variant| variant.facts.clone()).collect();
        // What has paid once pays again, if its code is gone.
        let paid = self.trends.iter_mut().filter(|trend| ordered.contains(&trend.facts));
        paid.for_each(|trend| (trend.heat.total, trend.is_deferred) = (Duration::MAX, true));
        let is_new = |trend: &&Trend| self.position_of(&trend.facts).is_none();
        let deferred: Vec<_> =
            self.trends.iter().filter(is_new).map(|trend| VariantRecord::new(&trend.facts)).collect();
        let mut variants: Vec<_> =
            mem::take(&mut self.variants).into_iter().chain(deferred).enumerate().collect();
        variants.drain(..variants.len().saturating_sub(MAX_VARIANTS));
        variants.sort_by_key(|(age, variant)| Reverse((variant.facts.count(), *age)));
        variants.retain(|(_, variant)| inherit(&variant.facts, &variant.results));
        variants.sort_by_key(|&(age, _)| age);
        for (_, variant) in variants {
            self.trends.iter_mut().filter(|trend| trend.facts == variant.facts).for_each(Trend::serve);
            self.variants.push(variant);
        }
    }

    /// Whether an earlier run has deferred a compile that nobody has done.
    pub fn has_undone_compile(&self) -> bool {
        self.trends.iter().any(|trend| trend.is_deferred)
    }

    pub fn is_first_run(&self) -> bool {
        self.runs == 1
    }

    /// Whether earlier runs have spent longer in quick code than it takes to compile some.
    pub fn has_been_hot(&self) -> bool {
        self.trends.iter().any(|trend| trend.heat.of_earlier_runs() >= HOT)
    }

    /// Whether a run has to be recorded even if it changes nothing else.
    pub fn counts_runs(&self) -> bool {
        self.runs <= YOUNG_RUNS
    }

    pub fn record(&self) -> Record<Self> {
        let trends = self.trends.iter().filter(|trend| trend.is_deferred).map(|trend| DeferredCompile {
            facts: trend.facts.clone(),
            heat: trend.heat.total,
            with_challengers: false,
        });
        let variants =
            self.variants.iter().filter(|variant| variant.is_deferred || variant.wants_challengers).map(
                |variant| DeferredCompile {
                    facts: variant.results.best_of(&variant.facts),
                    heat: Duration::MAX,
                    with_challengers: variant.wants_challengers,
                },
            );
        Record { deferred: trends.chain(variants).collect(), history: self.clone() }
    }

    pub fn results(&self, facts: &Facts) -> TuningResults {
        self.position_of(facts).map(|at| self.variants[at].results.clone()).unwrap_or_default()
    }

    /// Tells whether the record has changed.
    pub fn note_results(&mut self, facts: &Facts, results: TuningResults) -> bool {
        self.position_of(facts).map(|at| self.variants[at].results = results).is_some()
    }

    /// Tells whether the record has changed.
    pub fn defer_challengers(&mut self, facts: &Facts) -> bool {
        let at = self.position_of(facts).filter(|_| self.runs <= YOUNG_RUNS + 1);
        at.is_some_and(|at| !mem::replace(&mut self.variants[at].wants_challengers, true))
    }

    fn position_of(&self, facts: &Facts) -> Option<usize> {
        self.variants.iter().position(|variant| variant.facts == *facts)
    }
}

/// Within a run.
impl History {
    /// Notes that a launch with the facts `seen` spends `time` in code that took `compile_time` to make.
    pub fn observe(
        &mut self,
        mut seen: Facts,
        time: Duration,
        compile_time: Duration,
        has_had_a_phase: impl Fn(&Facts) -> bool,
    ) -> Option<Advice<Facts>> {
        let own = || self.variants.iter().filter(|variant| variant.is_own);
        if own().count() == MAX_VARIANTS
            || own().any(|variant| variant.facts.shared_with(&seen) == variant.facts)
        {
            return None;
        }
        if own().count() >= MAX_SPECIFIC_VARIANTS {
            let Facts { effort, compact, whole_groups, .. } = seen;
            seen = Facts { effort, compact, whole_groups, ..Facts::default() };
        } else if self.trends.len() >= MAX_TRENDS && self.trend_of(&seen).is_none() {
            // Trends that only earlier runs have had make room.
            self.trends.retain(|trend| trend.heat.is_from_this_run());
            seen.local_size = seen.local_size.filter(|_| self.trends.len() < MAX_TRENDS);
        }
        let index = self.trend_of(&seen).unwrap_or_else(|| {
            self.trends.push(Trend { facts: seen.clone(), ..Trend::default() });
            self.trends.len() - 1
        });

        let deferral_price = match self.runs {
            1 => compile_time / EXPECTED_RUNS,
            2..=YOUNG_RUNS => WARM,
            _ => compile_time,
        };
        let trend = &mut self.trends[index];
        let is_new_phase = mem::take(&mut trend.is_served) && has_had_a_phase(&trend.facts);
        let facts = if is_new_phase { seen } else { trend.facts.shared_with(&seen) };
        let is_deferred = trend.heat.total.saturating_add(time) >= deferral_price;
        if (&facts, is_deferred) != (&trend.facts, trend.is_deferred) {
            trend.heat.look_again();
        }
        (trend.facts, trend.is_deferred) = (facts, is_deferred);
        let payback = if trend.facts.local_size.is_some() { PAYBACK_IN_GROUPS } else { PAYBACK };
        let price = compile_time.saturating_mul(payback);
        trend.is_overdue = trend.heat.of_earlier_runs().saturating_mul(RETURNS) >= price;
        trend.heat.add(time, price, || trend.facts.clone())
    }

    /// Whether earlier runs have paid for a compile in this one, should nobody else be at it.
    pub fn is_overdue(&self, facts: &Facts) -> bool {
        self.trends.iter().any(|trend| trend.facts == *facts && trend.is_overdue)
    }

    /// Notes that the variant that was just advised has been loaded, or is to be compiled.
    pub fn order(&mut self, facts: &Facts, is_compiled: bool) {
        let variant =
            self.position_of(facts).map_or_else(|| VariantRecord::new(facts), |at| self.variants.remove(at));
        self.variants.push(VariantRecord { is_own: true, is_deferred: is_compiled, ..variant });
        self.trends.iter_mut().filter(|trend| trend.facts == *facts).for_each(Trend::serve);
    }

    fn trend_of(&self, facts: &Facts) -> Option<usize> {
        let key = |facts: &Facts| (facts.local_size, facts.compact, facts.whole_groups);
        self.trends.iter().position(|trend| key(&trend.facts) == key(facts))
    }
}

impl Trend {
    fn serve(&mut self) {
        (self.heat, self.is_served, self.is_deferred) = (Heat::default(), true, false);
    }
}

#[cfg(test)]
mod tests;
