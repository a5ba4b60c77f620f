//! A folder of builds. Each has a folder of its own that never changes, so a program that has loaded one
//! driver keeps finding the compiler that belongs to it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ferrocl_os::paths::{self, failed_to};

use crate::build::{Build, EXECUTABLE, LIBRARY};
use crate::draft::draft;

pub struct Versions {
    pub folder: PathBuf,
}

impl Versions {
    /// Returns the name of the build's folder. Several processes may add the same build at once.
    pub fn add(&self, build: &Build) -> io::Result<String> {
        let name = build.name()?;
        let target = self.folder.join(&name);
        if !build.is_in(&target) {
            let draft = draft(&self.folder, 0o755, |builder, folder| builder.tempdir_in(folder))?;
            build.copy_into(draft.path()).map_err(failed_to("write to", &self.folder))?;
            fs::create_dir_all(&target).map_err(failed_to("create", &target))?;
            // The library comes last, since nothing may load it before its compiler is there.
            for file in [EXECUTABLE, LIBRARY] {
                let moved = fs::rename(draft.path().join(file), target.join(file));
                moved.map_err(failed_to("write to", &target))?;
            }
        }
        Ok(name)
    }

    /// Removes the builds that nothing can be using. The latest before `current` always stays, for programs
    /// that are just starting and those on other machines that share the folder.
    pub fn prune(&self, current: &str) -> io::Result<()> {
        let mut others = self.builds();
        others.retain(|build| !build.ends_with(current));
        others.sort_by_key(|build| build.join(LIBRARY).metadata().and_then(|file| file.modified()).ok());
        others.pop();
        others.iter().filter(|build| !is_loaded(&build.join(LIBRARY))).try_for_each(|build| remove(build))
    }

    /// Returns whether there was any.
    pub fn remove_all(&self) -> io::Result<bool> {
        let builds = self.builds();
        builds.iter().try_for_each(|build| remove(build))?;
        let _ = fs::remove_dir(&self.folder);
        Ok(!builds.is_empty())
    }

    fn builds(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let named = entries.filter(|entry| is_build_name(&entry.file_name().to_string_lossy()));
        named.map(|entry| entry.path()).filter(|folder| folder.join(LIBRARY).exists()).collect()
    }
}

/// Drafts, and copies that a user has put aside, are not.
fn is_build_name(name: &str) -> bool {
    name.rsplit_once('-').is_some_and(|(version, hash)| {
        version.starts_with(|first: char| first.is_ascii_digit())
            && hash.len() == Build::HASH_DIGITS
            && hash.chars().all(|digit| digit.is_ascii_hexdigit())
    })
}

fn remove(build: &Path) -> io::Result<()> {
    paths::remove(&build.join(EXECUTABLE))?;
    paths::remove(&build.join(LIBRARY))?;
    // The folder stays if someone has put other files there.
    let _ = fs::remove_dir(build);
    Ok(())
}

fn is_loaded(library: &Path) -> bool {
    let Ok(library) = library.canonicalize() else { return false };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut mappings = processes.filter_map(|process| fs::read(process.path().join("maps")).ok());
    mappings.any(|lines| {
        lines.split(|&byte| byte == b'\n').any(|line| line.ends_with(library.as_os_str().as_bytes()))
    })
}
