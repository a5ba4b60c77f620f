//! Damaged input for the driver's parsers. The test of `printf` formats is beside their parser.

mod binaries;
mod cache;
mod wire;

use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::support::{Rig, pointer, read_answer};

/// Has every kind of argument but images and samplers, and everything else that a signature or a segment holds.
const SOURCE: &str = "
    typedef struct { char tag; double4 value; } Pair;
    int start = 40; global int *count = &start;
    kernel void k(global int *out, constant int *in, local int *shared, char small, Pair pair) {
        *shared = *in + small + pair.tag;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = *shared + ++*count;
    }
    __attribute__((reqd_work_group_size(4, 2, 1), intel_reqd_sub_group_size(8)))
    kernel void other(global long *out, long value) { out[get_local_id(0)] = value; }";
const OPTIONS: &str = "-cl-std=CL3.0";

/// Does all that an application can do with a built program's kernels, short of running them.
fn exercise(rig: Rig, program: cl_program, loads_code: bool) {
    let mut count = 0;
    ok!(clCreateKernelsInProgram(program, 0, null_mut(), &mut count));
    let mut kernels = vec![null_mut(); count as usize];
    ok!(clCreateKernelsInProgram(program, count, kernels.as_mut_ptr(), null_mut()));
    let (gate, zeros) = (rig.user_event(), [0u8; 256]);
    for kernel in kernels {
        let spill = loads_code.then_some(opencl_sys::CL_KERNEL_SPILL_MEM_SIZE_INTEL);
        for name in (CL_KERNEL_WORK_GROUP_SIZE..=CL_KERNEL_PRIVATE_MEM_SIZE).chain(spill) {
            call!(clGetKernelWorkGroupInfo(
                kernel,
                rig.device,
                name,
                24,
                [0u64; 3].as_mut_ptr().cast(),
                null_mut()
            ));
        }
        let name = opencl_sys::CL_KERNEL_MAX_NUM_SUB_GROUPS;
        read_answer::<usize>(|room, value, size| {
            call!(clGetKernelSubGroupInfo(kernel, rig.device, name, 0, null(), room, value, size))
        })
        .unwrap();
        for index in 0..query!(cl_uint, clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS)) {
            _ = query_all!(u8, clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME));
            let values = [1, 2, 4, 8, 64].map(|size| (size, zeros.as_ptr())).into_iter().chain([(4, null())]);
            values
                .into_iter()
                .any(|(size, value)| call!(clSetKernelArg(kernel, index, size, value.cast())) == 0);
        }
        for (global, local) in [([8, 2], &[][..]), ([0, 2], &[]), ([8, 2], &[4, 2])] {
            let (queue, global, local) = (rig.queue, global.as_ptr(), pointer(local));
            call!(clEnqueueNDRangeKernel(queue, kernel, 2, null(), global, local, 1, &gate, null_mut()));
        }
        ok!(clReleaseKernel(kernel));
    }
    ok!(clSetUserEventStatus(gate, -1));
    ok!(clReleaseEvent(gate));
    ok!(clFinish(rig.queue));
}
