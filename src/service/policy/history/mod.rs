//! Which facts of a kernel have stayed true, in this run and earlier ones, and when they are worth a compile.
//!
//! A compile during a run takes a core from the kernel, so it must pay in that run. One after the run costs nobody
//! time, so a young kernel gets its *wishes* granted for much less.

use std::cmp::Reverse;
use std::mem;
use std::time::Duration;

use ferrocl_abi::facts::Facts;
use ferrocl_protocol::cache::{Record, Wish};
use serde::{Deserialize, Serialize};

use super::contest::Standings;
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
/// Heat from earlier runs counts this many times: the program keeps coming back, and no wish was granted in between.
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
    orders: Vec<Order>,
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
    #[serde(skip)]
    is_wished: bool,
    #[serde(skip)]
    is_overdue: bool,
}

/// A thorough variant that exists or is being compiled.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Order {
    facts: Facts,
    standings: Standings,
    /// It was ordered in this run.
    #[serde(skip)]
    is_own: bool,
    /// The run may end before its compile begins.
    #[serde(skip)]
    is_wished: bool,
    #[serde(skip)]
    wants_challengers: bool,
}

impl Order {
    fn new(facts: &Facts) -> Self {
        Self { facts: facts.clone(), ..Self::default() }
    }
}

/// Across runs.
impl History {
    /// Offers the variants that earlier runs had or wished for, the most specific first. `inherit` tells whether
    /// the code is there.
    pub fn start_run(&mut self, mut inherit: impl FnMut(&Facts, &Standings) -> bool) {
        self.runs = self.runs.saturating_add(1);
        let ordered: Vec<_> = self.orders.iter().map(|order| order.facts.clone()).collect();
        // What has paid once pays again, if its code is gone.
        let paid = self.trends.iter_mut().filter(|trend| ordered.contains(&trend.facts));
        paid.for_each(|trend| trend.heat.total = Duration::MAX);
        let is_new = |trend: &&Trend| self.position_of(&trend.facts).is_none();
        let wished: Vec<_> =
            self.trends.iter().filter(is_new).map(|trend| Order::new(&trend.facts)).collect();
        let mut orders: Vec<_> = mem::take(&mut self.orders).into_iter().chain(wished).enumerate().collect();
        orders.drain(..orders.len().saturating_sub(MAX_VARIANTS));
        orders.sort_by_key(|(age, order)| Reverse((order.facts.count(), *age)));
        orders.retain(|(_, order)| inherit(&order.facts, &order.standings));
        orders.sort_by_key(|&(age, _)| age);
        for (_, order) in orders {
            self.trends.iter_mut().filter(|trend| trend.facts == order.facts).for_each(Trend::serve);
            self.orders.push(order);
        }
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
        let trends = self.trends.iter().filter(|trend| trend.is_wished).map(|trend| Wish {
            facts: trend.facts.clone(),
            heat: trend.heat.total,
            with_challengers: false,
        });
        let orders =
            self.orders.iter().filter(|order| order.is_wished || order.wants_challengers).map(|order| Wish {
                facts: order.standings.champion_of(&order.facts),
                heat: Duration::MAX,
                with_challengers: order.wants_challengers,
            });
        Record { wishes: trends.chain(orders).collect(), history: self.clone() }
    }

    pub fn standings(&self, facts: &Facts) -> Standings {
        self.position_of(facts).map(|at| self.orders[at].standings.clone()).unwrap_or_default()
    }

    /// Tells whether the record has changed.
    pub fn note_standings(&mut self, facts: &Facts, standings: Standings) -> bool {
        self.position_of(facts).map(|at| self.orders[at].standings = standings).is_some()
    }

    /// Tells whether the record has changed.
    pub fn wish_for_challengers(&mut self, facts: &Facts) -> bool {
        let at = self.position_of(facts).filter(|_| self.runs <= YOUNG_RUNS + 1);
        at.is_some_and(|at| !mem::replace(&mut self.orders[at].wants_challengers, true))
    }

    fn position_of(&self, facts: &Facts) -> Option<usize> {
        self.orders.iter().position(|order| order.facts == *facts)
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
        let own = || self.orders.iter().filter(|order| order.is_own);
        if own().count() == MAX_VARIANTS || own().any(|order| order.facts.shared_with(&seen) == order.facts) {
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

        let wish_price = match self.runs {
            1 => compile_time / EXPECTED_RUNS,
            2..=YOUNG_RUNS => WARM,
            _ => compile_time,
        };
        let trend = &mut self.trends[index];
        let is_new_phase = mem::take(&mut trend.is_served) && has_had_a_phase(&trend.facts);
        let facts = if is_new_phase { seen } else { trend.facts.shared_with(&seen) };
        let is_wished = trend.heat.total.saturating_add(time) >= wish_price;
        if (&facts, is_wished) != (&trend.facts, trend.is_wished) {
            trend.heat.look_again();
        }
        (trend.facts, trend.is_wished) = (facts, is_wished);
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
        let order = self.position_of(facts).map_or_else(|| Order::new(facts), |at| self.orders.remove(at));
        self.orders.push(Order { is_own: true, is_wished: is_compiled, ..order });
        self.trends.iter_mut().filter(|trend| trend.facts == *facts).for_each(Trend::serve);
    }

    fn trend_of(&self, facts: &Facts) -> Option<usize> {
        let key = |facts: &Facts| (facts.local_size, facts.compact, facts.whole_groups);
        self.trends.iter().position(|trend| key(&trend.facts) == key(facts))
    }
}

impl Trend {
    fn serve(&mut self) {
        (self.heat, self.is_served, self.is_wished) = (Heat::default(), true, false);
    }
}

#[cfg(test)]
mod tests;
