//! What runs of one program learn from each other, and when kernels are compiled. The map for `perf` tells which code
//! a process has.

use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::{fs, process};

use cl_sys::*;

use crate::fuzzing::{fuzz, mutate};
use crate::host::sockets;
use crate::process::{OwnCache, eventually, fork, holds_in_a_fork, succeeds};
use crate::support::{Rig, kernel_of, set_argument};
use crate::{alone, configure};

const SOURCE: &str = "kernel void k(global uint *out, uint seed, int trips) {
    uint x = seed;
    for (int i = 0; i < trips; i++) x = x * x + i;
    out[get_global_id(0)] = x;
}";
/// So many dependent products take milliseconds on any CPU.
const TRIPS: i32 = 1 << 21;

fn adaptive_cache() -> OwnCache {
    let cache = OwnCache::new();
    configure("FERROCL_VARIANTS", "adaptive");
    configure("FERROCL_PERF_MAP", "1");
    // Without this folder a context would start a compiler ahead of need.
    fs::create_dir(cache.folder()).unwrap();
    cache
}

/// It is removed when dropped.
struct PerfMap(PathBuf);

impl PerfMap {
    fn new() -> Self {
        Self(format!("/tmp/perf-{}.map", process::id()).into())
    }

    /// As `kernel [effort]`, in the order of loading.
    fn names(&self) -> Vec<String> {
        let text = fs::read_to_string(&self.0).unwrap_or_default();
        text.lines().filter_map(|line| Some(line.splitn(3, ' ').nth(2)?.into())).collect()
    }
}

impl Drop for PerfMap {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Checks the result.
fn launch(rig: Rig, items: usize, seed: u32, trips: i32) {
    let (kernel, out) = (rig.kernel(SOURCE), rig.buffer(&vec![0u32; items]));
    assert_eq!(
        [set_argument(kernel, 0, out), set_argument(kernel, 1, seed), set_argument(kernel, 2, trips)],
        [0; 3]
    );
    assert_eq!(rig.launch(kernel, &[items], &[]), CL_SUCCESS);
    let expected = (0..trips as u32).fold(seed, |x, i| x.wrapping_mul(x).wrapping_add(i));
    assert_eq!(rig.read::<u32>(out), vec![expected; items]);
}

/// Whether a new process has tuned code alone, and starts no compiler.
fn starts_tuned(seed: u32) -> bool {
    holds_in_a_fork(|| {
        let map = PerfMap::new();
        launch(Rig::new(), 1, seed, TRIPS);
        map.names().iter().all(|name| name == "k [thorough]") && sockets().is_empty()
    })
}

#[test]
fn a_later_run_starts_on_tuned_code_without_a_compiler() {
    alone(|| {
        let _cache = adaptive_cache();
        assert!(!starts_tuned(1));
        eventually(|| starts_tuned(1));
    });
}

#[test]
fn an_argument_that_differs_in_each_run_does_not_keep_the_cache_cold() {
    alone(|| {
        let (_cache, mut seeds) = (adaptive_cache(), 1..);
        eventually(|| starts_tuned(seeds.next().unwrap()));
    });
}

#[test]
fn a_first_launch_of_long_tiles_waits_for_tuned_code() {
    alone(|| {
        let (_cache, map, rig) = (adaptive_cache(), PerfMap::new(), Rig::new());
        let kernel = rig.kernel(
            "kernel void k(global int *out, int n) {
                for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { if (out[i + j]) return; out[j + 1] = 1; }
            }",
        );
        let out = rig.buffer(&[0; 2]);
        assert_eq!([set_argument(kernel, 0, out), set_argument(kernel, 1, 1 << 20)], [0; 2]);
        assert_eq!(rig.launch(kernel, &[1], &[]), CL_SUCCESS);
        assert_eq!(rig.read::<i32>(out), [0, 1]);
        assert!(map.names().contains(&"k [thorough]".into()));
    });
}

#[test]
fn launches_that_wait_in_a_queue_are_compiled_meanwhile() {
    alone(|| {
        let (_cache, map) = (OwnCache::new(), PerfMap::new());
        configure("FERROCL_PERF_MAP", "1");
        let rig = Rig::new();
        let gate = rig.user_event();
        ok!(clEnqueueBarrierWithWaitList(rig.queue, 1, &gate, null_mut()));
        for value in 0..3 {
            let kernel = kernel_of(
                rig.program(&format!("kernel void k() {{ if (get_global_id(0)) printf(\"{value}\"); }}"), ""),
            );
            ok!(clEnqueueNDRangeKernel(rig.queue, kernel, 1, null(), &1, null(), 0, null(), null_mut()));
        }
        eventually(|| map.names().len() == 3);
        ok!(clSetUserEventStatus(gate, CL_COMPLETE));
        ok!(clFinish(rig.queue));
    });
}

#[test]
fn records_survive_damage_and_concurrent_runs() {
    alone(|| {
        let cache = adaptive_cache();
        configure("FERROCL_PERF_MAP", "0");
        let run = |seed| {
            fork(|| {
                launch(Rig::new(), 4, seed, TRIPS);
                true
            })
        };
        fuzz(12, |rng| {
            assert_eq!([1, 1, 2, rng.u32(..)].map(run).map(succeeds), [true; 4]);
            for path in cache.entries() {
                let (Ok(mut entry), Ok(key)) =
                    (fs::read(&path), blake3::Hash::from_hex(path.file_name().unwrap().as_encoded_bytes()))
                else {
                    continue;
                };
                // Machine code with a right checksum is trusted, so only records are damaged.
                if let Some(end) = entry.len().checked_sub(blake3::OUT_LEN).filter(|_| is_record(&entry)) {
                    entry.truncate(end);
                    mutate(rng, &mut entry);
                    entry.extend(blake3::keyed_hash(key.as_bytes(), &entry).as_bytes());
                    entry.truncate(entry.len() - usize::from(rng.u8(..4) == 0));
                    fs::write(path, entry).unwrap();
                }
            }
        });
        configure("FERROCL_PERF_MAP", "1");
        eventually(|| starts_tuned(1));
    });
}

/// A program is larger, and machine code starts with its length where a record has the count of its deferred compiles.
fn is_record(entry: &[u8]) -> bool {
    entry[0] < 16 && entry.len() < 1000
}
