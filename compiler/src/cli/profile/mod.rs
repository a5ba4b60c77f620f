//! `ferrocl profile`

mod spans;
mod table;
mod timeline;

use std::fs::File;
use std::path::PathBuf;
use std::process;

use ferrocl_os::paths::failed_to;

use super::Outcome;
use super::run::Run;
use super::watch::watch;

const EXAMPLES: &str = "\
Examples:
  ferrocl profile -- python3 script.py
  ferrocl profile --timeline trace.json -- ./simulation";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Profile {
    /// Also write a timeline, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    #[command(flatten)]
    program: Run,
}

impl Profile {
    pub fn run(&self) -> Outcome<()> {
        let command = self.program.command()?;
        // A wrong path should show before a long run, not after it.
        let create = |path| File::create(path).map(|file| (file, path)).map_err(failed_to("create", path));
        let timeline = self.timeline.as_deref().map(create).transpose()?;

        let watched = watch(command, "FERROCL_PROFILE_JOURNAL")?;
        let exit_code = watched.exit_code();
        let spans = spans::from_records(watched.records);
        // This comes first, because a reader of the table that has left ends the process.
        let written = timeline
            .map_or(Ok(()), |(file, path)| timeline::write(file, &spans).map_err(failed_to("write", path)));
        eprint!("{}", table::render(&spans));
        if let Err(error) = written {
            eprintln!("{error}");
            process::exit(exit_code.max(1));
        }
        process::exit(exit_code)
    }
}
