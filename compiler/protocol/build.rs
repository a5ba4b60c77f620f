//! Hashes the sources that the driver and the compiler share, for the handshake, so that no shared layout can be left out.

use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    for folder in ["src", "../abi/src", "../../os/src"] {
        add(&mut hasher, Path::new(folder))?;
        println!("cargo::rerun-if-changed={folder}");
    }
    println!("cargo::rustc-env=SOURCES_HASH={}", hasher.finalize());
    Ok(())
}

fn add(hasher: &mut blake3::Hasher, path: &Path) -> io::Result<()> {
    if path.is_dir() {
        let mut paths: Vec<PathBuf> =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        paths.sort();
        return paths.iter().try_for_each(|path| add(hasher, path));
    }
    // An editor's backups and locks are no part of a build.
    if path.is_file() && path.extension().is_some_and(|extension| extension == "rs") {
        hasher.update(blake3::hash(&fs::read(path)?).as_bytes());
    }
    Ok(())
}
