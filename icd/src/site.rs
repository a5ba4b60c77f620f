//! Putting the driver where OpenCL programs find it, and taking it away again.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use ferrocl_os::paths::{self, failed_to};

use crate::build::{Build, EXECUTABLE, LIBRARY};
use crate::draft::draft;
use crate::loader::read_registration;
use crate::versions::Versions;

/// Where the builds are, in a prefix.
const BUILDS: &str = "lib/ferrocl";

/// The places of one installation.
pub struct Site<'a> {
    /// The folder that stands for `/` while the files are written.
    pub root: &'a Path,
    pub prefix: &'a Path,
    pub vendors: &'a Path,
}

impl Site<'_> {
    /// Returns the library that is now registered. Programs switch to it in one step.
    pub fn install(&self, build: &Build) -> io::Result<PathBuf> {
        // Every user's programs must be able to load the driver.
        paths::make_new_files_public();
        let registration = self.registration();
        if let Some(other) = self.registered_library()
            && !self.holds(&other)
            && self.staged(&other).exists()
        {
            let (registration, other) = (registration.display(), other.display());
            return Err(io::Error::other(format!(
                "{registration} registers another installation, {other}\nuninstall that one, or remove the file"
            )));
        }
        // First, so that a lack of rights shows before anything is copied.
        let mut entry =
            draft(&self.staged(self.vendors), 0o644, |builder, folder| builder.tempfile_in(folder))?;
        let name = self.versions().add(build)?;
        self.link_command(&name)?;
        let library = self.prefix.join(BUILDS).join(&name).join(LIBRARY);
        entry
            .write_all(&[library.as_os_str().as_bytes(), b"\n"].concat())
            .and_then(|()| Ok(entry.persist(&registration)?))
            .map_err(failed_to("write", &registration))?;
        self.versions().prune(&name)?;
        Ok(library)
    }

    /// Returns what was removed. Files that another installation or the user has made stay.
    pub fn uninstall(&self) -> io::Result<Vec<PathBuf>> {
        let is_registered = self.registered_library().is_some_and(|library| self.holds(&library));
        let own =
            [is_registered.then(|| self.registration()), self.has_own_command().then(|| self.command())];
        let mut removed: Vec<_> = own.into_iter().flatten().collect();
        removed.iter().try_for_each(|file| paths::remove(file))?;
        let versions = self.versions();
        removed.extend(versions.remove_all()?.then_some(versions.folder));
        Ok(removed)
    }

    pub fn registration(&self) -> PathBuf {
        self.staged(&self.vendors.join("ferrocl.icd"))
    }

    pub fn registered_library(&self) -> Option<PathBuf> {
        read_registration(&self.registration()).ok()
    }

    pub fn command(&self) -> PathBuf {
        self.staged(&self.prefix.join("bin").join(EXECUTABLE))
    }

    pub fn has_own_command(&self) -> bool {
        self.command().read_link().is_ok_and(|target| target.starts_with(Path::new("..").join(BUILDS)))
    }

    fn link_command(&self, name: &str) -> io::Result<()> {
        let command = self.command();
        if command.symlink_metadata().is_ok() && !self.has_own_command() {
            return Ok(());
        }
        let target = Path::new("..").join(BUILDS).join(name).join(EXECUTABLE);
        let link = draft(&self.staged(&self.prefix.join("bin")), 0o777, |builder, folder| {
            builder.make_in(folder, |path| symlink(&target, path))
        })?;
        link.persist(&command).map_err(|failure| failed_to("write", &command)(failure.error))
    }

    fn holds(&self, library: &Path) -> bool {
        library.starts_with(self.prefix.join(BUILDS))
    }

    fn versions(&self) -> Versions {
        Versions { folder: self.staged(&self.prefix.join(BUILDS)) }
    }

    fn staged(&self, path: &Path) -> PathBuf {
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }
}
