//! A file of records, which the driver appends to in any number of processes and a command reads afterwards.
//!
//! A record is postcard in COBS, which holds no zero byte, between zero bytes. So one that was cut short, by a
//! kill or a full disk, spoils no other.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use ferrocl_os::file;
use serde::Serialize;
use serde::de::DeserializeOwned;

const SEPARATOR: u8 = 0;

pub struct Contents<R> {
    /// In the order of their writing.
    pub records: Vec<R>,
    /// How many more could not be read.
    pub damaged: usize,
}

/// The reader makes the file, so a process that outlives the reader leaves nothing behind.
pub fn append<R: Serialize>(path: &Path, records: &[R]) -> io::Result<()> {
    let mut batch = vec![SEPARATOR];
    for record in records {
        batch.extend(postcard::to_stdvec_cobs(record).map_err(io::Error::other)?);
    }
    // The host may close a descriptor that is kept, and reuse its number for a file of its own.
    file::append_whole(path, &batch)
}

pub fn read<R: DeserializeOwned>(path: &Path) -> io::Result<Contents<R>> {
    let mut contents = Contents { records: Vec::new(), damaged: 0 };
    for frame in BufReader::new(File::open(path)?).split(SEPARATOR) {
        let mut frame = frame?;
        if !frame.is_empty() {
            match postcard::from_bytes_cobs(&mut frame) {
                Ok(record) => contents.records.push(record),
                Err(_) => contents.damaged += 1,
            }
        }
    }
    Ok(contents)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use tempfile::NamedTempFile;

    use super::*;

    #[test]
    fn batches_of_many_threads_stay_whole() {
        let file = NamedTempFile::new().unwrap();
        let record = |writer: u8| vec![writer; 5000];
        thread::scope(|scope| {
            for writer in 0..4 {
                let (path, batch) = (file.path(), [record(writer), record(writer)]);
                scope.spawn(move || (0..50).for_each(|_| append(path, &batch).unwrap()));
            }
        });
        let Contents { records, damaged } = read::<Vec<u8>>(file.path()).unwrap();
        assert_eq!((records.len(), damaged), (400, 0));
        assert!(records.chunks(2).all(|batch| batch[0] == record(batch[0][0]) && batch[0] == batch[1]));
    }

    #[test]
    fn a_record_that_was_cut_short_spoils_no_other() {
        let file = NamedTempFile::new().unwrap();
        append(file.path(), &["before", "cut short"]).unwrap();
        file.as_file().set_len(file.as_file().metadata().unwrap().len() - 4).unwrap();
        append(file.path(), &["after"]).unwrap();
        let Contents { records, damaged } = read::<String>(file.path()).unwrap();
        assert_eq!((records, damaged), (vec!["before".into(), "after".into()], 1));
    }

    #[test]
    fn a_writer_makes_no_file() {
        let path = NamedTempFile::new().unwrap().path().to_owned();
        assert_eq!(append(&path, &[1]).unwrap_err().kind(), io::ErrorKind::NotFound);
    }
}
