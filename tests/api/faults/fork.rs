//! A host that forks, exits or unloads the driver at a bad moment.

use std::ffi::CString;
use std::os::unix::ffi::OsStringExt;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, OnceLock};
use std::thread;

use cl_sys::*;

use super::stores;
use crate::events::{marker, tell_status};
use crate::host::{count_up, works};
use crate::process::{OwnCache, holds_in_a_fork, watched_rig};
use crate::support::{Rig, device, library};
use crate::{alone, configure, mailbox};

#[test]
fn a_child_inherits_idle_queues_and_is_refused_busy_ones() {
    alone(|| {
        let ((idle, reasons), (data, told)) = (watched_rig(), mailbox::<cl_int>());
        let (busy, gate) = (idle.with_queue(0), idle.user_event());
        let watch = |event| ok!(clSetEventCallback(event, CL_COMPLETE, Some(tell_status), data));
        watch(gate);
        let last = marker(busy, &[gate]).unwrap();
        assert!(holds_in_a_fork(|| {
            assert_eq!(call!(clFinish(busy.queue)), CL_OUT_OF_RESOURCES);
            assert!(reasons.next().contains("forked"));
            assert_eq!(call!(clWaitForEvents(1, &last)), CL_OUT_OF_RESOURCES);
            assert_eq!([marker(busy, &[]), marker(idle, &[last])], [Err(CL_OUT_OF_RESOURCES); 2]);
            watch(marker(idle, &[]).unwrap());
            told.next() == CL_COMPLETE && works(idle)
        }));
        ok!(clSetUserEventStatus(gate, CL_COMPLETE));
        assert!(works(busy) && told.next() == CL_COMPLETE);
    });
}

#[test]
fn a_host_may_fork_while_its_other_threads_are_in_the_driver() {
    fn round_trip() -> bool {
        let rig = Rig::new();
        let buffer = rig.buffer(&[3]);
        let is_right = rig.read::<i32>(buffer) == [3];
        ok!(clReleaseMemObject(buffer));
        ok!(clReleaseCommandQueue(rig.queue));
        ok!(clReleaseContext(rig.context));
        is_right
    }
    alone(|| {
        assert!(works(Rig::new()));
        let is_done = AtomicBool::new(false);
        let repeat = |work: fn() -> bool| {
            while !is_done.load(Ordering::Relaxed) {
                assert!(work())
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| repeat(round_trip));
            scope.spawn(|| repeat(|| call!(clRetainDevice(device())) == CL_SUCCESS));
            let all_work = (0..100).all(|_| holds_in_a_fork(round_trip));
            is_done.store(true, Ordering::Relaxed);
            assert!(all_work);
        });
    });
}

#[test]
fn threads_may_make_the_first_calls_at_once() {
    alone(|| {
        let (_cache, start) = (OwnCache::new(), &Barrier::new(12));
        let first_calls = |value| {
            start.wait();
            assert!(stores(Rig::new(), value));
        };
        thread::scope(|scope| (0..12).for_each(|index| drop(scope.spawn(move || first_calls(index % 6)))));
    });
}

#[test]
fn a_process_may_exit_while_it_compiles_and_use_the_driver_on_its_way_out() {
    static RIG: OnceLock<Rig> = OnceLock::new();
    extern "C" fn at_exit() {
        assert!(works(*RIG.get().unwrap()));
        count_up(*RIG.get().unwrap(), 1000);
    }
    alone(|| {
        configure("FERROCL_CACHE_MIB", "0");
        let rig = *RIG.get_or_init(Rig::new);
        assert!(works(rig));
        assert_eq!(rig.with_queue(0).launch(rig.kernel("kernel void k(void) {}"), &[1], &[]), CL_SUCCESS);
        // SAFETY: the handler is a plain function.
        unsafe { libc::atexit(at_exit) };
        std::process::exit(0);
    });
}

#[test]
fn the_library_may_be_closed_with_work_in_flight() {
    alone(|| {
        let rig = Rig::new();
        let (data, path) = (count_up(rig, 100), CString::new(library().into_os_string().into_vec()).unwrap());
        // SAFETY: the second close gives up the loader's reference, as a loader that is unloaded does.
        unsafe {
            let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD);
            assert_ne!(handle, null_mut());
            assert_eq!([libc::dlclose(handle), libc::dlclose(handle)], [0; 2]);
        }
        assert!(rig.read::<i32>(data).iter().all(|&cell| cell == 100));
    });
}
