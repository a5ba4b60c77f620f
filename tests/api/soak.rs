//! Builds, launches and releases from eight threads, for as long as `FERROCL_SOAK_SECONDS` says.

use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use cl_sys::*;
use fastrand::Rng;

use crate::events::marker;
use crate::fuzzing::setting;
use crate::process::{OwnCache, heap_bytes, status_bytes};
use crate::programs::{binary, from_binary};
use crate::support::{Rig, build, device, kernel_of, set_argument};
use crate::{alone, configure};

const THREADS: usize = 8;
const SAMPLES: u32 = 12;
/// Between the cycles of a thread in a long run, which leaves most of a core free.
const PAUSE: Duration = Duration::from_millis(400);

/// Each with the growth that pools and caches explain while they fill.
const MEASURES: [(&str, usize); 5] =
    [("heap KiB", 768), ("resident KiB", 64 << 10), ("mappings", 48), ("descriptors", 8), ("threads", 4)];

fn measure() -> [usize; 5] {
    let count = |folder| fs::read_dir(folder).unwrap().count();
    let mappings = fs::read_to_string("/proc/self/maps").unwrap().lines().count();
    [
        heap_bytes() >> 10,
        status_bytes("VmRSS") >> 10,
        mappings,
        count("/proc/self/fd"),
        count("/proc/self/task"),
    ]
}

fn program(rig: Rig, rng: &mut Rng, step: i32) -> cl_program {
    if rng.u8(..20) == 0 {
        let faulty = rig.source("kernel void k(void) { missing(); }");
        assert_eq!(build(faulty, ""), CL_BUILD_PROGRAM_FAILURE);
        ok!(clReleaseProgram(faulty));
    }
    let text =
        format!("int amount = {step}; kernel void k(global int *x) {{ x[get_global_id(0)] += amount; }}");
    let program = rig.program(&text, "-cl-std=CL3.0");
    if rng.bool() {
        return program;
    }
    let copy = from_binary(rig, &binary(program)).unwrap();
    ok!(clReleaseProgram(program));
    assert_eq!(build(copy, ""), CL_SUCCESS);
    copy
}

/// The whole life of a context.
fn cycle(rng: &mut Rng) {
    extern "C" fn release(event: cl_event, _: cl_int, _: *mut std::ffi::c_void) {
        ok!(clReleaseEvent(event));
    }
    let mut device = device();
    if rng.u8(..10) == 0 {
        let one_unit = [CL_DEVICE_PARTITION_BY_COUNTS as isize, 1, 0, 0];
        // A device of one unit refuses, and stays the choice.
        call!(clCreateSubDevices(device, one_unit.as_ptr(), 1, &mut device, null_mut()));
    }
    let rig = Rig::on(device);
    // Most programs come from the cache, and some have never been seen.
    let step = if rng.u8(..10) == 0 { rng.i32(0..1 << 20) } else { rng.i32(0..12) };
    let (program, items) = (program(rig, rng, step), [1, 1000, 100_000, 600_000][rng.usize(..4)]);
    let (kernel, data, launches) = (kernel_of(program), rig.buffer(&vec![0; items]), rng.i32(1..20));
    set_argument(kernel, 0, data);
    (0..launches).for_each(|_| assert_eq!(rig.launch(kernel, &[items], &[]), CL_SUCCESS));
    ok!(clReleaseKernel(kernel));
    ok!(clReleaseProgram(program));
    assert!(rig.read::<i32>(data).iter().all(|&cell| cell == step * launches));
    ok!(clReleaseMemObject(data));

    for _ in 0..50 {
        let (rig, gate, buffer) = (rig.with_queue(0), rig.user_event(), rig.buffer(&[0; 2]));
        ok!(clEnqueueCopyBuffer(rig.queue, buffer, buffer, 0, 4, 4, 1, &gate, null_mut()));
        ok!(clSetEventCallback(marker(rig, &[]).unwrap(), CL_COMPLETE, Some(release), null_mut()));
        call!(clSVMFree(rig.context, clSVMAlloc(rig.context, 0, 100, 0)));
        ok!(clReleaseMemObject(buffer));
        ok!(clSetUserEventStatus(gate, -rng.i32(0..2)));
        ok!(clReleaseEvent(gate));
        ok!(clEnqueueBarrierWithWaitList(rig.queue, 0, null(), null_mut()));
        ok!(clFinish(rig.queue));
        ok!(clReleaseCommandQueue(rig.queue));
    }
    ok!(clReleaseCommandQueue(rig.queue));
    ok!(clReleaseContext(rig.context));
    ok!(clReleaseDevice(device));
}

#[test]
fn memory_mappings_and_descriptors_stay_flat() {
    alone(|| {
        let _cache = OwnCache::new();
        configure("FERROCL_VARIANTS", "adaptive");
        configure("FERROCL_CACHE_MIB", "8");
        // Each worker has pools of its own, which the slack would have to cover.
        configure("FERROCL_THREADS", "2");
        let period = Duration::from_secs(setting("FERROCL_SOAK_SECONDS").unwrap_or(0)) / SAMPLES;
        let cycles = AtomicU64::new(0);
        let work = || {
            let start = Instant::now();
            for _ in (0..).take_while(|&done| done < 2 || start.elapsed() < period) {
                cycle(&mut Rng::with_seed(cycles.fetch_add(1, Ordering::Relaxed)));
                thread::sleep(PAUSE.min(period));
            }
        };
        println!("cycles, then {:?}", MEASURES.map(|(name, _)| name));
        let sample = |_| {
            thread::scope(|scope| {
                [(); THREADS].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap())
            });
            let sample = measure();
            println!("{cycles:?} {sample:?}");
            sample
        };
        let samples: Vec<_> = (0..SAMPLES).map(sample).collect();
        let quarter = samples.len() / 4;
        for (index, (name, slack)) in MEASURES.into_iter().enumerate() {
            let early = samples[..quarter].iter().map(|sample| sample[index]).max().unwrap();
            let late = samples[3 * quarter..].iter().map(|sample| sample[index]).min().unwrap();
            assert!(late <= early + slack, "{name} went from {early} to {late}");
        }
    });
}
