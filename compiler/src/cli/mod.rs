//! The command line, with a file for each subcommand.

mod cache;
mod check;
mod compile;
mod completions;
mod doctor;
mod driver;
mod excerpt;
mod explain;
mod input;
mod install;
mod profile;
mod run;
mod settings;
mod uninstall;
mod watch;

use std::error::Error;

use crate::server;

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

const EXAMPLES: &str = "\
Examples:
  ferrocl run -- clinfo --list    Run a program on this driver alone
  sudo ferrocl install            Make it a device of every OpenCL program
  ferrocl doctor                  Find out why a program does not see it";

/// An OpenCL driver whose device is the CPU
#[derive(clap::Parser)]
#[command(name = "ferrocl", version, after_help = EXAMPLES)]
pub enum Command {
    /// Run a program on this driver alone, installed or not
    Run(run::Run),
    /// Run a program with its kernels checked for bad accesses, races and divergent barriers
    Check(check::Check),
    /// Tell, line by line, how a file's kernels are vectorized
    Explain(Box<explain::Explain>),
    /// Run a program, and show the time of its kernels, transfers and builds
    Profile(profile::Profile),
    /// Copy the driver into place, and register it with the OpenCL loader
    Install(install::Install),
    /// Remove what `install` has made
    Uninstall(uninstall::Uninstall),
    /// Show which loader and drivers a program would find, then run a kernel
    Doctor(doctor::Doctor),
    /// Show or clear the cache of compiled kernels
    Cache(cache::Cache),
    /// List the environment variables that the driver reads
    Settings(settings::Settings),
    /// Compile a file of OpenCL C, and print one stage's result
    Compile(Box<compile::Compile>),
    /// Print a script that completes this command in a shell
    Completions(completions::Completions),
    /// Answer the driver's requests on the socket that is standard input
    #[command(hide = true)]
    Serve,
}

impl Command {
    /// # Safety
    /// The process has one thread, and nothing in it owns a descriptor.
    pub unsafe fn run(self) -> Outcome<()> {
        if !matches!(self, Self::Serve) {
            ferrocl_os::signal::end_on_broken_pipe();
        }
        match self {
            Self::Run(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Explain(command) => server::on_large_stack(|| command.run())?,
            Self::Profile(command) => command.run(),
            Self::Install(command) => command.run(),
            Self::Uninstall(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::Cache(command) => command.run(),
            Self::Settings(command) => command.run(),
            Self::Compile(command) => server::on_large_stack(|| command.run())?,
            Self::Completions(command) => command.run(),
            // SAFETY: the caller's promise.
            Self::Serve => Ok(unsafe { server::serve() }?),
        }
    }
}
