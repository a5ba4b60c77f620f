//! The `ferrocl` executable.

use std::process::ExitCode;

use clap::Parser;
use ferrocl_compiler::{cli, server};

/// The compiler of the ferrocl OpenCL driver.
#[derive(Parser)]
#[command(name = "ferrocl", version)]
enum Command {
    /// Compile a file of OpenCL C, and print one stage's result
    Compile(Box<cli::Compile>),
    /// Answer the driver's requests on the socket that is standard input
    Serve,
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Compile(command) => server::on_large_stack(|| command.run()).map_err(Into::into).flatten(),
        // SAFETY: no thread has been started, and no file opened.
        Command::Serve => unsafe { server::serve() }.map_err(Into::into),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}", error.to_string().trim_end());
            ExitCode::FAILURE
        }
    }
}
