//! The disk cache: one checksummed file per result, named by a hash of the inputs. Any failure is a miss.

mod entries;
mod kernel;

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Read, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::path::{self, PathBuf};

use ferrocl_os::{file, process_limit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use entries::{Entry, entries};
pub use kernel::{DeferredCompile, KernelCache, Record};

use crate::settings;

/// On average, the cache is trimmed this often while its whole size is written.
const TRIMS_PER_TURNOVER: u64 = 16;

/// A file takes at least this much of the disk.
const BLOCK_BYTES: u64 = 4096;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Key([u8; blake3::OUT_LEN]);

impl Key {
    pub fn of(inputs: &impl Serialize) -> Self {
        Self(blake3::hash(&postcard::to_stdvec(inputs).expect("inputs are plain data")).into())
    }

    fn name(&self) -> String {
        blake3::Hash::from(self.0).to_string()
    }

    /// Depends on the key, so that one entry cannot pass for another.
    fn checksum(&self, payload: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(&self.0, payload)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
}

impl Cache {
    /// The one that the settings name, unless they turn it off.
    pub fn configured() -> Option<Self> {
        let settings = settings::get();
        let (folder, limit) = (path::absolute(settings.cache_folder()?).ok()?, settings.cache_bytes());
        (limit > 0).then_some(Self { folder, limit })
    }

    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    /// Storing does not do this, so that a compiler that outlives its host never brings a deleted folder back.
    pub fn create(&self) {
        // Without the folder, nothing is stored.
        let _ = DirBuilder::new().recursive(true).mode(0o700).create(&self.folder);
    }

    pub fn load<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let mut file = file::open_private(&self.folder, &key.name())?;
        file.metadata().ok().filter(|metadata| metadata.len() <= self.limit)?;
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let (payload, checksum) = entry.split_last_chunk::<{ blake3::OUT_LEN }>()?;
        (key.checksum(payload) == *checksum).then(|| postcard::from_bytes(payload).ok())?
    }

    pub fn store(&self, key: &Key, value: &impl Serialize) {
        // What cannot be stored is worked out again next time.
        let _ = self.write(key, value);
    }

    /// Fails if another process has claimed to be working out this entry.
    pub fn claim(&self, key: &Key) -> Option<EntryClaim> {
        // A file would get in the way of whoever deletes the folder just after the host has ended.
        let name = format!("ferrocl-{}", Key::of(&(self, key)).name());
        match SocketAddr::from_abstract_name(name).and_then(|address| UnixDatagram::bind_addr(&address)) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => None,
            bound => Some(EntryClaim { _name: bound.ok() }),
        }
    }

    fn write(&self, key: &Key, value: &impl Serialize) -> io::Result<()> {
        let mut entry = postcard::to_stdvec(value).map_err(io::Error::other)?;
        entry.extend(key.checksum(&entry).as_bytes());
        process_limit::check_file_size(entry.len() as u64)?;

        let path = self.folder.join(key.name());
        // Nodes and containers that share the folder have the same process ids, and forks the same dice.
        let draft = path.with_extension(format!("{}-{:x}", std::process::id(), fastrand::u64(..)));
        let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&draft)?;
        let written = file.write_all(&entry).and_then(|()| fs::rename(&draft, path));
        written.inspect_err(|_| _ = fs::remove_file(&draft))?;

        // The key serves as a die, so processes share the work of trimming without sharing a counter.
        let throw = u64::from_le_bytes(*key.0.first_chunk().expect("a hash has eight bytes"));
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

/// It lapses with its process.
pub struct EntryClaim {
    _name: Option<UnixDatagram>,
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
        let path = folder.path().join(key.name());
        cache.store(&key, &"value");
        assert_eq!(cache.load::<String>(&key).unwrap(), "value");

        fs::copy(&path, folder.path().join(other.name())).unwrap();
        assert_eq!(cache.load::<String>(&other), None);

        fs::set_permissions(&path, fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(cache.load::<String>(&key), None);

        cache.store(&key, &"value");
        let mut damaged = fs::read(&path).unwrap();
        damaged[1] ^= 1;
        fs::write(&path, damaged).unwrap();
        assert_eq!(cache.load::<String>(&key), None);
    }

    #[test]
    fn an_entry_has_one_claim_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), limit: 1 << 20 };
        let claim = cache.claim(&Key::of(&1)).unwrap();
        assert!(cache.claim(&Key::of(&1)).is_none() && cache.claim(&Key::of(&2)).is_some());
        drop(claim);
        assert!(cache.claim(&Key::of(&1)).is_some());
    }

    #[test]
    fn trimming_bounds_the_size_and_spares_other_files() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), limit: 64 << 10 };
        fs::write(folder.path().join("notes"), "mine").unwrap();
        for number in 0..100 {
            cache.store(&Key::of(&number), &vec![0u8; 8000]);
        }
        assert!((2..=9).contains(&fs::read_dir(folder.path()).unwrap().count()));
        assert!(folder.path().join("notes").exists());
    }
}
