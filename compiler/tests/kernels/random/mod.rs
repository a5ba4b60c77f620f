//! Random OpenCL C kernels that have one right result: no race, and nothing that the compiler leaves undefined.

mod address;
mod control;
mod edge;
mod expression;
mod group;
mod image;
mod index;
mod kernel;
mod launch;
mod lock;
mod memory;
mod misaligned;
mod scope;
mod shrink;
mod statement;
mod tape;
mod types;

use std::ops::Range;

use tape::{Node, Tape};

use crate::harness::{self, Kind, Language};

/// Failures past this many in one run are only named: they tend to have the same few causes.
const SHRUNK_PER_RUN: usize = 3;

pub fn case(seed: u64) -> String {
    generate(Tape::from_seed(seed)).0
}

fn generate(tape: Tape) -> (String, Node) {
    (kernel::case(&tape), tape.into_tree())
}

/// Prints the failures, perhaps shrunk to file tests, and gives their number.
pub fn check_seeds(seeds: Range<u64>, language: Language, shrinks: bool) -> usize {
    let check = |text: &str| harness::check(text, language);
    let (mut agreed, mut skipped, mut failed) = (0, 0, 0);
    for seed in seeds.clone() {
        let (text, tree) = generate(Tape::from_seed(seed));
        match check(&text) {
            Ok(()) => agreed += 1,
            Err(failure) if matches!(failure.kind, Kind::TooLong | Kind::Untranslated) => skipped += 1,
            Err(failure) => {
                println!("FAILED seed {seed}: {failure}\n");
                failed += 1;
                if shrinks && failed <= SHRUNK_PER_RUN {
                    let fails_alike = |text: &str| check(text).is_err_and(|other| other.kind == failure.kind);
                    let small = shrink::shrink(tree, |tree| generate(Tape::replaying(tree)), fails_alike);
                    let verdict =
                        check(&small).map_or_else(|failure| failure.to_string(), |()| "it passes".into());
                    println!("Shrunk: {verdict}\n\n{small}");
                }
            }
        }
    }
    println!(
        "seeds {seeds:?}: {agreed} agreed, {skipped} skipped as too long or untranslated, {failed} failed"
    );
    println!("never reached: {}", harness::coverage::take_unreached().join(" "));
    failed
}
