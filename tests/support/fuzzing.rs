//! Seeded fuzzing: a fixed run of cases, which `FERROCL_FUZZ_SECONDS` prolongs.

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};
use std::{env, thread};

use fastrand::Rng;

pub fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect("the setting is a number"))
}

/// Runs `case` for `count` seeds from `FERROCL_FUZZ_SEED` on, and for more while there is time.
pub fn fuzz(count: u64, mut case: impl FnMut(&mut Rng)) {
    let time = Duration::from_secs(setting("FERROCL_FUZZ_SECONDS").unwrap_or(0));
    let (first, start) = (setting("FERROCL_FUZZ_SEED").unwrap_or(0), Instant::now());
    let seeds = (first..).take_while(|seed| seed - first < count || start.elapsed() < time);
    let run = |&seed: &u64| {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "the case of FERROCL_FUZZ_SEED={seed} fails");
    };
    let cases = seeds.inspect(run).count();
    if !time.is_zero() {
        println!("{}: {cases} cases", thread::current().name().unwrap());
    }
}

/// A number at or beside a power of two.
pub fn edge(rng: &mut Rng) -> u64 {
    let most = if rng.bool() { 8 } else { 64 };
    1u64.checked_shl(rng.u32(..=most)).unwrap_or(0).wrapping_add_signed(rng.i64(-1..=1))
}

/// Makes a few changes of the kinds that mislead a parser.
pub fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    for _ in 0..=rng.usize(..4) {
        // Lengths and tables gather at the ends of a message.
        let near = rng.usize(..=bytes.len().min(200));
        let start = [near, bytes.len() - near, rng.usize(..=bytes.len())][rng.usize(..3)];
        let range = start..bytes.len().min(start + rng.usize(1..=8));
        match rng.u8(..12) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(range)),
            2 => drop(bytes.splice(start..start, bytes[range].to_vec())),
            3 => bytes[range].fill_with(|| rng.u8(..)),
            4..7 => {
                let number = postcard::to_stdvec(&edge(rng)).unwrap();
                bytes.splice(start..bytes.len().min(start + 1), number);
            }
            _ => bytes[range].iter_mut().take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
        }
    }
}
