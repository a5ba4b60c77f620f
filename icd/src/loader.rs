//! Where ocl-icd, the loader of Linux distributions, looks for drivers.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub const SYSTEM_VENDORS: &str = "/etc/OpenCL/vendors";

pub(crate) struct Search {
    /// A folder of `.icd` files, one such file, or a library.
    pub place: PathBuf,
    /// The variable that has chosen the place.
    pub variable: Option<&'static str>,
}

pub(crate) struct Candidate {
    pub registration: Option<PathBuf>,
    pub library: io::Result<PathBuf>,
}

/// Makes the command's loader find this library and no other driver.
pub fn offer_only(library: &Path, command: &mut Command) {
    command.env("OCL_ICD_VENDORS", library);
    command.env_remove("OCL_ICD_FILENAMES").env_remove("OCL_ICD_DEFAULT_PLATFORM");
}

/// The search that this process's environment asks for.
pub(crate) fn search() -> Search {
    let named = |variable| {
        let place = env::var_os(variable).filter(|place| !place.is_empty())?;
        Some(Search { place: place.into(), variable: Some(variable) })
    };
    let vendors =
        named("OPENCL_VENDOR_PATH").unwrap_or(Search { place: SYSTEM_VENDORS.into(), variable: None });
    match named("OCL_ICD_VENDORS") {
        // The name of an `.icd` file alone is looked up among the vendors first.
        Some(chosen) if is_registration(&chosen.place) && vendors.place.join(&chosen.place).exists() => {
            Search { place: vendors.place.join(chosen.place), ..chosen }
        }
        chosen => chosen.unwrap_or(vendors),
    }
}

impl Search {
    pub fn candidates(&self) -> Vec<Candidate> {
        let registered =
            |file: PathBuf| Candidate { library: read_registration(&file), registration: Some(file) };
        if let Ok(entries) = fs::read_dir(&self.place) {
            let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
            files.sort();
            files.into_iter().filter(|file| is_registration(file)).map(registered).collect()
        } else if is_registration(&self.place) {
            vec![registered(self.place.clone())]
        } else if self.variable == Some("OCL_ICD_VENDORS") {
            vec![Candidate { registration: None, library: Ok(self.place.clone()) }]
        } else {
            Vec::new()
        }
    }
}

/// The library that an `.icd` file names. Loaders drop the line's end and nothing else.
pub(crate) fn read_registration(file: &Path) -> io::Result<PathBuf> {
    let text = fs::read(file)?;
    Ok(OsStr::from_bytes(text.split(|&byte| byte == b'\n').next().unwrap_or_default()).into())
}

fn is_registration(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "icd")
}
