//! Runs a program as a child, and collects the records that the driver writes in it and in its children.

use std::io;
use std::mem;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::ptr;

use ferrocl_protocol::journal;
use libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, sigset_t};
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::{Outcome, run};

/// A terminal sends these to the program too.
const SURVIVED: [c_int; 2] = [SIGINT, SIGQUIT];
const FORWARDED: [c_int; 2] = [SIGTERM, SIGHUP];

pub struct Watched<R> {
    pub records: Vec<R>,
    pub status: ExitStatus,
}

impl<R> Watched<R> {
    /// The program's status as a shell gives it.
    pub fn exit_code(&self) -> i32 {
        self.status.code().unwrap_or_else(|| 128 + self.status.signal().unwrap_or_default())
    }
}

/// Runs `command` to its end, with the setting `variable` naming a private journal. The process must have one
/// thread. Signals that ask it to end stay blocked, so that the report gets written.
pub fn watch<R: DeserializeOwned>(mut command: Command, variable: &str) -> Outcome<Watched<R>> {
    let file = NamedTempFile::with_prefix("ferrocl-")
        .map_err(|error| format!("cannot make a temporary file: {error}"))?;
    let signals = block_signals(command.env(variable, file.path()));
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            drop(file);
            run::exit_unstarted(&command, &error)
        }
    };
    let status = wait(&mut child, &signals)?;
    let contents = journal::read(file.path())
        .map_err(|error| format!("cannot read the driver's records in {:?}: {error}", file.path()))?;
    if contents.damaged > 0 {
        eprintln!("ferrocl: {} of the driver's records are damaged, and left out", contents.damaged);
    }
    Ok(Watched { records: contents.records, status })
}

/// Unlike a handler, a mask lets the program inherit a signal that is ignored, as under `nohup`.
fn block_signals(command: &mut Command) -> sigset_t {
    // SAFETY: the sets are plain data, no handler is involved, and `sigprocmask` may be called after a fork.
    unsafe {
        let (mut blocked, mut before) = (mem::zeroed(), mem::zeroed());
        for signal in SURVIVED.into_iter().chain(FORWARDED).chain([SIGCHLD]) {
            libc::sigaddset(&mut blocked, signal);
        }
        libc::sigprocmask(libc::SIG_BLOCK, &blocked, &mut before);
        // While this one is ignored, Linux discards the status of a child.
        libc::signal(SIGCHLD, libc::SIG_DFL);
        command.pre_exec(move || {
            libc::sigprocmask(libc::SIG_SETMASK, &before, ptr::null_mut());
            Ok(())
        });
        blocked
    }
}

fn wait(child: &mut Child, blocked: &sigset_t) -> io::Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        // SAFETY: the set is valid, and the details of the signal are optional.
        let signal = unsafe { libc::sigwaitinfo(blocked, ptr::null_mut()) };
        if FORWARDED.contains(&signal) {
            // SAFETY: the child has not been reaped, so the id is still its own.
            unsafe { libc::kill(child.id() as libc::pid_t, signal) };
        }
    }
}
