//! Runs a program as a child, and collects the records that the driver writes in it and in its children.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use ferrocl_os::signal::Relay;
use ferrocl_protocol::journal;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use super::{Outcome, run};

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
    let relay = Relay::new(command.env(variable, file.path()));
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            drop(file);
            run::exit_unstarted(&command, &error)
        }
    };
    let status = relay.wait(&mut child)?;
    let contents = journal::read(file.path())
        .map_err(|error| format!("cannot read the driver's records in {:?}: {error}", file.path()))?;
    if contents.damaged > 0 {
        eprintln!("ferrocl: {} of the driver's records are damaged, and left out", contents.damaged);
    }
    Ok(Watched { records: contents.records, status })
}
