//! Contexts, queues, and the life of handles.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::support::{Rig, device, platform};
use crate::{mailbox, tell};

#[test]
fn context_properties_are_checked_and_kept() {
    let (name, ours) = (CL_CONTEXT_PLATFORM as isize, platform() as isize);
    let with =
        |properties: &[isize]| create!(clCreateContext(properties.as_ptr(), 1, &device(), None, null_mut()));
    assert_eq!(with(&[name, ours, name, ours, 0]), Err(CL_INVALID_PROPERTY));
    assert_eq!(with(&[name, ours, 0x7777, 1, 0]), Err(CL_INVALID_PROPERTY));
    let context = with(&[name, ours, 0]).unwrap();
    assert_eq!(query_all!(isize, clGetContextInfo(context, CL_CONTEXT_PROPERTIES)).unwrap(), [name, ours, 0]);
}

#[test]
fn a_repeated_device_counts_once() {
    let context = create!(clCreateContext(null(), 2, [device(); 2].as_ptr(), None, null_mut())).unwrap();
    assert_eq!(query!(cl_device_id, clGetContextInfo(context, CL_CONTEXT_DEVICES)), device());
}

#[test]
fn an_error_tells_the_context_its_reason() {
    extern "C" fn notify(message: *const c_char, _: *const c_void, _: usize, mailbox: *mut c_void) {
        // SAFETY: the driver passes a string.
        tell(mailbox, unsafe { CStr::from_ptr(message) }.to_str().unwrap().to_owned());
    }
    let (data, messages) = mailbox::<String>();
    assert_eq!(create!(clCreateContext(null(), 1, &device(), None, data)), Err(CL_INVALID_VALUE));
    let context = create!(clCreateContext(null(), 1, &device(), Some(notify), data)).unwrap();
    assert_eq!(create!(clCreateBuffer(context, 1 << 40, 4, null_mut())), Err(CL_INVALID_VALUE));
    let expected = "clCreateBuffer: CL_INVALID_VALUE: the memory flags 0x10000000000 have unknown bits";
    assert_eq!(messages.next(), expected);
}

#[test]
fn a_context_lives_while_a_queue_holds_it() {
    let rig = Rig::new();
    ok!(clReleaseContext(rig.context));
    assert_eq!(call!(clReleaseContext(rig.context)), CL_INVALID_CONTEXT);
    assert_eq!(query!(cl_context, clGetCommandQueueInfo(rig.queue, CL_QUEUE_CONTEXT)), rig.context);
    ok!(clRetainContext(rig.context));
    ok!(clReleaseCommandQueue(rig.queue));
    assert_eq!(query!(cl_uint, clGetContextInfo(rig.context, CL_CONTEXT_REFERENCE_COUNT)), 1);
}

#[test]
fn a_handle_of_another_kind_or_none_at_all_gives_that_kinds_error() {
    let rig = Rig::new();
    assert_eq!(call!(clFinish(rig.context)), CL_INVALID_COMMAND_QUEUE);
    assert_eq!(call!(clRetainMemObject(rig.queue)), CL_INVALID_MEM_OBJECT);
    assert_eq!(call!(clRetainEvent(rig.queue)), CL_INVALID_EVENT);
    assert_eq!(call!(clRetainProgram(rig.queue)), CL_INVALID_PROGRAM);
    assert_eq!(call!(clRetainKernel(rig.queue)), CL_INVALID_KERNEL);
    for wild in [0x1234 as *mut c_void, rig.device.wrapping_byte_add(8)] {
        assert_eq!(create!(clCreateCommandQueue(rig.context, wild, 0)), Err(CL_INVALID_DEVICE));
    }
}

#[test]
fn queue_properties_are_checked() {
    let rig = Rig::new();
    let name = CL_QUEUE_PROPERTIES.into();
    let with = |properties: &[cl_queue_properties]| {
        create!(clCreateCommandQueueWithProperties(rig.context, rig.device, properties.as_ptr()))
    };
    let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    assert_eq!(with(&[name, 1 << 20, 0]), Err(CL_INVALID_VALUE));
    assert_eq!(with(&[name, 0, name, 0, 0]), Err(CL_INVALID_VALUE));
    assert_eq!(with(&[name, CL_QUEUE_ON_DEVICE, 0]), Err(CL_INVALID_VALUE));
    assert_eq!(with(&[name, on_device, 0]), Err(CL_INVALID_QUEUE_PROPERTIES));
    let queue = with(&[name, CL_QUEUE_PROFILING_ENABLE, 0]).unwrap();
    assert_eq!(query!(u64, clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES)), CL_QUEUE_PROFILING_ENABLE);
}

#[test]
fn absent_features_are_refused() {
    let rig = Rig::new();
    assert_eq!(query!(u32, clGetDeviceInfo(rig.device, CL_DEVICE_MAX_PIPE_ARGS)), 0);
    assert_eq!(create!(clCreatePipe(rig.context, 0, 4, 4, null())), Err(CL_INVALID_OPERATION));
}
