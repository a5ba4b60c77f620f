//! Callbacks that call the driver again.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::events::{marker, tell_status};
use crate::mailbox;
use crate::support::Rig;

#[test]
fn a_callback_may_release_its_event_and_fail_another() {
    extern "C" fn hand_over(event: cl_event, status: cl_int, next: *mut c_void) {
        ok!(clReleaseEvent(event));
        ok!(clSetUserEventStatus(next, status - 42));
    }
    let (rig, (data, told)) = (Rig::new(), mailbox::<cl_int>());
    let (first, second) = (rig.user_event(), rig.user_event());
    ok!(clSetEventCallback(first, CL_COMPLETE, Some(hand_over), second));
    ok!(clSetEventCallback(second, CL_COMPLETE, Some(tell_status), data));
    ok!(clSetUserEventStatus(first, CL_COMPLETE));
    assert_eq!(told.next(), -42);
}

#[test]
fn a_destructor_may_enqueue_behind_the_command_that_held_its_buffer_last() {
    extern "C" fn enqueue(_: cl_mem, data: *mut c_void) {
        // SAFETY: the test leaks this pair.
        let (rig, mailbox) = unsafe { *data.cast::<(Rig, *mut c_void)>() };
        ok!(clSetEventCallback(marker(rig, &[]).unwrap(), CL_COMPLETE, Some(tell_status), mailbox));
    }
    let (rig, (data, told)) = (Rig::new(), mailbox::<cl_int>());
    let (gate, buffer) = (rig.user_event(), rig.buffer(&[0; 2]));
    ok!(clSetMemObjectDestructorCallback(buffer, Some(enqueue), Box::into_raw(Box::new((rig, data))).cast()));
    marker(rig, &[gate]).unwrap();
    ok!(clEnqueueCopyBuffer(rig.queue, buffer, buffer, 0, 4, 4, 0, null(), null_mut()));
    ok!(clReleaseMemObject(buffer));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(told.next(), CL_COMPLETE);
}
