//! Names machine code for `perf`, in the file where it looks for the symbols of a process's anonymous memory.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::process;

use ferrocl_abi::facts::Effort;
use ferrocl_os::LoadedCode;
use ferrocl_os::process_limit::check_file_size;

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
    if let Err(error) = append(&path, &line) {
        UNNAMED.give(format_args!("cannot name kernels in {path}: {error}"));
    }
}

/// Anyone may have put something at this path. It is never truncated: the host may have another compiler.
fn append(path: &str, line: &str) -> io::Result<()> {
    // Opening a pipe would block.
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let mut file = File::options().append(true).create(true).mode(0o600).custom_flags(flags).open(path)?;
    let metadata = file.metadata()?;
    // SAFETY: the call takes nothing.
    let is_own = metadata.uid() == unsafe { libc::geteuid() };
    if !(metadata.is_file() && is_own && metadata.nlink() == 1) {
        return Err(io::Error::other("it is not a plain file of this user's with one name"));
    }
    check_file_size(metadata.len() + line.len() as u64)?;
    file.write_all(line.as_bytes())
}
