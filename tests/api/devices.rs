//! The platform, the device and its partitions.

use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::support::{Rig, device, kernel_of, platform, set_argument};

const EQUALLY: isize = CL_DEVICE_PARTITION_EQUALLY as isize;
const BY_COUNTS: isize = CL_DEVICE_PARTITION_BY_COUNTS as isize;
const BY_AFFINITY: isize = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN as isize;

fn units(device: cl_device_id) -> isize {
    query!(cl_uint, clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS)) as isize
}

fn partition(device: cl_device_id, properties: &[isize]) -> Result<Vec<cl_device_id>, cl_int> {
    let mut count = 0;
    match call!(clCreateSubDevices(device, properties.as_ptr(), 0, null_mut(), &mut count)) {
        CL_SUCCESS => {}
        code => return Err(code),
    }
    let mut parts = vec![null_mut(); count as usize];
    ok!(clCreateSubDevices(device, properties.as_ptr(), count, parts.as_mut_ptr(), null_mut()));
    Ok(parts)
}

#[test]
fn the_platform_has_one_cpu() {
    assert_eq!(query_text!(clGetPlatformInfo(platform(), CL_PLATFORM_NAME)), "ferrocl");
    assert!(query_text!(clGetDeviceInfo(device(), CL_DEVICE_VERSION)).starts_with("OpenCL 3.1 "));
    assert_eq!(query!(cl_platform_id, clGetDeviceInfo(device(), CL_DEVICE_PLATFORM)), platform());
    for (device_type, code, expected) in [
        (CL_DEVICE_TYPE_ALL, CL_SUCCESS, 1),
        (CL_DEVICE_TYPE_DEFAULT, CL_SUCCESS, 1),
        (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, CL_SUCCESS, 1),
        (CL_DEVICE_TYPE_GPU, CL_DEVICE_NOT_FOUND, 0),
        (0, CL_INVALID_DEVICE_TYPE, 0),
        (CL_DEVICE_TYPE_CPU | 1 << 9, CL_INVALID_DEVICE_TYPE, 0),
    ] {
        let mut count = 7;
        assert_eq!(call!(clGetDeviceIDs(platform(), device_type, 0, null_mut(), &mut count)), code);
        assert_eq!(count, expected, "type {device_type:#x}");
    }
}

#[test]
fn a_listing_needs_an_output_with_room() {
    let list =
        |room, devices| call!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, room, devices, null_mut()));
    assert_eq!(list(1, null_mut()), CL_INVALID_VALUE);
    assert_eq!(list(0, &mut null_mut()), CL_INVALID_VALUE);
}

#[test]
fn a_query_checks_its_handle_name_and_room() {
    let mut bytes = [0xAAu8; 8];
    let place = bytes.as_mut_ptr().cast();
    let ask = |device, name, room| call!(clGetDeviceInfo(device, name, room, place, null_mut()));
    assert_eq!(ask(platform(), CL_DEVICE_TYPE, 8), CL_INVALID_DEVICE);
    assert_eq!(ask(Rig::new().context, CL_DEVICE_TYPE, 8), CL_INVALID_DEVICE);
    assert_eq!(ask(device(), 0x4000, 8), CL_INVALID_VALUE);
    assert_eq!(ask(device(), CL_DEVICE_TYPE, 7), CL_INVALID_VALUE);
    assert_eq!(bytes, [0xAA; 8]);
    ok!(clGetDeviceInfo(device(), CL_DEVICE_TYPE, 0, null_mut(), null_mut()));
}

#[test]
fn the_root_device_outlives_its_releases() {
    (0..3).for_each(|_| ok!(clReleaseDevice(device())));
    ok!(clRetainDevice(device()));
    assert_eq!(query!(cl_uint, clGetDeviceInfo(device(), CL_DEVICE_REFERENCE_COUNT)), 1);
}

#[test]
fn bad_partitions_are_refused() {
    let too_many = units(device()) + 1;
    for (properties, code) in [
        (&[0][..], CL_INVALID_VALUE),
        (&[0x1234, 1, 0], CL_INVALID_VALUE),
        (&[EQUALLY, 0], CL_INVALID_VALUE),
        (&[EQUALLY, 1, EQUALLY, 1, 0], CL_INVALID_VALUE),
        (&[BY_COUNTS, 0, 0], CL_INVALID_VALUE),
        (&[BY_AFFINITY, 1 << 20, 0], CL_INVALID_VALUE),
        (&[EQUALLY, too_many - 1, 0], CL_DEVICE_PARTITION_FAILED),
        (&[EQUALLY, too_many, 0], CL_INVALID_DEVICE_PARTITION_COUNT),
        (&[BY_COUNTS, too_many - 1, 1, 0, 0], CL_INVALID_DEVICE_PARTITION_COUNT),
        (&[BY_COUNTS, 2, -1, 0, 0], CL_INVALID_DEVICE_PARTITION_COUNT),
    ] {
        assert_eq!(partition(device(), properties), Err(code), "{properties:x?}");
    }
    assert_eq!(call!(clCreateSubDevices(device(), null(), 0, null_mut(), &mut 0)), CL_INVALID_VALUE);
}

#[test]
fn sub_devices_run_kernels_and_are_counted() {
    let all = units(device());
    if all == 1 {
        return assert_eq!(partition(device(), &[EQUALLY, 1, 0]), Err(CL_DEVICE_PARTITION_FAILED));
    }
    assert_eq!(partition(device(), &[EQUALLY, 1, 0]).unwrap().len(), all as usize);
    let scheme = [BY_COUNTS, 1, all - 1, 0, 0];
    let mut only = null_mut();
    assert_eq!(
        call!(clCreateSubDevices(device(), scheme.as_ptr(), 1, &mut only, null_mut())),
        CL_INVALID_VALUE
    );

    let parts = partition(device(), &scheme).unwrap();
    assert_eq!([units(parts[0]), units(parts[1])], [1, all - 1]);
    assert_eq!(query_all!(isize, clGetDeviceInfo(parts[0], CL_DEVICE_PARTITION_TYPE)).unwrap(), scheme);
    assert_eq!(query!(cl_device_id, clGetDeviceInfo(parts[0], CL_DEVICE_PARENT_DEVICE)), device());
    assert_eq!(partition(parts[0], &[EQUALLY, 1, 0]), Err(CL_DEVICE_PARTITION_FAILED));
    ok!(clRetainDevice(parts[0]));
    assert_eq!(query!(cl_uint, clGetDeviceInfo(parts[0], CL_DEVICE_REFERENCE_COUNT)), 2);
    (0..2).for_each(|_| ok!(clReleaseDevice(parts[0])));
    assert_eq!(call!(clReleaseDevice(parts[0])), CL_INVALID_DEVICE);

    let rig = Rig::on(parts[1]);
    let (kernel, data) =
        (rig.kernel("kernel void k(global int *x) { x[get_global_id(0)]++; }"), rig.buffer(&[4; 99]));
    set_argument(kernel, 0, data);
    assert_eq!(rig.launch(kernel, &[99], &[]), CL_SUCCESS);
    assert_eq!(rig.read::<i32>(data), [5; 99]);
    assert_eq!(create!(clCreateCommandQueue(rig.context, device(), 0)), Err(CL_INVALID_DEVICE));
}

#[test]
fn a_count_may_name_all_compute_units() {
    let all = units(device());
    let parts = partition(device(), &[BY_COUNTS, all, 0, 0]);
    if all == 1 {
        return assert_eq!(parts, Err(CL_DEVICE_PARTITION_FAILED));
    }
    let [whole] = parts.unwrap()[..] else { panic!("there is not one part") };
    assert_eq!(units(whole), all);
    assert!(crate::host::works(Rig::on(whole)));
}

#[test]
fn a_sub_device_uses_the_build_of_its_parent() {
    let Ok(parts) = partition(device(), &[EQUALLY, 1, 0]) else { return assert_eq!(units(device()), 1) };
    let context =
        create!(clCreateContext(null(), 2, [parts[0], device()].as_ptr(), None, null_mut())).unwrap();
    let rig = Rig { device: parts[0], context, queue: null_mut() }.with_queue(0);
    let program = rig.source("kernel void k() {}");
    ok!(clBuildProgram(program, 1, &device(), null(), None, null_mut()));
    let status = query!(cl_int, clGetProgramBuildInfo(program, rig.device, CL_PROGRAM_BUILD_STATUS));
    assert_eq!([status, rig.launch(kernel_of(program), &[1], &[])], [CL_BUILD_SUCCESS, CL_SUCCESS]);
    ok!(clFinish(rig.queue));
}
