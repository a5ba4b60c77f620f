//! This executable and the driver that belongs to it.

use std::borrow::Cow;
use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use ferrocl_protocol::handshake::BuildId;

pub const LIBRARY: &str = "libferrocl.so";
pub const EXECUTABLE: &str = "ferrocl";

pub struct Build {
    executable: PathBuf,
    library: Cow<'static, [u8]>,
}

impl Build {
    pub(crate) const HASH_DIGITS: usize = 12;

    /// The running executable, with the driver that it carries. If that is empty, the driver lies beside it.
    pub fn own(embedded: &'static [u8]) -> io::Result<Self> {
        let executable = env::current_exe()?;
        let beside = executable.with_file_name(LIBRARY);
        let library = match embedded {
            [] => fs::read(&beside).map_err(|error| missing(&beside, &error))?.into(),
            embedded => embedded.into(),
        };
        Ok(Self { executable, library })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.executable.parent().expect("an executable is in a folder")
    }

    /// Differs between any two builds, even of one version.
    pub(crate) fn name(&self) -> io::Result<String> {
        let compiler = BuildId::of_compiler(&self.executable)?;
        let hash = blake3::keyed_hash(&compiler.0, &self.library).to_hex();
        Ok(format!("{}-{}", env!("CARGO_PKG_VERSION"), &hash[..Self::HASH_DIGITS]))
    }

    /// Notices a file that a crash or a full disk has cut short, without reading the large one.
    pub(crate) fn is_in(&self, folder: &Path) -> bool {
        let size = |file: &Path| file.metadata().ok().map(|metadata| metadata.len());
        size(&folder.join(EXECUTABLE)) == size(&self.executable)
            && fs::read(folder.join(LIBRARY)).is_ok_and(|library| library == *self.library)
    }

    pub(crate) fn copy_into(&self, folder: &Path) -> io::Result<()> {
        fs::write(folder.join(LIBRARY), &self.library)?;
        let mut copy =
            File::options().write(true).create_new(true).mode(0o755).open(folder.join(EXECUTABLE))?;
        io::copy(&mut File::open(&self.executable)?, &mut copy).map(drop)
    }
}

fn missing(library: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!(
        "cannot read the driver {}: {error}\nthis executable needs it beside itself; \
        one that is built with FERROCL_EMBED_DRIVER=1 carries its own",
        library.display()
    ))
}
