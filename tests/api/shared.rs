//! Shared virtual memory.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::slice;

use cl_sys::*;

use crate::support::{Rig, set_argument};
use crate::{alone, configure};

const COUNT: usize = 1000;

fn allocate(rig: Rig) -> &'static mut [i32] {
    let start = call!(clSVMAlloc(rig.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, COUNT * size_of::<i32>(), 0));
    assert!(!start.is_null());
    // SAFETY: the allocation has this size, and its context is never released.
    let numbers = unsafe { slice::from_raw_parts_mut(start.cast::<i32>(), COUNT) };
    numbers.iter_mut().zip(0..).for_each(|(number, value)| *number = value);
    numbers
}

fn run(rig: Rig, kernel: cl_kernel, addresses: &[*const i32], items: usize) {
    (0..)
        .zip(addresses)
        .for_each(|(index, address)| ok!(clSetKernelArgSVMPointer(kernel, index, address.cast())));
    assert_eq!(rig.launch(kernel, &[items], &[]), CL_SUCCESS);
    ok!(clFinish(rig.queue));
}

#[test]
fn a_kernel_reaches_both_sides_of_any_address() {
    alone(|| {
        configure("FERROCL_VARIANTS", "thorough");
        let rig = Rig::new();
        let kernel = rig.kernel(
            "kernel void k(global int *to, global int *end) {
                int i = get_global_id(0);
                to[i] = end[-1 - i * i % 7] + end[-1];
                to[i] += end[-1000 + i];
            }",
        );
        for numbers in [allocate(rig), (0..COUNT as i32).collect::<Vec<_>>().leak()] {
            let range = numbers.as_mut_ptr_range();
            run(rig, kernel, &[range.start, range.end], 100);
            assert!(numbers[..100].iter().copied().eq((0..100).map(|i| 2 * (999 - i * i % 7 + 999))));
        }
    });
}

#[test]
fn a_pointer_in_constant_memory_may_point_anywhere() {
    let rig = Rig::new();
    let kernel = rig.kernel(
        "typedef struct { long before; global int *middle; } Link;
        kernel void k(global int *out, constant Link *link) { *out = link->middle[*out]; }",
    );
    let (out, numbers) = (allocate(rig), allocate(rig));
    out[0] = -3;
    set_argument(kernel, 1, rig.buffer(&[0, numbers[500..].as_ptr().addr()]));
    run(rig, kernel, &[out.as_mut_ptr()], 1);
    assert_eq!(out[0], 497);
}

#[test]
fn fills_and_copies_take_any_address() {
    let (rig, mut host) = (Rig::new(), [0_i32; 4]);
    let numbers = allocate(rig).as_mut_ptr();
    let [second, third] = [1, 2].map(|index| numbers.wrapping_add(index).cast::<c_void>());
    let fill = |address, size| {
        call!(clEnqueueSVMMemFill(
            rig.queue,
            address,
            [7_i32].as_ptr().cast(),
            4,
            size,
            0,
            null(),
            null_mut()
        ))
    };
    let copy = |target, source: *mut c_void| {
        call!(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, target, source, 16, 0, null(), null_mut()))
    };
    assert_eq!([fill(second, 8), copy(host.as_mut_ptr().cast(), numbers.cast())], [CL_SUCCESS; 2]);
    assert_eq!(host, [0, 7, 7, 3]);
    assert_eq!(
        [fill(second, 6), fill(second.wrapping_byte_add(1), 4), fill(null_mut(), 4)],
        [CL_INVALID_VALUE; 3]
    );
    assert_eq!(copy(second, third), CL_MEM_COPY_OVERLAP);
}

#[test]
fn a_buffer_knows_the_allocation_under_it_until_that_is_freed() {
    let rig = Rig::new();
    let start = allocate(rig).as_mut_ptr().cast::<c_void>();
    let wrap = |size| create!(clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, size, start));
    let is_shared = |buffer| query!(cl_bool, clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER)) == CL_TRUE;
    assert_eq!(wrap(4 * COUNT + 1), Err(CL_INVALID_BUFFER_SIZE));
    let buffer = wrap(4 * COUNT).unwrap();
    assert!(is_shared(buffer) && !is_shared(rig.buffer(&[0])));
    ok!(clEnqueueSVMFree(
        rig.queue,
        1,
        [start.cast_const()].as_mut_ptr(),
        None,
        null_mut(),
        0,
        null(),
        null_mut()
    ));
    ok!(clFinish(rig.queue));
    assert!(!is_shared(buffer));
}

#[test]
fn bad_allocations_give_null() {
    let rig = Rig::new();
    let coarse_atomics = CL_MEM_SVM_ATOMICS;
    for (flags, size, alignment) in [
        (0, 0, 0),
        (0, usize::MAX, 0),
        (0, 8, 3),
        (0, 8, 256),
        (CL_MEM_USE_HOST_PTR, 8, 0),
        (coarse_atomics, 8, 0),
    ] {
        assert!(call!(clSVMAlloc(rig.context, flags, size, alignment)).is_null());
    }
}

#[test]
fn an_offset_may_lead_from_one_argument_into_another() {
    alone(|| {
        configure("FERROCL_VARIANTS", "thorough");
        let rig = Rig::new();
        let kernel = rig.kernel(
            "kernel void k(global int *restrict to, global char *restrict base, long offset) {
                int i = get_global_id(0);
                to[i] = 1;
                ((global int *)(base + offset))[i] += 20;
                to[i] *= 2;
            }",
        );
        let large =
            call!(clSVMAlloc(rig.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 1 << 24, 0)).cast_const().cast();
        let (earlier, target, later) = (allocate(rig).as_ptr(), allocate(rig), allocate(rig).as_ptr());
        for base in [earlier, later, large, null()] {
            target.fill(0);
            set_argument(kernel, 2, target.as_ptr().addr().wrapping_sub(base.addr()));
            run(rig, kernel, &[target.as_ptr(), base], COUNT);
            assert_eq!(target, [42; COUNT]);
        }
    });
}
