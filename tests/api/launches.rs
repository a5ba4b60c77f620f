//! How the device runs kernels: tiles, variants, memory for work-groups, and floating-point mode.

use std::ffi::c_int;
use std::ptr::{null, null_mut};
use std::thread;

use cl_sys::*;

use crate::support::{Rig, pointer, set_argument};
use crate::{alone, configure};

fn launch_at(rig: Rig, kernel: cl_kernel, offset: &[usize], global: &[usize], local: &[usize]) {
    let (dimensions, offset, global) = (global.len() as cl_uint, offset.as_ptr(), global.as_ptr());
    ok!(clEnqueueNDRangeKernel(
        rig.queue,
        kernel,
        dimensions,
        offset,
        global,
        pointer(local),
        0,
        null(),
        null_mut()
    ));
}

#[test]
fn every_work_item_runs_once_in_groups_and_in_tiles() {
    let rig = Rig::new();
    let source = "kernel void k(global ulong *cells) {
        size_t at = 0;
        for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        cells[at] += get_global_id(0) + STEP;
    }";
    for step in ["1", "(get_local_id(0) < get_local_size(0))"] {
        let kernel = rig.kernel(&source.replace("STEP", step));
        for global in [[1, 1, 1], [100_003, 1, 1], [1000, 37, 1], [3, 5000, 2], [1, 1, 777], [70, 9, 11]] {
            for first in [0, 5, 1 << 33] {
                let count = global.iter().product();
                let cells = rig.buffer(&vec![0usize; count + 64]);
                set_argument(kernel, 0, cells);
                launch_at(rig, kernel, &[first, 2, 3], &global, &[]);
                let expected = (0..count).map(|at| first + at % global[0] + 1).chain([0; 64]);
                assert!(
                    rig.read::<usize>(cells).into_iter().eq(expected),
                    "{global:?} from {first}, step {step}"
                );
            }
        }
    }
}

/// Launches a kernel `repeats` times with the same facts, and then breaks each fact in turn.
fn break_each_fact(repeats: usize) {
    const COUNT: usize = 1 << 16;
    let rig = Rig::new();
    let kernel = rig.kernel(
        "kernel void k(global int *out, global const int *in, char scale) {
            size_t i = get_global_id(0);
            out[i] = in[i] + 1;
            out[i] += in[i] * scale + get_local_size(0) + get_global_size(0);
        }",
    );
    let check = |offset: usize, global: usize, local: usize, scale: i8, aliased: bool, repeats: usize| {
        let out = rig.buffer(&vec![10; COUNT + 1]);
        set_argument(kernel, 0, out);
        set_argument(kernel, 1, if aliased { out } else { rig.buffer(&vec![10; COUNT + 1]) });
        set_argument(kernel, 2, scale);
        (0..repeats).for_each(|_| launch_at(rig, kernel, &[offset], &[global], &[local]));
        let mut expected = vec![10; COUNT + 1];
        expected[offset..][..global]
            .fill(11 + (10 + i32::from(aliased)) * i32::from(scale) + (local + global) as i32);
        assert!(rig.read::<i32>(out) == expected, "{:?}", (offset, global, local, scale, aliased));
    };
    check(0, COUNT, 64, -3, false, repeats);
    check(1, COUNT, 64, -3, false, 1);
    check(0, COUNT / 2, 64, -3, false, 1);
    check(0, COUNT, 32, -3, false, 1);
    check(0, COUNT, 64, 4, false, 1);
    check(0, COUNT, 64, -3, true, 1);
}

#[test]
fn a_variant_serves_only_launches_with_its_facts() {
    alone(|| {
        configure("FERROCL_VARIANTS", "thorough");
        break_each_fact(2);
    });
}

#[test]
fn an_empty_range_takes_any_local_size() {
    let rig = Rig::new();
    let (kernel, data) =
        (rig.kernel("kernel void k(global int *x) { *x = get_local_size(0); }"), rig.buffer(&[7]));
    set_argument(kernel, 0, data);
    assert_eq!([[0, 1], [4096, 4096]].map(|local| rig.launch(kernel, &[0, 8], &local)), [CL_SUCCESS; 2]);
    assert_eq!(rig.read::<i32>(data), [7]);
}

#[test]
fn a_hot_kernel_stays_right() {
    break_each_fact(20_000);
}

/// Long enough for challengers to be compiled and to take turns. They differ in the size of their frames.
#[test]
fn each_work_item_runs_once_while_challengers_race() {
    const COUNT: usize = 1 << 18;
    const LAUNCHES: u32 = 1500;
    let rig = Rig::new();
    let kernel = rig.kernel(
        "kernel void k(global uint *x) {
            uint i = get_global_id(0), own[8];
            for (uint j = 0; j < 8; j++) own[j] = i + j;
            x[i] += own[i % 8];
        }",
    );
    let data = rig.buffer(&vec![0_u32; COUNT]);
    set_argument(kernel, 0, data);
    (0..LAUNCHES).for_each(|_| launch_at(rig, kernel, &[0], &[COUNT], &[64]));
    assert!(rig.read::<u32>(data).into_iter().eq((0..COUNT as u32).map(|i| (i + i % 8) * LAUNCHES)));
}

#[test]
fn large_private_arrays_need_no_stack_of_the_host() {
    let run = || {
        let rig = Rig::new();
        let kernel = rig.kernel(
            "kernel void k(global int *data) {
                int table[1 << 16], pick = data[get_global_id(0)];
                for (int i = 0; i < 1 << 16; i++) table[i] = i * pick;
                data[get_global_id(0)] = table[pick];
            }",
        );
        let data = rig.buffer(&[3, 40_000]);
        set_argument(kernel, 0, data);
        assert_eq!(rig.launch(kernel, &[2], &[]), CL_SUCCESS);
        rig.read::<i32>(data)
    };
    let small = thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap();
    assert_eq!(small.join().unwrap(), [9, 1_600_000_000]);
}

#[test]
fn kernels_round_to_nearest_whatever_the_host_has_chosen() {
    const UPWARD: c_int = 0x800;
    unsafe extern "C" {
        safe fn fesetround(mode: c_int) -> c_int;
    }
    alone(|| {
        let rig = Rig::new();
        let kernel = rig.kernel("kernel void k(global float *x) { x[0] += x[1]; }");
        let data = rig.buffer(&[1.0f32, 1e-20]);
        set_argument(kernel, 0, data);
        fesetround(UPWARD);
        (0..10).for_each(|_| assert_eq!(rig.launch(kernel, &[1], &[]), CL_SUCCESS));
        let [sum, small] = rig.read::<f32>(data)[..] else { panic!("the buffer has two numbers") };
        assert_eq!((sum, sum + small), (1.0, 1f32.next_up()));
    });
}

#[test]
fn a_range_that_is_rounded_up_without_a_guard_harms_no_other_memory() {
    let rig = Rig::new();
    let kernel = rig.kernel(
        "kernel void k(global int4 *x, int width) { x[get_global_id(1) * width + get_global_id(0)] += 1; }",
    );
    let lines = (0..100).map(|index| ([1 + index * 37, 1], [1024, 1]));
    let shapes: Vec<_> = lines.chain([([1024, 17], [32, 32]), ([4096, 49], [16, 16])]).collect();
    let buffers: Vec<_> = shapes.iter().map(|([x, y], _)| rig.buffer(&vec![0; 4 * x * y])).collect();
    for ((size, group), &buffer) in shapes.iter().zip(&buffers) {
        set_argument(kernel, 0, buffer);
        set_argument(kernel, 1, size[0] as i32);
        let rounded = [0, 1].map(|dim| size[dim].next_multiple_of(group[dim]));
        assert_eq!(rig.launch(kernel, &rounded, group), CL_SUCCESS);
    }
    for buffer in buffers {
        assert!(rig.read::<i32>(buffer).into_iter().all(|count| count == 1));
        ok!(clReleaseMemObject(buffer));
    }
}
