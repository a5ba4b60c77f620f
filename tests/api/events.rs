//! The order of commands, events and their callbacks.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::thread;

use cl_sys::*;

use crate::support::{Rig, pointer, set_argument};
use crate::{mailbox, tell};

pub const DOOMED: cl_int = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

pub fn status(event: cl_event) -> cl_int {
    query!(cl_int, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS))
}

fn fill(rig: Rig, buffer: cl_mem, value: u8, waits: &[cl_event]) -> cl_event {
    let (size, mut event) = (query!(usize, clGetMemObjectInfo(buffer, CL_MEM_SIZE)), null_mut());
    let (pattern, count) = ((&raw const value).cast(), waits.len() as cl_uint);
    ok!(clEnqueueFillBuffer(rig.queue, buffer, pattern, 1, 0, size, count, pointer(waits), &mut event));
    event
}

pub fn marker(rig: Rig, waits: &[cl_event]) -> Result<cl_event, cl_int> {
    let mut event = null_mut();
    match call!(clEnqueueMarkerWithWaitList(rig.queue, waits.len() as cl_uint, pointer(waits), &mut event)) {
        CL_SUCCESS => Ok(event),
        code => Err(code),
    }
}

pub extern "C" fn tell_status(_: cl_event, status: cl_int, mailbox: *mut c_void) {
    tell(mailbox, status);
}

#[test]
fn commands_advance_with_nobody_waiting_or_flushing() {
    let rig = Rig::new();
    let (other, buffer, gate) = (rig.with_queue(0), rig.buffer(&vec![0u8; 1 << 20]), rig.user_event());
    let first = fill(rig, buffer, 1, &[gate]);
    let (second, (data, statuses)) = (fill(other, buffer, 2, &[first]), mailbox::<cl_int>());
    for awaited in [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE] {
        ok!(clSetEventCallback(second, awaited, Some(tell_status), data));
    }
    ok!(clReleaseCommandQueue(other.queue));
    assert_eq!([status(gate), status(first), status(second)], [CL_SUBMITTED, CL_QUEUED, CL_QUEUED]);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!([statuses.next(), statuses.next(), statuses.next()], [CL_SUBMITTED, CL_RUNNING, CL_COMPLETE]);
    assert!(rig.read::<u8>(buffer).iter().all(|&byte| byte == 2));
}

#[test]
fn out_of_order_commands_pass_markers_but_not_barriers() {
    let rig = Rig::new().with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    let (buffer, gate) = (rig.buffer(&[0u8]), rig.user_event());
    fill(rig, buffer, 1, &[gate]);
    let all_so_far = marker(rig, &[]).unwrap();
    ok!(clWaitForEvents(1, &fill(rig, buffer, 2, &[])));
    ok!(clEnqueueBarrier(rig.queue));
    let last = fill(rig, buffer, 3, &[]);
    assert_eq!([status(all_so_far), status(last)], [CL_QUEUED; 2]);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clFinish(rig.queue));
    assert_eq!([status(all_so_far), status(last)], [CL_COMPLETE; 2]);
    assert_eq!(rig.read::<u8>(buffer), [3]);
}

#[test]
fn a_failure_follows_wait_lists_and_leaves_the_queue_usable() {
    let rig = Rig::new();
    let (buffer, gate, (data, statuses)) = (rig.buffer(&[0u8]), rig.user_event(), mailbox::<cl_int>());
    let first = fill(rig, buffer, 1, &[gate]);
    let unrelated = fill(rig, buffer, 2, &[]);
    let second = fill(rig, buffer, 3, &[first]);
    ok!(clSetEventCallback(gate, CL_COMPLETE, Some(tell_status), data));
    ok!(clSetUserEventStatus(gate, -42));
    assert_eq!(call!(clWaitForEvents(1, &second)), DOOMED);
    assert_eq!([statuses.next(), status(first), status(unrelated)], [-42, DOOMED, CL_COMPLETE]);
    let host = &mut 0u8 as *mut u8;
    assert_eq!(
        call!(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, 1, host.cast(), 1, &gate, null_mut())),
        DOOMED
    );
    assert_eq!(rig.read::<u8>(buffer), [2]);
}

#[test]
fn bad_uses_of_events_are_refused() {
    let rig = Rig::new();
    let (ours, foreign) = (rig.user_event(), Rig::new().user_event());
    assert_eq!(marker(rig, &[foreign]), Err(CL_INVALID_CONTEXT));
    assert_eq!(marker(rig, &[rig.context]), Err(CL_INVALID_EVENT_WAIT_LIST));
    assert_eq!(
        call!(clEnqueueMarkerWithWaitList(rig.queue, 1, null(), null_mut())),
        CL_INVALID_EVENT_WAIT_LIST
    );
    assert_eq!(call!(clWaitForEvents(2, [ours, foreign].as_ptr())), CL_INVALID_CONTEXT);
    assert_eq!(call!(clSetUserEventStatus(marker(rig, &[]).unwrap(), CL_COMPLETE)), CL_INVALID_EVENT);
    let set = |status| call!(clSetUserEventStatus(ours, status));
    assert_eq!(
        [CL_RUNNING, CL_COMPLETE, CL_COMPLETE].map(set),
        [CL_INVALID_VALUE, CL_SUCCESS, CL_INVALID_OPERATION]
    );
}

#[test]
fn times_are_ordered_and_only_profiling_queues_have_them() {
    let rig = Rig::new();
    let (profiled, buffer, gate) =
        (rig.with_queue(CL_QUEUE_PROFILING_ENABLE), rig.buffer(&[0u8]), rig.user_event());
    let event = fill(profiled, buffer, 1, &[gate]);
    for unavailable in [event, gate, fill(rig, buffer, 1, &[])] {
        let answer = query_all!(u64, clGetEventProfilingInfo(unavailable, CL_PROFILING_COMMAND_END));
        assert_eq!(answer, Err(CL_PROFILING_INFO_NOT_AVAILABLE));
    }
    let mut opened = 0;
    ok!(clGetHostTimer(rig.device, &mut opened));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    ok!(clWaitForEvents(1, &event));
    let time = |name| query!(u64, clGetEventProfilingInfo(event, name));
    let [queued, submit, start, end] =
        std::array::from_fn(|step| time(CL_PROFILING_COMMAND_QUEUED + step as u32));
    assert!([1, queued, opened, submit, start, end].is_sorted());
}

#[test]
fn long_chains_run_or_fail_without_recursion() {
    let rig = Rig::new();
    for (opening, expected) in [(Some(CL_COMPLETE), CL_COMPLETE), (Some(-1), DOOMED), (None, DOOMED)] {
        let gate = rig.user_event();
        let mut last = marker(rig, &[gate]).unwrap();
        for _ in 0..100_000 {
            let next = marker(rig, &[last]).unwrap();
            ok!(clReleaseEvent(std::mem::replace(&mut last, next)));
        }
        opening.inspect(|&opening| ok!(clSetUserEventStatus(gate, opening)));
        ok!(clReleaseEvent(gate));
        ok!(clFinish(rig.queue));
        assert_eq!(status(last), expected);
    }
}

#[test]
fn a_callback_may_enqueue_its_successor_and_take_the_callers_lock() {
    static RIG_AND_STEPS: Mutex<Option<(Rig, u32)>> = Mutex::new(None);
    extern "C" fn step(event: cl_event, _: cl_int, mailbox: *mut c_void) {
        ok!(clReleaseEvent(event));
        match RIG_AND_STEPS.lock().unwrap().as_mut().unwrap() {
            (_, 0) => tell(mailbox, ()),
            (rig, steps) => {
                *steps -= 1;
                ok!(clSetEventCallback(marker(*rig, &[]).unwrap(), CL_COMPLETE, Some(step), mailbox));
            }
        }
    }
    let (rig, (data, done)) = (Rig::new(), mailbox::<()>());
    let mut held = RIG_AND_STEPS.lock().unwrap();
    ok!(clSetEventCallback(marker(rig, &[]).unwrap(), CL_COMPLETE, Some(step), data));
    ok!(clFinish(rig.queue));
    *held = Some((rig, 100_000));
    drop(held);
    done.next();
}

#[test]
fn threads_that_share_an_in_order_queue_never_overlap_their_commands() {
    let rig = Rig::new();
    let (kernel, counter) = (rig.kernel("kernel void k(global int *x) { ++*x; }"), rig.buffer(&[0]));
    set_argument(kernel, 0, counter);
    let (queue, kernel) = (rig.queue as usize, kernel as usize);
    let enqueue = || {
        let (queue, kernel) = (queue as cl_command_queue, kernel as cl_kernel);
        for step in 0..5000 {
            let mut event = null_mut();
            let wanted = if step % 3 == 0 { &raw mut event } else { null_mut() };
            ok!(clEnqueueTask(queue, kernel, 0, null(), wanted));
            match step % 99 {
                0 => ok!(clWaitForEvents(1, &event)),
                1 => ok!(clFinish(queue)),
                _ => {}
            }
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(enqueue))));
    assert_eq!(rig.read::<i32>(counter), [20_000]);
}
