//! The build id, with which the compiler opens every connection.
//!
//! The id covers the shared sources, as each side was compiled with them, and the linker's hash of
//! the compiler executable, which holds every pass and built-in function. The driver reads that hash
//! from the file. So it names cache entries without starting the compiler, and an edit of the compiler
//! rebuilds neither this crate nor the driver.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use object::read::elf::{FileHeader, ProgramHeader};
use object::{LittleEndian, ReadCache, elf};

/// Stands for everything that the two sides must read in the same way.
const PROTOCOL: &str = concat!(env!("CARGO_PKG_VERSION"), env!("SOURCES_HASH"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuildId(pub [u8; blake3::OUT_LEN]);

impl BuildId {
    /// The id that the compiler at `path` greets with, if it belongs to the caller's build.
    pub fn of_compiler(path: &Path) -> io::Result<Self> {
        Self::of_file(&File::open(path)?)
    }

    /// The same, for a compiler that is open.
    pub fn of_file(file: &File) -> io::Result<Self> {
        let file = ReadCache::new(file);
        let linked = linker_hash(&file).ok_or_else(|| io::Error::other("the executable has no build id"))?;
        Ok(Self(blake3::Hasher::new().update(PROTOCOL.as_bytes()).update(linked).finalize().into()))
    }

    /// The driver's half of the handshake. Gives the id of the process that will answer.
    pub fn expect(self, stream: &mut impl Read) -> io::Result<u32> {
        let mut greeting = [0; blake3::OUT_LEN];
        stream.read_exact(&mut greeting)?;
        if greeting != self.0 {
            let reason = "the compiler and the driver come from different builds";
            return Err(io::Error::new(io::ErrorKind::InvalidData, reason));
        }
        let mut process = [0; _];
        stream.read_exact(&mut process)?;
        Ok(u32::from_le_bytes(process))
    }
}

/// The compiler's half of the handshake: the first bytes that it writes.
pub fn greet(stream: &mut impl Write, process: u32) -> io::Result<()> {
    let id = BuildId::of_compiler(Path::new("/proc/self/exe"))?;
    stream.write_all(&[&id.0[..], &process.to_le_bytes()].concat())
}

fn linker_hash<'a>(file: &'a ReadCache<&File>) -> Option<&'a [u8]> {
    let header = elf::FileHeader64::<LittleEndian>::parse(file).ok()?;
    let segments = header.program_headers(LittleEndian, file).ok()?;
    segments
        .iter()
        .filter_map(|segment| segment.notes(LittleEndian, file).ok()?)
        .flat_map(|notes| notes.map_while(Result::ok))
        .find(|note| note.name() == elf::ELF_NOTE_GNU && note.n_type(LittleEndian) == elf::NT_GNU_BUILD_ID)
        .map(|note| note.desc())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_executable_that_was_read_is_accepted() {
        let mut greeting = Vec::new();
        greet(&mut greeting, 7).unwrap();
        let own = BuildId::of_compiler(&std::env::current_exe().unwrap()).unwrap();
        assert_eq!(own.expect(&mut greeting.as_slice()).unwrap(), 7);
        let other = BuildId::of_compiler(Path::new("/bin/sh")).unwrap();
        assert_eq!(other.expect(&mut greeting.as_slice()).unwrap_err().kind(), io::ErrorKind::InvalidData);
    }
}
