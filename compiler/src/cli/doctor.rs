//! `ferrocl doctor`

use std::ffi::OsString;

use super::{Outcome, driver};

const EXAMPLES: &str = "\
The status is 0 if the loader finds the driver and the kernel gives the right result.

Examples:
  ferrocl doctor
  ferrocl run -- ferrocl doctor";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// The OpenCL loader, for a program that brings its own
    #[arg(long, value_name = "FILE", default_value = "libOpenCL.so.1")]
    loader: OsString,
}

impl Doctor {
    pub fn run(&self) -> Outcome<()> {
        ferrocl_icd::doctor::examine(&self.loader, driver::loadable_library)
    }
}
