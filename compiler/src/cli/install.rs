//! `ferrocl install`

use std::env;
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use ferrocl_icd::Site;
use ferrocl_icd::loader::SYSTEM_VENDORS;
use ferrocl_icd::shell::quoted;

use super::{Outcome, driver};

const EXAMPLES: &str = "\
Examples:
  sudo ferrocl install
  ferrocl install --prefix ~/.local --vendors ~/.local/etc/OpenCL/vendors";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Install {
    #[command(flatten)]
    places: Places,
}

#[derive(clap::Args)]
pub struct Places {
    /// The files are in DIR/lib/ferrocl, and the command in DIR/bin
    #[arg(long, value_name = "DIR", default_value = "/usr/local", value_parser = absolute)]
    prefix: PathBuf,
    /// Where the OpenCL loader looks for drivers
    #[arg(long, value_name = "DIR", default_value = SYSTEM_VENDORS, value_parser = absolute)]
    vendors: PathBuf,
    /// Work under DIR as if it were /, to stage a package
    #[arg(long, value_name = "DIR", default_value = "/", hide_default_value = true)]
    destdir: PathBuf,
}

impl Install {
    pub fn run(&self) -> Outcome<()> {
        let site = self.places.site();
        let alone = "\nor, to install for yourself alone:\n  \
            ferrocl install --prefix ~/.local --vendors ~/.local/etc/OpenCL/vendors";
        let library = site.install(&driver::build()?).map_err(|error| explain(&error, alone))?;
        println!("installed {}", library.display());
        println!("registered it in {}", site.registration().display());
        if site.has_own_command() {
            println!("linked {}", site.command().display());
        } else {
            println!("left {} as it was, since it is not a link of ours", site.command().display());
        }
        if self.places.vendors != Path::new(SYSTEM_VENDORS) {
            println!("programs find it after:\n  export OCL_ICD_VENDORS={}", quoted(&self.places.vendors));
        }
        Ok(())
    }
}

impl Places {
    pub fn site(&self) -> Site<'_> {
        Site { root: &self.destdir, prefix: &self.prefix, vendors: &self.vendors }
    }
}

/// Says how to repeat this command with the rights that it lacked. `sudo` has a `PATH` of its own.
pub fn explain(error: &io::Error, alternative: &str) -> String {
    let (ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem, Ok(executable)) =
        (error.kind(), env::current_exe())
    else {
        return error.to_string();
    };
    let words: Vec<_> = [executable.into()].into_iter().chain(env::args_os().skip(1)).map(quoted).collect();
    format!("{error}\nrun it as root:\n  sudo {}{alternative}", words.join(" "))
}

fn absolute(text: &str) -> io::Result<PathBuf> {
    if text.contains('\n') {
        return Err(io::Error::other("the loader cannot read a path with a line break"));
    }
    path::absolute(text)
}
