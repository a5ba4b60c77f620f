//! What the host is told of sub-groups, and the functions of `cl_intel_subgroups`.

use std::ptr::{null, null_mut};

use cl_sys::*;
use opencl_sys::{CL_DEVICE_SUB_GROUP_SIZES_INTEL, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL};

use crate::support::{Rig, build, set_argument};

fn ask(rig: Rig, kernel: cl_kernel, name: cl_uint, input: &[usize]) -> Result<Vec<usize>, cl_int> {
    query_all!(
        usize,
        clGetKernelSubGroupInfo(kernel, rig.device, name, size_of_val(input), input.as_ptr().cast())
    )
}

#[test]
fn the_host_is_told_what_kernels_see() {
    let rig = Rig::new();
    for size in query_all!(usize, clGetDeviceInfo(rig.device, CL_DEVICE_SUB_GROUP_SIZES_INTEL)).unwrap() {
        let kernel = rig.kernel(&format!(
            "__attribute__((intel_reqd_sub_group_size({size}))) kernel void k(global ulong *out) {{
                out[0] = get_max_sub_group_size(), out[1] = get_num_sub_groups();
                atom_max(&out[2], sub_group_reduce_add(1));
            }}"
        ));
        let (out, local) = (rig.buffer(&[0usize; 3]), [7, 5]);
        set_argument(kernel, 0, out);
        assert_eq!(rig.launch(kernel, &local, &local), CL_SUCCESS);
        let names = [
            CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
            CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
            CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL,
        ];
        assert_eq!(
            names.map(|name| ask(rig, kernel, name, &local).unwrap()[0]),
            [size, 35usize.div_ceil(size), size]
        );
        assert_eq!(rig.read::<usize>(out), [size, 35usize.div_ceil(size), size]);
        assert_eq!(
            ask(rig, kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[3]),
            Ok(vec![3 * size, 1, 1])
        );
        assert_eq!(ask(rig, kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &[1 << 20]), Ok(vec![0; 3]));
        assert_eq!(ask(rig, kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, &[1; 4]), Err(CL_INVALID_VALUE));
    }
    let odd = rig.source("__attribute__((intel_reqd_sub_group_size(12))) kernel void k() {}");
    assert_eq!(build(odd, ""), CL_BUILD_PROGRAM_FAILURE);
}

#[test]
fn blocks_and_pairs_of_shuffles_move_between_buffers_and_images() {
    let rig = Rig::new();
    let kernel = rig.kernel(
        "__attribute__((intel_reqd_sub_group_size(4))) kernel void k(global uint *words, image2d_t from, write_only image2d_t to) {
            uint2 own = intel_sub_group_block_read2(words), pixels = intel_sub_group_block_read2(from, (int2)(4, 1));
            uint down = intel_sub_group_shuffle_down(own.x, own.y, 1), up = intel_sub_group_shuffle_up(own.x, own.y, 3);
            intel_sub_group_block_write4(words, (uint4)(down, up, intel_sub_group_shuffle_xor(pixels, 1)));
            intel_sub_group_block_write2(to, (int2)(8, 1), own);
        }",
    );
    let numbers: Vec<u32> = (0..16).collect();
    let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_UNSIGNED_INT32 };
    let image = || {
        create!(clCreateImage2D(
            rig.context,
            CL_MEM_COPY_HOST_PTR,
            &raw const format as _,
            4,
            2,
            0,
            numbers.as_ptr() as _
        ))
        .unwrap()
    };
    let (words, from, to) = (rig.buffer(&numbers), image(), image());
    (0..).zip([words, from, to]).for_each(|(index, memory)| _ = set_argument(kernel, index, memory));
    assert_eq!(rig.launch(kernel, &[4], &[4]), CL_SUCCESS);
    assert_eq!(rig.read::<u32>(words), [1, 2, 3, 4, 1, 2, 3, 4, 6, 5, 7, 7, 6, 5, 7, 7]);
    let (mut pixels, origin, region) = ([0u32; 8], [0; 3], [4, 2, 1]);
    ok!(clEnqueueReadImage(
        rig.queue,
        to,
        CL_TRUE,
        origin.as_ptr(),
        region.as_ptr(),
        0,
        0,
        pixels.as_mut_ptr().cast(),
        0,
        null(),
        null_mut()
    ));
    assert_eq!(pixels, [0, 1, 2, 3, 4, 5, 0, 1]);
}
