//! Names machine code for `perf`, in the file where it looks for the symbols of a process's anonymous memory.

use std::ops::Range;
use std::process;

use ferrocl_abi::facts::Effort;
use ferrocl_os::{LoadedCode, file};

use crate::log::Warning;
use crate::settings;

/// Does nothing unless `FERROCL_PERF_MAP` asks for it.
pub fn add(code: &mut LoadedCode, kernel: &str, effort: Effort) {
    static UNNAMED: Warning = Warning::new();
    if !settings::get().perf_map {
        return;
    }
    // The file cannot say when a name ceases to hold, so no later code may have these addresses.
    let Range { start, end } = code.keep_for_ever();
    let line = format!("{start:x} {:x} {} [{effort}]\n", end - start, kernel.escape_debug());
    let path = format!("/tmp/perf-{}.map", process::id());
    // The file is never truncated: the host may have another compiler.
    if let Err(error) = file::append_to_own(path.as_ref(), line.as_bytes()) {
        UNNAMED.give(format_args!("cannot name kernels in {path}: {error}"));
    }
}
