//! Entries of the disk cache. Damage costs a compile; with a checksum to match, it must still do no harm.

use std::fs;

use cl_sys::*;

use super::{OPTIONS, SOURCE, exercise};
use crate::alone;
use crate::fuzzing::{fuzz, mutate};
use crate::process::{OwnCache, assert_no_panic, watched_rig};
use crate::programs::{binary, from_binary, result};
use crate::support::build;

/// More than the driver keeps in memory, so that machine code is read from the disk again.
const OTHER_PROGRAMS: i32 = 9;

#[test]
fn cache_entries() {
    alone(|| {
        let cache = OwnCache::new();
        let (rig, reasons) = watched_rig();
        let use_program = || {
            let program = rig.program(SOURCE, OPTIONS);
            exercise(rig, program, true);
            let bytes = binary(program);
            ok!(clReleaseProgram(program));
            bytes
        };
        let intact = use_program();
        let entries: Vec<_> =
            cache.entries().into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect();
        assert_eq!(entries.len(), 3);
        let source = |value| format!("kernel void k(global int *x) {{ *x = {value}; }}");
        let others: Vec<_> = (0..OTHER_PROGRAMS).map(|value| rig.program(&source(value), "")).collect();
        assert_eq!(result(rig, others[1]), 1);
        let others: Vec<_> =
            others.into_iter().map(|other| (binary(other), call!(clReleaseProgram(other))).0).collect();
        fuzz(40, |rng| {
            for other in &others {
                let program = from_binary(rig, other).unwrap();
                assert_eq!(build(program, ""), CL_SUCCESS);
                ok!(clReleaseProgram(program));
            }
            let (original, path) = rng.choice(&entries).unwrap();
            let (mut entry, is_sealed) = (original.clone(), rng.u8(..8) > 0);
            if is_sealed {
                entry.truncate(entry.len() - blake3::OUT_LEN);
                mutate(rng, &mut entry);
                let key = blake3::Hash::from_hex(path.file_name().unwrap().as_encoded_bytes()).unwrap();
                entry.extend(blake3::keyed_hash(key.as_bytes(), &entry).as_bytes());
            } else {
                mutate(rng, &mut entry);
            }
            fs::write(path, &entry).unwrap();
            let seen = use_program();
            assert!(is_sealed || seen == intact);
            assert!(
                is_sealed || entry == *original || fs::read(path).unwrap() != entry,
                "it was not replaced"
            );
            assert_no_panic(&reasons);
            fs::write(path, original).unwrap();
        });
    });
}
