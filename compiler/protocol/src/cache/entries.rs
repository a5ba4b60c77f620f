//! Which files belong to the cache.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The unit of `st_blocks`.
const SECTOR_BYTES: u64 = 512;

pub struct Entry {
    pub path: PathBuf,
    metadata: Metadata,
}

impl Entry {
    pub fn disk_bytes(&self) -> u64 {
        self.metadata.len().max(self.metadata.blocks() * SECTOR_BYTES)
    }

    pub fn last_use(&self) -> Option<SystemTime> {
        self.metadata.accessed().ok().max(self.metadata.modified().ok())
    }
}

/// The files that are named by a hash, finished or not.
pub fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let is_hash = |stem: &std::ffi::OsStr| blake3::Hash::from_hex(stem.as_encoded_bytes()).is_ok();
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    Ok(paths
        .filter(|path| path.file_stem().is_some_and(is_hash))
        .filter_map(|path| Some(Entry { metadata: path.symlink_metadata().ok()?, path }))
        .collect())
}
