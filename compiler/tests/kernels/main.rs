//! Runs kernels in the interpreter and as native code: those in `tests/files`, then random ones. The
//! files run as source, and again as SPIR-V.
//!
//! Arguments choose what runs. A word picks the files whose names contain it, a path picks that file,
//! and `100..200` picks the random kernels with these seeds. `--print` prints those instead, `--unshrunk`
//! only names those that fail, and `--spirv` takes both kinds through SPIR-V.
//!
//! Each case runs in a forked process, which needs a program with one thread and so rules out the
//! standard test harness.

mod harness;
mod random;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use harness::Language;

/// For any processor, and for the faults and levels of this architecture.
const FOLDERS: [&str; 2] = ["tests/files", "tests/x86/files"];
/// Marks a file of which Clang makes wrong SPIR-V.
const SOURCE_ONLY: &str = "// Not as SPIR-V";
const USUAL_SEEDS: Range<u64> = 0..200;

fn main() -> ExitCode {
    let (flags, picks): (Vec<String>, Vec<String>) =
        env::args().skip(1).partition(|word| word.starts_with('-'));
    let mut seeds: Vec<Range<u64>> = picks.iter().filter_map(|pick| seed_range(pick)).collect();
    if picks.is_empty() {
        seeds.push(USUAL_SEEDS);
    }
    let has_flag = |wanted| flags.iter().any(|flag| flag == wanted);
    if has_flag("--print") {
        seeds.into_iter().flatten().for_each(|seed| println!("{}", random::case(seed)));
        return ExitCode::SUCCESS;
    }
    let language = if has_flag("--spirv") { Language::SpirV } else { Language::OpenCl };
    let as_modules = if picks.is_empty() { check_files(&files(&picks), Language::SpirV) } else { 0 };
    let failures = as_modules
        + check_files(&files(&picks), language)
        + seeds
            .into_iter()
            .map(|seeds| random::check_seeds(seeds, language, !has_flag("--unshrunk")))
            .sum::<usize>();
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn seed_range(word: &str) -> Option<Range<u64>> {
    let (first, end) = word.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}

fn files(picks: &[String]) -> Vec<PathBuf> {
    let list = |folder| {
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).expect("a folder of file tests")
    };
    let entries = FOLDERS.into_iter().flat_map(list).map(|entry| entry.expect("a file test"));
    let is_picked = |name: &str| picks.is_empty() || picks.iter().any(|pick| name.contains(pick));
    let picked =
        entries.filter(|entry| is_picked(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
    let mut files: Vec<_> =
        picked.chain(picks.iter().map(PathBuf::from).filter(|path| path.is_file())).collect();
    files.sort();
    files
}

/// Gives the number that fail.
fn check_files(files: &[PathBuf], of_source: Language) -> usize {
    let mut failures = 0;
    for path in files {
        let language = if path.extension() == Some("ir".as_ref()) { Language::Ir } else { of_source };
        let text = fs::read_to_string(path).expect("a readable file test");
        if of_source == Language::SpirV && (language == Language::Ir || text.contains(SOURCE_ONLY)) {
            continue;
        }
        if let Err(failure) = harness::check(&text, language) {
            println!("FAILED {}: {failure}\n", path.display());
            failures += 1;
        }
    }
    println!("{} files, {of_source:?}: {failures} failed", files.len());
    harness::coverage::take_unreached();
    failures
}
