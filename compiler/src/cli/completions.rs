//! `ferrocl completions`

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Command, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(ferrocl completions bash)")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Outcome<()> {
        clap_complete::generate(self.shell, &mut Command::command(), "ferrocl", &mut io::stdout());
        Ok(())
    }
}
