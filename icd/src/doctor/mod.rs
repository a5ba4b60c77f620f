//! Finds out whether programs see the driver and whether it works, and prints each step.

mod client;
mod kernel;

use std::error::Error;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::build::LIBRARY;
use crate::loader::{self, Candidate};
use crate::shell::quoted;
use client::{Library, Platform};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// If the loader does not find the driver, the kernel runs on `own_library` instead, and the result is an error.
pub fn examine(loader: &OsStr, own_library: impl FnOnce() -> io::Result<PathBuf>) -> Outcome<()> {
    let found = find_through(loader);
    let platform = match &found {
        Ok(platform) => *platform,
        Err(_) => {
            let library = own_library()?;
            println!("\nThis build's driver, without a loader:\n  {}", library.display());
            Library::open(library.as_os_str())?.driver_platforms()?[0]
        }
    };
    kernel::check(platform)?;
    found.map(drop).map_err(|reason| format!("\nPrograms do not find ferrocl: {reason}").into())
}

/// Prints each step before the next, because another vendor's driver may crash the process.
fn find_through(loader: &OsStr) -> Outcome<Platform> {
    println!("Loader:");
    let loader = Library::open(loader).map_err(|error| {
        println!("  {error}");
        "there is no OpenCL loader, unless they bring their own, as PyOpenCL's wheel does. On Debian:\n  \
                sudo apt-get install ocl-icd-libopencl1"
    })?;
    println!("  {}", loader.file_of("clGetPlatformIDs")?.display());

    println!("\nVariables:");
    let mut variables: Vec<_> = env::vars_os().collect();
    variables.retain(|(name, _)| {
        ["OCL_ICD_", "OPENCL_", "FERROCL_"].iter().any(|start| name.to_string_lossy().starts_with(start))
    });
    print_all(variables.iter().map(|(name, value)| format!("{}={value:?}", name.display())));

    let search = loader::search();
    println!("\nDrivers in {}:", search.place.display());
    let candidates = search.candidates();
    let mut own_failure = None;
    for Candidate { registration, library } in &candidates {
        let source = registration.as_ref().map(|file| format!("{}: ", file.display())).unwrap_or_default();
        let library = match library {
            Ok(library) => library,
            Err(error) => {
                println!("  {source}cannot be read: {error}");
                continue;
            }
        };
        println!("  {source}{}", library.display());
        if let Err(error) = Library::open(library.as_os_str()).and_then(|it| it.driver_platforms()) {
            println!("    unusable: {error}");
            own_failure = own_failure.or(is_ours(library).then_some(error));
        }
    }
    if candidates.is_empty() {
        println!("  none");
    }

    println!("\nPlatforms that the loader lists:");
    let platforms = loader.loader_platforms()?;
    print_all(platforms.iter().map(|(platform, name)| format!("{name}: {}", loader.version_of(*platform))));
    if let Some((platform, _)) = platforms.iter().find(|(_, name)| name == "ferrocl") {
        return Ok(*platform);
    }

    let install = format!("{} install", quoted(env::current_exe()?));
    let is_candidate = candidates.iter().any(|it| it.library.as_deref().is_ok_and(is_ours));
    Err(match (own_failure, search.variable) {
        (Some(error), _) => {
            format!("its library is unusable ({error}). Install it again:\n  sudo {install}")
        }
        _ if is_candidate => "this loader passes over it. OCL_ICD_DEBUG=7 makes ocl-icd say why.".into(),
        (None, Some(variable)) => {
            format!("{variable} sends the loader elsewhere. Unset it, or use `ferrocl run`.")
        }
        (None, None) => format!("it is not registered. Use `ferrocl run`, or:\n  sudo {install}"),
    }
    .into())
}

fn is_ours(library: &Path) -> bool {
    library.as_os_str().to_string_lossy().contains(LIBRARY)
}

fn print_all(lines: impl ExactSizeIterator<Item = String>) {
    if lines.len() == 0 {
        println!("  none");
    }
    lines.for_each(|line| println!("  {line}"));
}
