//! Runs LLVM's programs, and remembers what they made.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use crate::requirements;

const DEBIAN_LLVM: &str = "/usr/lib/llvm-22";

pub struct Tools {
    /// Cargo's folder for this script.
    pub output: PathBuf,
    programs: PathBuf,
    cache: PathBuf,
    version: String,
}

impl Tools {
    /// Several checkouts can share their work by naming one folder in `FERROCL_BUILD_CACHE`.
    pub fn find() -> Self {
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let output = variable("OUT_DIR").expect("Cargo sets OUT_DIR");
        let llvm = variable("LLVM_SYS_221_PREFIX").unwrap_or_else(|| DEBIAN_LLVM.into());
        println!("cargo:rerun-if-env-changed=LLVM_SYS_221_PREFIX");
        requirements::check(&llvm);
        let programs = llvm.join("bin");
        let cache = variable("FERROCL_BUILD_CACHE").unwrap_or_else(|| output.join("cache"));
        fs::create_dir_all(&cache).expect("the build cache is writable");
        let version = run(Command::new(programs.join("llvm-config")).arg("--version"));
        Self { output, programs, cache, version }
    }

    pub fn command(&self, program: &str) -> Command {
        Command::new(self.programs.join(program))
    }

    pub fn clang_headers(&self) -> PathBuf {
        Path::new(run(self.command("clang").arg("-print-resource-dir")).trim()).join("include")
    }

    /// The file that `make` writes. It runs only if no earlier build had the same `inputs`.
    pub fn cached(&self, extension: &str, inputs: impl Hash, make: impl FnOnce(&Path)) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        (&self.version, inputs).hash(&mut hasher);
        let path = self.cache.join(format!("{:016x}.{extension}", hasher.finish()));
        let lock = File::create(path.with_extension("lock")).expect("the build cache is writable");
        lock.lock().expect("the build cache has file locks");
        if !path.exists() {
            let unfinished = path.with_extension("part");
            make(&unfinished);
            fs::rename(unfinished, &path).expect("the step wrote its output");
        }
        path
    }
}

/// Returns the command's standard output, and fails the build if the command fails.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{complaints}");
    // `opt` remarks on each file that `spir64` has no back end, which no pass here needs.
    for line in complaints.lines().filter(|line| !line.contains("failed to create target machine")) {
        println!("cargo:warning={line}");
    }
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// Maps `items` on as many threads as Cargo allows.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(jobs).max(1));
        let workers: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>())).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a build step failed")).collect()
    })
}
