//! Images and samplers, on the host and in kernels.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::support::{Rig, kernel_of, set_argument};

type Format = (cl_channel_order, cl_channel_type);

const BYTE: Format = (CL_R, CL_UNSIGNED_INT8);
const FLOAT: Format = (CL_R, CL_FLOAT);

/// The last size serves as depth and as the number of layers, or the second for a 1D array.
fn description(image_type: cl_mem_object_type, size: [usize; 3]) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width: size[0],
        image_height: size[1],
        image_depth: size[2],
        image_array_size: size[if image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY { 1 } else { 2 }],
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

fn plane(width: usize, height: usize) -> cl_image_desc {
    description(CL_MEM_OBJECT_IMAGE2D, [width, height, 1])
}

fn create(
    rig: Rig,
    flags: cl_mem_flags,
    format: Format,
    description: cl_image_desc,
    host: *mut c_void,
) -> Result<cl_mem, cl_int> {
    let format = cl_image_format { image_channel_order: format.0, image_channel_data_type: format.1 };
    create!(clCreateImage(rig.context, flags, &format, &description, host))
}

fn blank(rig: Rig, format: Format, description: cl_image_desc) -> Result<cl_mem, cl_int> {
    create(rig, 0, format, description, null_mut())
}

fn holding<T>(rig: Rig, format: Format, description: cl_image_desc, pixels: &[T]) -> cl_mem {
    create(rig, CL_MEM_COPY_HOST_PTR, format, description, pixels.as_ptr().cast_mut().cast()).unwrap()
}

fn read(rig: Rig, image: cl_mem, origin: [usize; 3], region: [usize; 3]) -> Result<Vec<u8>, cl_int> {
    let pixel = query!(usize, clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE));
    let mut bytes = vec![0; pixel * region.iter().product::<usize>()];
    let (origin, region, host) = (origin.as_ptr(), region.as_ptr(), bytes.as_mut_ptr().cast());
    let code = call!(clEnqueueReadImage(
        rig.queue,
        image,
        CL_TRUE,
        origin,
        region,
        0,
        0,
        host,
        0,
        null(),
        null_mut()
    ));
    if code == CL_SUCCESS { Ok(bytes) } else { Err(code) }
}

fn fill(rig: Rig, image: cl_mem, color: [u32; 4], origin: [usize; 3], region: [usize; 3]) {
    let color = color.as_ptr().cast();
    ok!(clEnqueueFillImage(rig.queue, image, color, origin.as_ptr(), region.as_ptr(), 0, null(), null_mut()));
}

fn copy(rig: Rig, source: (cl_mem, [usize; 3]), target: (cl_mem, [usize; 3]), region: [usize; 3]) -> cl_int {
    let (from, to, region) = (source.1.as_ptr(), target.1.as_ptr(), region.as_ptr());
    call!(clEnqueueCopyImage(rig.queue, source.0, target.0, from, to, region, 0, null(), null_mut()))
}

fn run(rig: Rig, kernel: cl_kernel, handles: &[*mut c_void], global: &[usize]) {
    for (index, &handle) in (0..).zip(handles) {
        assert_eq!(set_argument(kernel, index, handle), CL_SUCCESS);
    }
    assert_eq!(rig.launch(kernel, global, &[]), CL_SUCCESS);
}

#[test]
fn bad_images_are_refused() {
    let rig = Rig::new();
    let refused = |format, description| blank(rig, format, description).unwrap_err();
    assert_eq!(refused((CL_R, CL_UNORM_SHORT_565), plane(2, 2)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    assert_eq!(refused((CL_RGB, CL_UNORM_SHORT_565), plane(2, 2)), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    assert_eq!(refused(BYTE, plane(0, 2)), CL_INVALID_IMAGE_SIZE);
    assert_eq!(refused(BYTE, plane(2, usize::MAX)), CL_INVALID_IMAGE_SIZE);
    assert_eq!(
        refused(BYTE, cl_image_desc { buffer: rig.buffer(&[0u8; 3]), ..plane(2, 2) }),
        CL_INVALID_IMAGE_SIZE
    );
    for description in [
        description(CL_MEM_OBJECT_BUFFER, [1; 3]),
        description(CL_MEM_OBJECT_IMAGE1D_BUFFER, [1; 3]),
        cl_image_desc { image_row_pitch: 8, ..plane(2, 2) },
        cl_image_desc { image_row_pitch: 9, buffer: rig.buffer(&[0u8; 64]), ..plane(2, 2) },
        cl_image_desc { num_mip_levels: 2, ..plane(2, 2) },
    ] {
        assert_eq!(refused(FLOAT, description), CL_INVALID_IMAGE_DESCRIPTOR);
    }
    assert_eq!(create!(clCreateSampler(rig.context, CL_TRUE, 0, CL_FILTER_NEAREST)), Err(CL_INVALID_VALUE));
}

#[test]
fn bad_commands_and_arguments_are_refused() {
    let rig = Rig::new();
    let (image, other) = (blank(rig, BYTE, plane(4, 4)).unwrap(), blank(rig, FLOAT, plane(4, 4)).unwrap());
    for (origin, region) in
        [([0; 3], [0, 1, 1]), ([1, 0, 0], [4, 1, 1]), ([0, 0, 1], [1; 3]), ([usize::MAX, 0, 0], [2, 1, 1])]
    {
        assert_eq!(read(rig, image, origin, region), Err(CL_INVALID_VALUE));
    }
    assert_eq!(copy(rig, (image, [0; 3]), (other, [0; 3]), [1; 3]), CL_IMAGE_FORMAT_MISMATCH);
    assert_eq!(copy(rig, (image, [0; 3]), (image, [1, 1, 0]), [2, 2, 1]), CL_MEM_COPY_OVERLAP);
    assert_eq!(copy(rig, (image, [0; 3]), (image, [2, 1, 0]), [2, 2, 1]), CL_SUCCESS);
    assert_eq!(copy(rig, (rig.buffer(&[0u8]), [0; 3]), (image, [0; 3]), [1; 3]), CL_INVALID_MEM_OBJECT);

    let kernel = rig.kernel("kernel void k(write_only image2d_t a, read_only image3d_t b, sampler_t c) {}");
    let read_only = create(rig, CL_MEM_READ_ONLY, BYTE, plane(1, 1), null_mut()).unwrap();
    assert_eq!(set_argument(kernel, 0, read_only), CL_INVALID_ARG_VALUE);
    assert_eq!(set_argument(kernel, 1, image), CL_INVALID_MEM_OBJECT);
    assert_eq!(set_argument(kernel, 2, image), CL_INVALID_SAMPLER);
}

#[test]
fn commands_follow_the_pitches_and_layers() {
    let rig = Rig::new();
    let bytes: Vec<u8> = (0..48).collect();
    let pitched = |image_type, size| cl_image_desc {
        image_row_pitch: 4,
        image_slice_pitch: 16,
        ..description(image_type, size)
    };
    let volume = holding(rig, BYTE, pitched(CL_MEM_OBJECT_IMAGE3D, [3, 3, 3]), &bytes);
    let rows = holding(rig, BYTE, pitched(CL_MEM_OBJECT_IMAGE1D_ARRAY, [3, 3, 1]), &bytes);
    assert_eq!(read(rig, volume, [1, 1, 1], [2, 1, 2]).unwrap(), [21, 22, 37, 38]);

    fill(rig, rows, [300, 0, 0, 0], [2, 0, 0], [1, 2, 1]);
    assert_eq!(copy(rig, (volume, [1, 0, 2]), (rows, [0, 1, 0]), [1, 2, 1]), CL_SUCCESS);
    assert_eq!(read(rig, rows, [0; 3], [3, 3, 1]).unwrap(), [0, 1, 255, 33, 17, 255, 37, 33, 34]);

    let (buffer, origin, region) = (rig.buffer(&[0u8; 5]), [1, 1, 0], [2, 2, 1]);
    let (origin, region) = (origin.as_ptr(), region.as_ptr());
    ok!(clEnqueueCopyImageToBuffer(rig.queue, rows, buffer, origin, region, 1, 0, null(), null_mut()));
    assert_eq!(rig.read::<u8>(buffer), [0, 17, 255, 33, 34]);
    ok!(clEnqueueCopyBufferToImage(rig.queue, buffer, volume, 0, origin, region, 0, null(), null_mut()));
    assert_eq!(read(rig, volume, [0, 1, 0], [3, 2, 1]).unwrap(), [4, 0, 17, 8, 255, 33]);
}

#[test]
fn images_share_the_memory_of_the_host_and_of_buffers() {
    let rig = Rig::new();
    let mut pixels = [0u8; 8];
    let pitched = cl_image_desc { image_row_pitch: 4, ..plane(2, 2) };
    let image = create(rig, CL_MEM_USE_HOST_PTR, BYTE, pitched, pixels.as_mut_ptr().cast()).unwrap();
    let (mut row, one) = (0, [1; 3].as_ptr());
    let corner = [1, 1, 0].as_ptr();
    let mapped = create!(clEnqueueMapImage(
        rig.queue,
        image,
        CL_TRUE,
        CL_MAP_READ,
        corner,
        one,
        &mut row,
        null_mut(),
        0,
        null(),
        null_mut()
    ));
    assert_eq!((mapped, row), (Ok((&raw mut pixels[5]).cast()), 4));

    let buffer = rig.buffer(&pixels);
    let view = blank(rig, BYTE, cl_image_desc { image_row_pitch: 4, buffer, ..plane(2, 2) }).unwrap();
    let kernel = rig.kernel(
        "kernel void k(write_only image2d_t image) {
            write_imageui(image, (int2)(get_global_id(0), get_global_id(1)) - 1, 7);
        }",
    );
    run(rig, kernel, &[view], &[20, 20]);
    assert_eq!(rig.read::<u8>(buffer), [7, 7, 0, 0, 7, 7, 0, 0], "writes outside the image are dropped");
}

#[test]
fn every_format_is_filled_and_written_alike_and_read_back() {
    let rig = Rig::new();
    let kernel = |suffix, color| {
        let text = format!(
            "kernel void k(read_write image1d_t image, global {color} *color) {{
                write_image{suffix}(image, 1, color[0]);
                color[0] = read_image{suffix}(image, 0);
            }}"
        );
        kernel_of(rig.program(&text, "-cl-std=CL3.0"))
    };
    let (floats, signed, unsigned) = (kernel("f", "float4"), kernel("i", "int4"), kernel("ui", "uint4"));
    let mut formats = Vec::from_iter(
        (0..64).map(|_| cl_image_format { image_channel_order: 0, image_channel_data_type: 0 }),
    );
    let mut count = 0;
    ok!(clGetSupportedImageFormats(
        rig.context,
        0,
        CL_MEM_OBJECT_IMAGE1D,
        64,
        formats.as_mut_ptr(),
        &mut count
    ));
    assert_eq!(count, 37);

    for format in &formats[..37] {
        let (order, channel_type) = (format.image_channel_order, format.image_channel_data_type);
        let bits = |color: [f32; 4]| color.map(f32::to_bits);
        let (wide, signs) = ([3, 70_000, 200, 9], |color: [i32; 4]| color.map(i32::cast_unsigned));
        let (given, signed_given) = (bits([2.0, -3.0, 0.0, 1.0]), signs([-70_000, 70_000, -5, 9]));
        let (kernel, color, mut expected) = match channel_type {
            CL_UNORM_INT8 | CL_UNORM_INT16 => (floats, given, bits([1.0, 0.0, 0.0, 1.0])),
            CL_SNORM_INT8 | CL_SNORM_INT16 => (floats, given, bits([1.0, -1.0, 0.0, 1.0])),
            CL_HALF_FLOAT | CL_FLOAT => (floats, given, given),
            CL_SIGNED_INT8 => (signed, signed_given, signs([-128, 127, -5, 9])),
            CL_SIGNED_INT16 => (signed, signed_given, signs([-32768, 32767, -5, 9])),
            CL_SIGNED_INT32 => (signed, signed_given, signed_given),
            CL_UNSIGNED_INT8 => (unsigned, wide, [3, 255, 200, 9]),
            CL_UNSIGNED_INT16 => (unsigned, wide, [3, 65535, 200, 9]),
            _ => (unsigned, wide, wide),
        };
        let channels = match order {
            CL_R => 1,
            CL_RG => 2,
            _ => 4,
        };
        let absent = [0, 0, 0, if kernel == floats { 1f32.to_bits() } else { 1 }];
        expected[channels..].copy_from_slice(&absent[channels..]);

        let image = blank(rig, (order, channel_type), description(CL_MEM_OBJECT_IMAGE1D, [2, 1, 1])).unwrap();
        let buffer = rig.buffer(&color);
        fill(rig, image, color, [0; 3], [1; 3]);
        run(rig, kernel, &[image, buffer], &[1]);
        assert_eq!(rig.read::<u32>(buffer), expected, "{order:#x} {channel_type:#x}");
        assert_eq!(read(rig, image, [0; 3], [1; 3]), read(rig, image, [1, 0, 0], [1; 3]));
    }
}

#[test]
fn samplers_from_the_host_and_from_the_source_address_and_filter() {
    let rig = Rig::new();
    let image = holding(rig, FLOAT, plane(4, 2), &[1f32, 2.0, 4.0, 8.0, 3.0, 4.0, 6.0, 10.0]);
    // In pixels: (-1.5, 0.5), (1, 0.5), (4, 0.5) and (1.5, 1).
    let places = [-0.375f32, 0.25, 0.25, 0.25, 1.0, 0.25, 0.375, 0.5];
    let modes = [
        ("CLAMP_TO_EDGE", CL_ADDRESS_CLAMP_TO_EDGE, [1.0, 2.0, 8.0, 4.0], [1.0, 1.5, 8.0, 3.0]),
        ("CLAMP", CL_ADDRESS_CLAMP, [0.0, 2.0, 0.0, 4.0], [0.0, 1.5, 4.0, 3.0]),
        ("REPEAT", CL_ADDRESS_REPEAT, [4.0, 2.0, 1.0, 4.0], [4.0, 1.5, 4.5, 3.0]),
        ("MIRRORED_REPEAT", CL_ADDRESS_MIRRORED_REPEAT, [2.0, 2.0, 8.0, 4.0], [2.0, 1.5, 8.0, 3.0f32]),
    ];
    for (addressing_name, addressing, nearest, linear) in modes {
        for (filter_name, filter, expected) in
            [("NEAREST", CL_FILTER_NEAREST, nearest), ("LINEAR", CL_FILTER_LINEAR, linear)]
        {
            let kernel = rig.kernel(&format!(
                "constant sampler_t own =
                    CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_{addressing_name} | CLK_FILTER_{filter_name};
                kernel void k(read_only image2d_t image, sampler_t given, global float2 *places) {{
                    global float2 *place = places + get_global_id(0);
                    *place = (float2)(read_imagef(image, own, *place).x, read_imagef(image, given, *place).x);
                }}"
            ));
            let sampler = create!(clCreateSampler(rig.context, CL_TRUE, addressing, filter)).unwrap();
            let buffer = rig.buffer(&places);
            run(rig, kernel, &[image, sampler, buffer], &[4]);
            let expected = expected.map(|value| [value; 2]).concat();
            assert_eq!(rig.read::<f32>(buffer), expected, "{addressing_name} {filter_name}");
        }
    }
}

#[test]
fn a_hot_kernel_still_takes_another_format() {
    let rig = Rig::new();
    let kernel = rig.kernel(
        "kernel void k(read_only image2d_t image, global float *out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            out[at.y * 512 + at.x] = read_imagef(image, at).x;
        }",
    );
    let (pixels, out) = (512 * 512, rig.buffer(&vec![0f32; 512 * 512]));
    let bytes = holding(rig, (CL_R, CL_UNORM_INT8), plane(512, 512), &vec![255u8; pixels]);
    let floats = holding(rig, FLOAT, plane(512, 512), &vec![0.5f32; pixels]);
    for (image, launches, expected) in [(bytes, 2000, 1.0), (floats, 1, 0.5)] {
        (0..launches).for_each(|_| run(rig, kernel, &[image, out], &[512, 512]));
        assert!(rig.read::<f32>(out) == vec![expected; pixels]);
    }
}
