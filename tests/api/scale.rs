//! Time and memory for each object, at a usual count and at ten and a hundred times that.

use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::alone;
use crate::events::marker;
use crate::process::{OwnCache, heap_bytes, holds_in_a_fork};
use crate::support::{Rig, kernel_of, set_argument};

/// Makes `count` objects, calls its last argument while they all exist, and ends them.
type Job = fn(Rig, usize, &mut dyn FnMut());

/// Caches, and tables that double, explain this much more for each object.
const TIME_FACTOR: f64 = 4.0;
const MEMORY_FACTOR: f64 = 2.0;

fn kernels(rig: Rig, count: usize, at_peak: &mut dyn FnMut()) {
    let kernel = |index| format!("kernel void step_{index:05}(global int *x) {{ *x += {index}; }}\n");
    let program = rig.program(&(0..count).map(kernel).collect::<String>(), "");
    let mut kernels = vec![null_mut(); count];
    ok!(clCreateKernelsInProgram(program, count as cl_uint, kernels.as_mut_ptr(), null_mut()));
    at_peak();
    kernels.into_iter().for_each(|kernel| ok!(clReleaseKernel(kernel)));
}

fn programs(rig: Rig, count: usize, at_peak: &mut dyn FnMut()) {
    let data = rig.buffer(&[0]);
    for index in 0..count {
        let kernel = rig.kernel(&format!("kernel void k(global int *x) {{ *x += {index}; }}"));
        set_argument(kernel, 0, data);
        assert_eq!(rig.launch(kernel, &[1], &[]), CL_SUCCESS);
    }
    assert_eq!(rig.read::<i32>(data), [(0..count as i32).sum::<i32>()]);
    at_peak();
}

fn launches(rig: Rig, count: usize, at_peak: &mut dyn FnMut()) {
    let program = rig.program("kernel void k(global int *x) { atomic_inc(x); }", "");
    let (kernel, data, gate) = (kernel_of(program), rig.buffer(&[0]), rig.user_event());
    set_argument(kernel, 0, data);
    for _ in 0..count {
        ok!(clEnqueueNDRangeKernel(rig.queue, kernel, 1, null(), &1, null(), 1, &gate, null_mut()));
    }
    marker(rig, &[]).unwrap();
    at_peak();
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(rig.queue));
    assert_eq!(rig.read::<i32>(data), [count as i32]);
}

fn unordered_launches(rig: Rig, count: usize, at_peak: &mut dyn FnMut()) {
    launches(rig.with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), count, at_peak);
}

fn buffers(rig: Rig, count: usize, at_peak: &mut dyn FnMut()) {
    let buffers: Vec<_> = (0..count).map(|index| rig.buffer(&[index])).collect();
    at_peak();
    for (index, buffer) in buffers.into_iter().enumerate() {
        assert_eq!(rig.read::<usize>(buffer), [index]);
        ok!(clReleaseMemObject(buffer));
    }
}

fn queues(rig: Rig, count: usize, at_peak: &mut dyn FnMut()) {
    let rigs: Vec<_> = (0..count).map(|_| rig.with_queue(0)).collect();
    at_peak();
    rigs.into_iter().for_each(|rig| ok!(clReleaseCommandQueue(rig.queue)));
}

/// Unlike the clock, this hardly depends on other processes. It leaves the compiler out.
fn cpu_microseconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e6 + time.tv_nsec as f64 / 1e3
}

/// Microseconds and bytes for each object.
fn measure(job: Job, count: usize) -> [f64; 2] {
    let (rig, before, start, mut peak) = (Rig::new(), heap_bytes(), cpu_microseconds(), 0);
    job(rig, count, &mut || peak = heap_bytes());
    [cpu_microseconds() - start, peak.saturating_sub(before) as f64].map(|sum| sum / count as f64)
}

#[test]
#[ignore = "it measures time; see `make scale`"]
fn costs_grow_no_faster_than_the_job() {
    let jobs: [(&str, Job, usize); 6] = [
        ("kernels of a program", kernels, 100),
        ("programs, each launched", programs, 10),
        ("launches in order", launches, 10_000),
        ("launches out of order", unordered_launches, 10_000),
        ("buffers", buffers, 10_000),
        ("queues", queues, 1000),
    ];
    alone(|| {
        for (name, job, usual) in jobs {
            let _cache = OwnCache::new();
            assert!(holds_in_a_fork(|| {
                measure(job, 1);
                let counts = [usual, 10 * usual, 100 * usual];
                let costs = counts.map(|count| measure(job, count));
                println!("{name}: {counts:?} take [microseconds, bytes] of {costs:.1?} each");
                let [time, memory] = costs[0];
                costs.iter().all(|cost| cost[0] <= TIME_FACTOR * time && cost[1] <= MEMORY_FACTOR * memory)
            }));
        }
    });
}
