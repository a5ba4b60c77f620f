//! `ferrocl uninstall`

use super::Outcome;
use super::install::{Places, explain};

const EXAMPLES: &str = "\
Examples:
  sudo ferrocl uninstall
  ferrocl uninstall --prefix ~/.local --vendors ~/.local/etc/OpenCL/vendors";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Uninstall {
    #[command(flatten)]
    places: Places,
}

impl Uninstall {
    pub fn run(&self) -> Outcome<()> {
        let site = self.places.site();
        let removed = site.uninstall().map_err(|error| explain(&error, ""))?;
        for path in &removed {
            println!("removed {}", path.display());
        }
        if removed.is_empty() {
            println!("nothing is installed in {}", site.prefix.display());
        }
        if let Some(library) = site.registered_library() {
            println!("left {}, which registers {}", site.registration().display(), library.display());
        }
        Ok(())
    }
}
