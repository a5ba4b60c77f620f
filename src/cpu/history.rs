//! The policy for thorough variants: which facts have stayed true, and when they are worth a compile.

use std::time::Duration;

use ferrocl_protocol::facts::Facts;

/// The most thorough variants that a kernel gets.
pub const MAX_VARIANTS: usize = 8;
/// Later variants assume as little as they can, so that no launch is left without one.
const MAX_SPECIFIC_VARIANTS: usize = MAX_VARIANTS - 2;
/// Local sizes beyond this many share one trend.
const MAX_TRENDS: usize = 4;
/// The time after which a kernel is worth a look into the disk cache.
pub const WARM: Duration = Duration::from_micros(250);
/// A variant that served this many launches had the right facts: when they change, the program has
/// entered another phase. Otherwise they are facts that keep changing.
pub const PHASE_LAUNCHES: u32 = 8;

/// What the launches that ran quick code had in common.
#[derive(Default)]
pub struct History {
    trends: Vec<Trend>,
    /// The facts of each variant that was ordered, in the order of their slots.
    ordered: Vec<Facts>,
}

/// Launches with one local size, which is too valuable a fact to drop when a program alternates.
struct Trend {
    facts: Facts,
    heat: Heat,
    /// The slot of the variant with these facts.
    slot: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Advice<T> {
    /// Take this code if the disk cache has it.
    Load(T),
    Compile(T),
}

/// The time that a kernel has spent without some better code.
#[derive(Default)]
pub struct Heat {
    time: Duration,
    /// The disk cache does not have that code.
    uncached: bool,
}

impl Heat {
    pub fn add<T>(&mut self, time: Duration, price: Duration, code: impl FnOnce() -> T) -> Option<Advice<T>> {
        self.time = self.time.saturating_add(time);
        if self.time >= price {
            Some(Advice::Compile(code()))
        } else if self.time >= WARM && !std::mem::replace(&mut self.uncached, true) {
            Some(Advice::Load(code()))
        } else {
            None
        }
    }
}

impl History {
    /// Notes that a launch with the facts `seen` spends `time` in quick code. `uses` tells how many
    /// launches the variant in a slot has served.
    pub fn observe(
        &mut self,
        mut seen: Facts,
        time: Duration,
        compile_time: Duration,
        uses: impl Fn(usize) -> u32,
    ) -> Option<Advice<Facts>> {
        if self.ordered.len() == MAX_VARIANTS
            || self.ordered.iter().any(|facts| common(facts, &seen) == *facts)
        {
            return None;
        }
        if self.ordered.len() >= MAX_SPECIFIC_VARIANTS {
            let Facts { effort, compact, whole_groups, .. } = seen;
            seen = Facts { effort, compact, whole_groups, ..Facts::default() };
        } else if self.trends.len() >= MAX_TRENDS && self.trend_of(&seen).is_none() {
            seen.local_size = None;
        }
        let index = self.trend_of(&seen).unwrap_or_else(|| {
            self.trends.push(Trend { facts: seen.clone(), heat: Heat::default(), slot: None });
            self.trends.len() - 1
        });

        let trend = &mut self.trends[index];
        let new_phase = trend.slot.take().is_some_and(|slot| uses(slot) >= PHASE_LAUNCHES);
        let facts = if new_phase { seen } else { common(&trend.facts, &seen) };
        trend.heat.uncached &= facts == trend.facts;
        trend.facts = facts;
        trend.heat.add(time, compile_time, || trend.facts.clone())
    }

    /// Gives the variant that was just advised its slot.
    pub fn order(&mut self, facts: &Facts) -> usize {
        let slot = self.ordered.len();
        self.ordered.push(facts.clone());
        if let Some(index) = self.trend_of(facts) {
            (self.trends[index].heat, self.trends[index].slot) = (Heat::default(), Some(slot));
        }
        slot
    }

    fn trend_of(&self, facts: &Facts) -> Option<usize> {
        let key = |facts: &Facts| (facts.local_size, facts.compact, facts.whole_groups);
        self.trends.iter().position(|trend| key(&trend.facts) == key(facts))
    }
}

/// The facts that hold wherever `a` or `b` do.
fn common(a: &Facts, b: &Facts) -> Facts {
    Facts {
        effort: a.effort,
        compact: a.compact && b.compact,
        whole_groups: a.whole_groups && b.whole_groups,
        zero_offset: a.zero_offset && b.zero_offset,
        local_size: a.local_size.filter(|_| a.local_size == b.local_size),
        work_dim: a.work_dim.filter(|_| a.work_dim == b.work_dim),
        tile: a.tile.zip(b.tile).map(|(a, b)| [0, 1, 2].map(|dim| a[dim].max(b[dim]))),
        global_size: a.global_size.filter(|_| a.global_size == b.global_size),
        arguments: a.arguments.iter().copied().filter(|argument| b.arguments.contains(argument)).collect(),
        disjoint: a.disjoint && b.disjoint,
        alignment: a.alignment.min(b.alignment),
        near_words: a.near_words & b.near_words,
        bias: a.bias,
        checked: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COMPILE_TIME: Duration = Duration::from_millis(10);

    fn facts(local: u32, arguments: &[u64]) -> Facts {
        let arguments = (0..).zip(arguments.iter().copied()).collect();
        Facts { compact: true, local_size: Some([local, 1, 1]), arguments, ..Facts::default() }
    }

    /// The variants that get compiled for these launches, each of which takes `millis`.
    fn compiled(launches: impl IntoIterator<Item = Facts>, millis: u64, uses: u32) -> Vec<Facts> {
        let mut history = History::default();
        for seen in launches {
            let advice = history.observe(seen, Duration::from_millis(millis), COMPILE_TIME, |_| uses);
            if let Some(Advice::Compile(facts)) = advice {
                history.order(&facts);
            }
        }
        history.ordered
    }

    #[test]
    fn a_cold_kernel_only_looks_into_the_cache_once() {
        let mut history = History::default();
        let mut launch = || history.observe(facts(64, &[]), WARM, COMPILE_TIME, |_| 0);
        assert_eq!([launch(), launch()], [Some(Advice::Load(facts(64, &[]))), None]);
    }

    #[test]
    fn facts_that_keep_changing_are_dropped() {
        let steps = || (0..100).map(|step| facts(64, &[7, step]));
        assert_eq!(compiled(steps(), 1, 0), [facts(64, &[7])]);
        assert_eq!(compiled(steps(), 20, 0), [facts(64, &[7, 0]), facts(64, &[7])]);
    }

    #[test]
    fn each_phase_and_local_size_gets_its_own_variant() {
        let phases = (0..100).map(|launch| facts(64, &[launch / 50]));
        assert_eq!(compiled(phases, 1, PHASE_LAUNCHES), [facts(64, &[0]), facts(64, &[1])]);
        let alternating = (0..100).map(|launch| facts(64 << (launch % 2), &[]));
        assert_eq!(compiled(alternating, 1, 0), [facts(64, &[]), facts(128, &[])]);
    }

    #[test]
    fn the_last_variant_serves_every_launch() {
        let variants = compiled((0..1000).map(|launch| facts(64, &[launch])), 20, PHASE_LAUNCHES);
        assert_eq!(variants[MAX_SPECIFIC_VARIANTS..], [Facts { compact: true, ..Facts::default() }]);
    }
}
