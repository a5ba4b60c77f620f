//! Chooses among priced gangs. An estimate is often off by a third, and differs from CPU to CPU, so a plan
//! also names its neighbours, which the driver can race against it.

use ferrocl_abi::facts::Bias;

use super::gang::Gang;
use super::plan::{Candidate, Plan, Priced};

/// A later and larger candidate must promise this share of the time of an earlier one.
const WORTHWHILE: f32 = 0.93;

/// The estimate cannot see how often lanes agree or whole gangs skip a block, and both favour vectors.
const SCALAR_DOUBT: f32 = 1.4;

/// A plan that is expected to take this many times as long as the best is not worth a race.
const HOPELESS: f32 = 2.5;

/// Scalar code that is expected to take less than this many times as long races before wider gangs do.
const CLOSE: f32 = 1.7;

impl Candidate {
    fn wide_gangs(&self, unroll_log2: i8) -> (Vec<Option<Gang>>, f32) {
        let (wide, times): (Vec<_>, Vec<_>) =
            self.regions.iter().map(|all| resized(all, unroll_log2)).unzip();
        let doubt = if self.narrow == Gang::SCALAR { SCALAR_DOUBT } else { 1.0 };
        (wide, doubt * times.into_iter().sum::<f32>())
    }
}

/// `has_long_chains` says that rows had better take turns, instruction by instruction.
pub fn choose(mut candidates: Vec<Candidate>, has_long_chains: bool, bias: Bias) -> Plan {
    let take_best = || {
        let (best, _) = cheapest(candidates.iter().map(|candidate| candidate.wide_gangs(0).1).enumerate())?;
        Some(candidates.remove(best))
    };
    let ranked: Vec<Candidate> = std::iter::from_fn(take_best).collect();
    let gangs = |bias: Bias| {
        let candidate = &ranked[usize::from(bias.rank).min(ranked.len() - 1)];
        let (wide, time) = candidate.wide_gangs(bias.unroll_log2);
        let has_turns = wide.iter().flatten().any(|gang| gang.registers() > 1);
        ((candidate.narrow, wide, has_turns && has_long_chains != bias.other_order), time)
    };
    let ((chosen, _), (_, least_time)) = (gangs(bias), gangs(Bias::default()));
    let resize = |by| Bias { unroll_log2: bias.unroll_log2 + by, ..bias };
    let other_lanes = Bias { rank: bias.rank + 1, ..Bias::default() };
    let mut challengers = vec![resize(1), Bias { other_order: !bias.other_order, ..bias }, resize(-1)];
    let ((other_gang, ..), other_time) = gangs(other_lanes);
    challengers
        .insert(usize::from(other_gang != Gang::SCALAR || other_time > CLOSE * least_time), other_lanes);
    challengers.retain(|&challenger| {
        let (other, time) = gangs(challenger);
        other != chosen && time < HOPELESS * least_time
    });
    let (narrow, wide, keeps_order) = chosen;
    Plan { narrow, wide, keeps_order, challengers, candidates: ranked }
}

/// The best gang of those whose registers are the best one's, doubled so often.
fn resized(all: &[Priced], unroll_log2: i8) -> Priced {
    let power = |(gang, _): &Priced| gang.map_or(0, |gang| gang.registers().ilog2() as i8);
    let best = cheapest(all.iter().copied()).expect("the narrow gang is a candidate");
    let wanted = (power(&best) + unroll_log2).clamp(0, all.iter().map(power).fold(0, i8::max));
    let others = all.iter().filter(|other| power(other) == wanted && wanted != power(&best));
    cheapest(others.copied()).unwrap_or(best)
}

/// Earlier candidates are simpler, and stay unless a later one is clearly faster.
fn cheapest<T>(candidates: impl Iterator<Item = (T, f32)>) -> Option<(T, f32)> {
    candidates.reduce(|best, next| if next.1 < WORTHWHILE * best.1 { next } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    const NARROW: Gang = Gang { lanes: 16, width: 16, ..Gang::SCALAR };

    /// The registers and challengers of a kernel whose gangs of 1, 2 and 4 registers take these times.
    fn chosen(times: [f32; 3], scalar_time: f32, unroll_log2: i8) -> (u32, Vec<(u8, i8)>) {
        let wide = [None, Some(Gang { rows: 2, ..NARROW }), Some(Gang { rows: 4, ..NARROW })];
        let candidates = vec![
            Candidate { narrow: NARROW, regions: vec![wide.into_iter().zip(times).collect()] },
            Candidate { narrow: Gang::SCALAR, regions: vec![vec![(None, scalar_time)]] },
        ];
        let plan = choose(candidates, false, Bias { unroll_log2, ..Bias::default() });
        let challengers = plan
            .challengers
            .iter()
            .filter(|bias| !bias.other_order)
            .map(|bias| (bias.rank, bias.unroll_log2));
        (plan.wide[0].map_or(1, Gang::registers), challengers.collect())
    }

    #[test]
    fn challengers_differ_from_the_plan_and_stand_a_chance() {
        assert_eq!(chosen([2.0, 1.0, 1.0], 1.0, 0), (2, vec![(1, 0), (0, 1), (0, -1)]));
        assert_eq!(chosen([2.0, 1.0, 1.0], 9.0, 1), (4, vec![(0, 0)]));
        assert_eq!(chosen([1.0, 9.0, 9.0], 9.0, 0), (1, vec![]));
    }
}
