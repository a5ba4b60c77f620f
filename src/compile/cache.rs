//! The disk cache: one checksummed file per result, named by a hash of the inputs. Any failure is a miss.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use ferrocl_protocol::cache::{Entry, entries};
use ferrocl_protocol::process_limit;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{os, settings};

/// On average, the cache is trimmed this often while its whole size is written.
const TRIMS_PER_TURNOVER: u64 = 16;

/// A file takes at least this much of the disk.
const BLOCK_BYTES: u64 = 4096;

pub struct Key(blake3::Hash);

impl Key {
    pub fn of(inputs: &impl Serialize) -> Self {
        Self(blake3::hash(&postcard::to_stdvec(inputs).expect("inputs are plain data")))
    }

    /// Depends on the key, so that one entry cannot pass for another.
    fn checksum(&self, payload: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.0.as_bytes(), payload)
    }
}

pub fn exists() -> bool {
    Cache::configured().is_some_and(|cache| cache.folder.is_dir())
}

pub fn load<T: DeserializeOwned>(key: &Key) -> Option<T> {
    Cache::configured()?.load(key)
}

pub fn store(key: &Key, value: &impl Serialize) {
    if let Some(cache) = Cache::configured() {
        // A result that cannot be stored is compiled again next time.
        let _ = cache.store(key, value);
    }
}

struct Cache {
    folder: PathBuf,
    limit: u64,
}

impl Cache {
    fn configured() -> Option<Self> {
        let settings = settings::get();
        let (folder, limit) = (settings.cache_folder()?, settings.cache_bytes());
        (limit > 0).then_some(Self { folder, limit })
    }

    fn load<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let mut file = os::file::open_private(&self.folder, &key.0.to_hex())?;
        file.metadata().ok().filter(|metadata| metadata.len() <= self.limit)?;
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let (payload, checksum) = entry.split_last_chunk::<{ blake3::OUT_LEN }>()?;
        (key.checksum(payload) == *checksum).then(|| postcard::from_bytes(payload).ok())?
    }

    fn store(&self, key: &Key, value: &impl Serialize) -> io::Result<()> {
        let mut entry = postcard::to_stdvec(value).map_err(io::Error::other)?;
        entry.extend(key.checksum(&entry).as_bytes());
        process_limit::check_file_size(entry.len() as u64)?;

        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let path = self.folder.join(key.0.to_hex().as_str());
        // Nodes and containers that share the folder have the same process ids, and forks the same dice.
        let draft = path.with_extension(format!("{}-{:x}", std::process::id(), fastrand::u64(..)));
        let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&draft)?;
        let written = file.write_all(&entry).and_then(|()| fs::rename(&draft, path));
        written.inspect_err(|_| _ = fs::remove_file(&draft))?;

        // The key serves as a die, so processes share the work of trimming without sharing a counter.
        let throw = u64::from_le_bytes(*key.0.as_bytes().first_chunk().expect("a hash has eight bytes"));
        if throw % self.limit.div_ceil(TRIMS_PER_TURNOVER) < (entry.len() as u64).max(BLOCK_BYTES) {
            self.trim()?;
        }
        Ok(())
    }

    /// Removes the entries that were used longest ago.
    fn trim(&self) -> io::Result<()> {
        let mut entries = entries(&self.folder)?;
        entries.sort_by_key(Entry::last_use);
        let mut kept = 0;
        for entry in entries.iter().rev() {
            kept += entry.disk_bytes();
            if kept > self.limit {
                // Another process may be trimming too.
                let _ = fs::remove_file(&entry.path);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn only_intact_private_entries_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), limit: 1 << 20 };
        let (key, other) = (Key::of(&1), Key::of(&2));
        let path = folder.path().join(key.0.to_hex().as_str());
        cache.store(&key, &"value").unwrap();
        assert_eq!(cache.load::<String>(&key).unwrap(), "value");

        fs::copy(&path, folder.path().join(other.0.to_hex().as_str())).unwrap();
        assert_eq!(cache.load::<String>(&other), None);

        fs::set_permissions(&path, fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(cache.load::<String>(&key), None);

        cache.store(&key, &"value").unwrap();
        let mut damaged = fs::read(&path).unwrap();
        damaged[1] ^= 1;
        fs::write(&path, damaged).unwrap();
        assert_eq!(cache.load::<String>(&key), None);
    }

    #[test]
    fn trimming_bounds_the_size_and_spares_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), limit: 64 << 10 };
        fs::write(folder.path().join("notes"), "mine").unwrap();
        for number in 0..100 {
            cache.store(&Key::of(&number), &vec![0u8; 8000]).unwrap();
        }
        assert!((2..=9).contains(&fs::read_dir(folder.path()).unwrap().count()));
        assert!(folder.path().join("notes").exists());
    }
}
