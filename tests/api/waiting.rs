//! Kernels that wait for other groups or for the host, and calls that must not wait for them.

use std::ptr::null;
use std::sync::atomic::{AtomicI32, Ordering};

use cl_sys::*;

use crate::support::{Rig, kernel_of, set_argument};

/// Enough for a kernel to count as brief.
const BRIEF_LAUNCHES: i32 = 20;

fn shared_word() -> &'static AtomicI32 {
    Box::leak(Box::default())
}

fn pass(kernel: cl_kernel, index: cl_uint, word: &AtomicI32) {
    ok!(clSetKernelArgSVMPointer(kernel, index, word.as_ptr().cast()));
}

#[test]
fn a_kernel_that_has_been_brief_may_wait_for_the_host() {
    let rig = Rig::new();
    for (options, wait) in [
        ("", "while (!atomic_load(flag));"),
        ("", "for (long tries = 0; tries < LONG_MAX && !atomic_load(flag); tries++);"),
        ("", "while (!*(global int *)flag) mem_fence(CLK_GLOBAL_MEM_FENCE);"),
        ("", "local int set; do { barrier(0); set = atomic_load(flag); barrier(0); } while (!set);"),
        ("-cl-opt-disable", "while (!atomic_load(flag));"),
    ] {
        let source = format!(
            "kernel void k(global atomic_int *flag, global int *data) {{
                int before = *data; {wait} *data += before + 1;
            }}"
        );
        let kernel = kernel_of(rig.program(&source, &format!("-cl-std=CL3.0 {options}")));
        let (flag, data) = (shared_word(), shared_word());
        pass(kernel, 0, flag);
        pass(kernel, 1, data);
        for launch in 0..2 * BRIEF_LAUNCHES {
            flag.store((launch < BRIEF_LAUNCHES).into(), Ordering::SeqCst);
            data.store(launch, Ordering::SeqCst);
            assert_eq!(rig.launch(kernel, &[1], &[1]), CL_SUCCESS);
            flag.store(1, Ordering::SeqCst);
            ok!(clFinish(rig.queue));
            assert_eq!(data.load(Ordering::SeqCst), 2 * launch + 1, "{wait}");
        }
    }
}

#[test]
fn an_enqueue_returns_before_a_kernel_that_turns_long_has_ended() {
    crate::alone(|| {
        let rig = Rig::new();
        let kernel = rig.kernel(
            "kernel void k(global ulong *x) { ulong y = 1; for (ulong i = x[0]; i; i--) y = y * y ^ i; x[1] = y; }",
        );
        set_argument(kernel, 0, rig.buffer(&[1_u64, 0]));
        for _ in 0..BRIEF_LAUNCHES {
            assert_eq!(rig.launch(kernel, &[1], &[1]), CL_SUCCESS);
            ok!(clFinish(rig.queue));
        }
        set_argument(kernel, 0, rig.buffer(&[u64::MAX, 0]));
        let mut event = std::ptr::null_mut();
        ok!(clEnqueueNDRangeKernel(rig.queue, kernel, 1, null(), &1, null(), 0, null(), &mut event));
        assert!(query!(cl_int, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS)) > CL_COMPLETE);
    });
}

#[test]
fn as_many_groups_as_compute_units_run_at_once() {
    let rig = Rig::new();
    let kernel = rig.kernel(
        "kernel void k(volatile global int *arrived, int goal) {
            if (get_global_id(0) % 8 == 0) atomic_inc(arrived);
            while (*arrived < goal);
        }",
    );
    let groups = query!(cl_uint, clGetDeviceInfo(rig.device, CL_DEVICE_MAX_COMPUTE_UNITS)) as i32;
    let arrived = rig.buffer(&[0]);
    set_argument(kernel, 0, arrived);
    for launch in 1..=2 * BRIEF_LAUNCHES {
        set_argument(kernel, 1, if launch > BRIEF_LAUNCHES { groups * launch } else { 0 });
        assert_eq!(rig.launch(kernel, &[8 * groups as usize], &[8]), CL_SUCCESS);
    }
    assert_eq!(rig.read::<i32>(arrived), [2 * BRIEF_LAUNCHES * groups]);
}

#[test]
fn a_kernel_that_never_asks_for_its_group_may_wait_for_any_part_of_an_earlier_one() {
    const WIDTH: usize = 2048;
    const HEIGHT: usize = 64;
    let rig = Rig::new();
    let kernel = rig.kernel(
        "kernel void k(volatile global int *depth) {
            int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), above = 0;
            if (y) while (!(above = depth[y * width - 1 - x]));
            depth[y * width + x] = above + 1;
        }",
    );
    let depth = rig.buffer(&vec![0; WIDTH * HEIGHT]);
    set_argument(kernel, 0, depth);
    assert_eq!(rig.launch(kernel, &[WIDTH, HEIGHT], &[WIDTH, 1]), CL_SUCCESS);
    assert!(rig.read::<i32>(depth).into_iter().eq((0..WIDTH * HEIGHT).map(|at| (at / WIDTH) as i32 + 1)));
}

#[test]
fn a_lock_works_without_optimization() {
    let rig = Rig::new();
    let source = "kernel void k(volatile global int *state) {
        while (atomic_cmpxchg(state, 0, 1));
        state[1] += 1;
        atomic_xchg(state, 0);
    }";
    let (kernel, state) = (kernel_of(rig.program(source, "-cl-opt-disable")), rig.buffer(&[0, 0]));
    set_argument(kernel, 0, state);
    assert_eq!(rig.launch(kernel, &[4096], &[64]), CL_SUCCESS);
    assert_eq!(rig.read::<i32>(state), [0, 4096]);
}
