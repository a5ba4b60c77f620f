//! `cl_intel_unified_shared_memory`.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::thread;

use cl_sys::*;
use opencl_sys as intel;

use crate::support::{Rig, read_answer};

pub fn allocate(rig: Rig, flags: u64, size: usize, alignment: cl_uint) -> Result<*mut c_void, cl_int> {
    let (properties, mut code) = ([intel::CL_MEM_ALLOC_FLAGS_INTEL, flags, 0], 1);
    let start = extension!(clDeviceMemAllocINTEL as clDeviceMemAllocINTEL_t(rig.context, rig.device, properties.as_ptr(), size, alignment, &mut code));
    if code == CL_SUCCESS { Ok(start) } else { Err(code) }
}

fn ask<T: Copy + Default>(rig: Rig, address: *mut c_void, name: cl_uint) -> T {
    let answer = read_answer(
        |room, value, size| extension!(clGetMemAllocInfoINTEL as clGetMemAllocInfoINTEL_t(rig.context, address, name, room, value, size)),
    );
    answer.unwrap()[0]
}

pub fn free(rig: Rig, address: *mut c_void) -> cl_int {
    extension!(clMemBlockingFreeINTEL as clMemBlockingFreeINTEL_t(rig.context, address))
}

fn fill(rig: Rig, address: *mut c_void, after: cl_event) -> cl_event {
    let (pattern, mut event) = (7i32, null_mut());
    let code = extension!(clEnqueueMemFillINTEL as clEnqueueMemFillINTEL_t(rig.queue, address, (&raw const pattern).cast(), 4, 16, 1, &after, &mut event));
    assert_eq!(code, CL_SUCCESS);
    event
}

#[test]
fn allocations_are_checked_and_described() {
    let rig = Rig::new();
    assert_eq!(allocate(rig, 0, 0, 0), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(allocate(rig, 0, 8, 3), Err(CL_INVALID_VALUE));
    assert_eq!(
        allocate(rig, intel::CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 8, 0),
        Err(CL_INVALID_PROPERTY)
    );
    let start = allocate(rig, intel::CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 100, 64).unwrap();
    let inside = start.wrapping_byte_add(99);
    assert_eq!(ask::<u32>(rig, inside, intel::CL_MEM_ALLOC_TYPE_INTEL), intel::CL_MEM_TYPE_DEVICE_INTEL);
    let names = [
        intel::CL_MEM_ALLOC_BASE_PTR_INTEL,
        intel::CL_MEM_ALLOC_SIZE_INTEL,
        intel::CL_MEM_ALLOC_DEVICE_INTEL,
        intel::CL_MEM_ALLOC_FLAGS_INTEL as u32,
    ];
    assert_eq!(names.map(|name| ask::<usize>(rig, inside, name)), [start.addr(), 100, rig.device.addr(), 1]);
    assert_eq!(
        [inside, start, start, null_mut()].map(|address| free(rig, address)),
        [CL_INVALID_VALUE, CL_SUCCESS, CL_INVALID_VALUE, CL_SUCCESS]
    );
    assert_eq!(ask::<u32>(rig, inside, intel::CL_MEM_ALLOC_TYPE_INTEL), intel::CL_MEM_TYPE_UNKNOWN_INTEL);
}

#[test]
fn a_fill_a_kernel_and_a_copy_meet_in_one_allocation() {
    let (rig, mut numbers) = (Rig::new(), [0; 4]);
    let (start, ready) = (allocate(rig, 0, 16, 0).unwrap(), rig.user_event());
    let kernel = rig.kernel("kernel void k(global int *x) { x[get_global_id(0)] += get_global_id(0); }");
    fill(rig, start, ready);
    assert_eq!(
        extension!(clSetKernelArgMemPointerINTEL as clSetKernelArgMemPointerINTEL_t(kernel, 0, start)),
        CL_SUCCESS
    );
    assert_eq!(rig.launch(kernel, &[4], &[]), CL_SUCCESS);
    ok!(clSetUserEventStatus(ready, CL_COMPLETE));
    let code = extension!(clEnqueueMemcpyINTEL as clEnqueueMemcpyINTEL_t(rig.queue, CL_TRUE, numbers.as_mut_ptr().cast(), start, 16, 0, null(), null_mut()));
    assert_eq!((code, numbers), (CL_SUCCESS, [7, 8, 9, 10]));
}

#[test]
fn a_blocking_free_waits_for_the_commands_that_use_the_memory_and_for_no_others() {
    let rig = Rig::new();
    let [used, idle] = [(); 2].map(|()| allocate(rig, 0, 16, 0).unwrap());
    let ready = rig.user_event();
    let (filled, ready) = (fill(rig, used, ready), ready.addr());
    assert_eq!(free(rig, idle), CL_SUCCESS);
    thread::spawn(move || ok!(clSetUserEventStatus(ready as cl_event, CL_COMPLETE)));
    assert_eq!(free(rig, used), CL_SUCCESS);
    assert_eq!(query!(cl_int, clGetEventInfo(filled, CL_EVENT_COMMAND_EXECUTION_STATUS)), CL_COMPLETE);
}
