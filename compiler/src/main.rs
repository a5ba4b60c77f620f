//! The `ferrocl` executable.

use std::process::ExitCode;

use clap::Parser;
use ferrocl_compiler::cli::Command;

fn main() -> ExitCode {
    // SAFETY: no thread has been started, and no file opened.
    match unsafe { Command::parse().run() } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}", error.to_string().trim_end());
            ExitCode::FAILURE
        }
    }
}
