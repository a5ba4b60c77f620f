//! `ferrocl run`

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::process::{self, Command};

use ferrocl_icd::loader;

use super::{Outcome, driver};

const EXAMPLES: &str = "\
Examples:
  ferrocl run -- clinfo --list
  FERROCL_LOG=1 ferrocl run -- python3 script.py";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    words: Vec<OsString>,
}

impl Run {
    /// The program takes over this process, so its signals and exit status need no forwarding.
    pub fn run(&self) -> Outcome<()> {
        let mut command = self.command()?;
        let error = command.exec();
        exit_unstarted(&command, &error)
    }

    /// The program, set up so that the loader finds this driver and no other.
    pub fn command(&self) -> Outcome<Command> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        loader::offer_only(&driver::loadable_library()?, &mut command);
        Ok(command)
    }
}

/// Ends with a shell's statuses, which a script can tell from the program's own.
pub fn exit_unstarted(command: &Command, error: &io::Error) -> ! {
    eprintln!("cannot run {:?}: {error}", command.get_program());
    process::exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}
