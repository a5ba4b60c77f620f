//! Kernel objects, their arguments and their launches.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::support::{Rig, kernel_of, set_argument};

const REVERSE: &str = "
    typedef struct { char small; long large; } Pair;
    kernel void k(global long *restrict out, constant int *absent, local long *tile, Pair pair, short3 steps) {
        size_t l = get_local_id(0);
        tile[l] = pair.large + pair.small + steps.z * get_global_id(0) + (absent != 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[get_local_size(0) - 1 - l];
    }";

fn set_all(kernel: cl_kernel, out: cl_mem) {
    assert_eq!(set_argument(kernel, 0, out), CL_SUCCESS);
    ok!(clSetKernelArg(kernel, 1, size_of::<cl_mem>(), null()));
    ok!(clSetKernelArg(kernel, 2, 16, null()));
    assert_eq!(set_argument(kernel, 3, [1i64, 100]), CL_SUCCESS);
    assert_eq!(set_argument(kernel, 4, [0i16, 0, 10, 0]), CL_SUCCESS);
}

#[test]
fn arguments_are_those_set_at_the_time_of_the_launch_or_the_clone() {
    let rig = Rig::new();
    let (kernel, out, gate) = (rig.kernel(REVERSE), rig.buffer(&[0i64; 4]), rig.user_event());
    set_all(kernel, out);
    let clone = create!(clCloneKernel(kernel)).unwrap();
    ok!(clEnqueueBarrierWithWaitList(rig.queue, 1, &gate, null_mut()));
    assert_eq!(rig.launch(kernel, &[4], &[2]), CL_SUCCESS);
    set_argument(kernel, 3, [0i64; 2]);
    ok!(clReleaseKernel(kernel));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(rig.read::<i64>(out), [111, 101, 131, 121]);
    assert_eq!(rig.launch(clone, &[2], &[1]), CL_SUCCESS);
    assert_eq!(rig.read::<i64>(out), [101, 111, 131, 121]);
}

#[test]
fn bad_arguments_are_refused() {
    let rig = Rig::new();
    let (kernel, out) = (rig.kernel(REVERSE), rig.buffer(&[0i64; 4]));
    assert_eq!(rig.launch(kernel, &[2], &[2]), CL_INVALID_KERNEL_ARGS);
    assert_eq!(set_argument(kernel, 5, 0), CL_INVALID_ARG_INDEX);
    assert_eq!(set_argument(kernel, 0, 0u32), CL_INVALID_ARG_SIZE);
    assert_eq!(set_argument(kernel, 0, 0x1234usize), CL_INVALID_MEM_OBJECT);
    assert_eq!(set_argument(kernel, 0, Rig::new().buffer(&[0])), CL_INVALID_CONTEXT);
    assert_eq!(set_argument(kernel, 2, out), CL_INVALID_ARG_VALUE);
    assert_eq!(set_argument(kernel, 4, [0i16; 3]), CL_INVALID_ARG_SIZE);

    assert_eq!(call!(clSetKernelArg(kernel, 4, 8, null())), CL_INVALID_ARG_VALUE);

    set_all(kernel, out);
    ok!(clSetKernelArg(kernel, 2, usize::MAX, null()));
    assert_eq!(rig.launch(kernel, &[2], &[2]), CL_OUT_OF_RESOURCES);
    set_all(kernel, out);
    ok!(clReleaseMemObject(out));
    assert_eq!(rig.launch(kernel, &[2], &[2]), CL_INVALID_KERNEL_ARGS);
}

#[test]
fn bad_ranges_are_refused() {
    let rig = Rig::new();
    let any = rig.kernel("kernel void k() {}");
    let fixed = rig.kernel("__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k() {}");
    for (kernel, global, local, code) in [
        (any, &[][..], &[][..], CL_INVALID_WORK_DIMENSION),
        (any, &[1; 4], &[], CL_INVALID_WORK_DIMENSION),
        (any, &[1 << 40; 2], &[], CL_INVALID_GLOBAL_WORK_SIZE),
        (any, &[10], &[4], CL_INVALID_WORK_GROUP_SIZE),
        (any, &[10], &[0], CL_INVALID_WORK_GROUP_SIZE),
        (any, &[1024; 2], &[1024; 2], CL_INVALID_WORK_GROUP_SIZE),
        (any, &[1 << 20], &[1 << 20], CL_INVALID_WORK_ITEM_SIZE),
        (any, &[0, 8], &[], CL_SUCCESS),
        (fixed, &[8], &[2], CL_INVALID_WORK_GROUP_SIZE),
        (fixed, &[6], &[], CL_INVALID_WORK_GROUP_SIZE),
        (fixed, &[8], &[], CL_SUCCESS),
    ] {
        assert_eq!(rig.launch(kernel, global, local), code, "{global:?} in groups of {local:?}");
    }
    let past_the_end =
        call!(clEnqueueNDRangeKernel(rig.queue, any, 1, &usize::MAX, &2, null(), 0, null(), null_mut()));
    assert_eq!(past_the_end, CL_INVALID_GLOBAL_OFFSET);
    assert_eq!(Rig::new().launch(any, &[1], &[]), CL_INVALID_CONTEXT);
    ok!(clFinish(rig.queue));
}

#[test]
fn only_version_3_allows_smaller_groups_at_the_end() {
    let rig = Rig::new();
    let out = rig.buffer(&[0; 8]);
    let build = |options| {
        let text = "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }";
        let kernel = kernel_of(rig.program(text, options));
        assert_eq!(set_argument(kernel, 0, out), CL_SUCCESS);
        kernel
    };
    // Code for one kind of launch must not serve the other.
    let kernel = build("-cl-std=CL3.0");
    for (global, local, sizes) in
        [(8, 4, [4; 8]), (6, 4, [4, 4, 4, 4, 2, 2, 4, 4]), (8, 2, [2; 8]), (3, 7, [3, 3, 3, 2, 2, 2, 2, 2])]
    {
        assert_eq!(rig.launch(kernel, &[global], &[local]), CL_SUCCESS);
        assert_eq!(rig.read::<i32>(out), sizes, "{global} in groups of {local}");
    }
    for options in ["-cl-std=CL1.2", "-cl-uniform-work-group-size -cl-std=CL3.0"] {
        assert_eq!(rig.launch(build(options), &[6], &[4]), CL_INVALID_WORK_GROUP_SIZE, "{options}");
    }
}

#[test]
fn kernels_describe_themselves() {
    let rig = Rig::new();
    let program = rig.program(&format!("{REVERSE} kernel void other() {{}}"), "-cl-kernel-arg-info");
    assert_eq!(query_text!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES)), "k;other");
    assert_eq!(create!(clCreateKernel(program, c"third".as_ptr())), Err(CL_INVALID_KERNEL_NAME));
    let mut kernels = [null_mut(); 2];
    assert_eq!(
        call!(clCreateKernelsInProgram(program, 1, kernels.as_mut_ptr(), null_mut())),
        CL_INVALID_VALUE
    );
    ok!(clCreateKernelsInProgram(program, 2, kernels.as_mut_ptr(), null_mut()));

    let kernel = kernels[0];
    assert_eq!(query_text!(clGetKernelArgInfo(kernel, 4, CL_KERNEL_ARG_NAME)), "steps");
    assert_eq!(query_text!(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME)), "long*");
    assert_eq!(
        query!(u64, clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER)),
        CL_KERNEL_ARG_TYPE_RESTRICT
    );
    let space = query!(cl_uint, clGetKernelArgInfo(kernel, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
    assert_eq!(space, CL_KERNEL_ARG_ADDRESS_LOCAL);
    ok!(clSetKernelArg(kernel, 2, 1000, null()));
    assert_eq!(query!(u64, clGetKernelWorkGroupInfo(kernel, null_mut(), CL_KERNEL_LOCAL_MEM_SIZE)), 1000);
}

#[test]
fn a_native_kernel_gets_a_copy_of_its_arguments_with_addresses() {
    #[repr(C)]
    struct Arguments {
        value: u8,
        out: *mut c_void,
    }
    extern "C" fn store(arguments: *mut c_void) {
        // SAFETY: the driver passes a copy of the block below, with the buffer's address in `out`.
        unsafe {
            let Arguments { value, out } = arguments.cast::<Arguments>().read();
            out.cast::<u8>().write(value);
        }
    }
    let rig = Rig::new();
    let (buffer, gate) = (rig.buffer(&[0u8]), rig.user_event());
    let mut arguments = Arguments { value: 7, out: buffer };
    let (block, size) = ((&raw mut arguments).cast::<c_void>(), size_of::<Arguments>());
    let enqueue = |offset| {
        let place = block.wrapping_byte_add(offset).cast_const();
        call!(clEnqueueNativeKernel(
            rig.queue,
            Some(store),
            block,
            size,
            1,
            &buffer,
            &place,
            1,
            &gate,
            null_mut()
        ))
    };
    assert_eq!([enqueue(9), enqueue(8)], [CL_INVALID_VALUE, CL_SUCCESS]);
    arguments.value = 8;
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!((rig.read::<u8>(buffer)[0], arguments.value, arguments.out), (7, 8, buffer));
}
