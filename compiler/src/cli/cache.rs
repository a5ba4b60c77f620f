//! `ferrocl cache`

use std::io::ErrorKind;

use ferrocl_os::paths;
use ferrocl_protocol::cache::{self, Entry};
use ferrocl_protocol::settings;

use super::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ferrocl cache\n  ferrocl cache clear")]
pub struct Cache {
    #[arg(value_enum, default_value_t = Action::Show)]
    action: Action,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Print its folder and size
    Show,
    /// Remove its entries, which is safe while programs run
    Clear,
}

impl Cache {
    pub fn run(&self) -> Outcome<()> {
        let settings = settings::get();
        let folder = settings.cache_folder().ok_or("there is no cache: set HOME or FERROCL_CACHE_DIR")?;
        let entries = match cache::entries(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            listed => listed.map_err(paths::failed_to("read", &folder))?,
        };
        let mib = entries.iter().map(Entry::disk_bytes).sum::<u64>() as f64 / f64::from(1 << 20);
        match self.action {
            Action::Show => {
                println!("folder   {}\nentries  {}", folder.display(), entries.len());
                match settings.cache_mib {
                    0 => println!("size     {mib:.1} MiB; the cache is turned off"),
                    limit => println!("size     {mib:.1} MiB of {limit} MiB"),
                }
            }
            Action::Clear => {
                entries.iter().try_for_each(|entry| paths::remove(&entry.path))?;
                println!("removed {} entries, {mib:.1} MiB, from {}", entries.len(), folder.display());
            }
        }
        Ok(())
    }
}
