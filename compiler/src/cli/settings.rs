//! `ferrocl settings`

use std::env;

use ferrocl_protocol::settings::{self, DECLARATIONS, Declaration};

use super::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  FERROCL_THREADS=4 ferrocl settings")]
pub struct Settings {
    /// Print the manual's table
    #[arg(long)]
    markdown: bool,
}

impl Settings {
    pub fn run(&self) -> Outcome<()> {
        if self.markdown {
            println!("| variable | values | default | meaning |\n|---|---|---|---|");
        }
        for Declaration { variable, values, default, meaning } in DECLARATIONS {
            let values = values();
            if self.markdown {
                println!("| `{variable}` | {values} | {default} | {meaning} |");
            } else {
                let given = env::var_os(variable).map(|value| format!("={value:?}")).unwrap_or_default();
                println!("{variable}{given}\n  {meaning}\n  Values: {values}. Default: {default}.\n");
            }
        }
        // This reports what the driver would ignore.
        settings::get();
        Ok(())
    }
}
