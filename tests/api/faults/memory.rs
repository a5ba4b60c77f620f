//! Memory, address space and threads that run out.

use std::ffi::c_void;
use std::io::{self, Write};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, panic, process};

use cl_sys::*;

use super::{stores, storing};
use crate::events::{marker, status, tell_status};
use crate::host::works;
use crate::process::{
    OwnCache, eventually, holds_in_a_fork, limited, status_bytes, thread_states, watched_rig,
};
use crate::programs::from_binary;
use crate::support::{Rig, build, set_argument};
use crate::{alone, configure, mailbox};

/// Runs a test in a process without the harness's thread, which would not survive a lack of memory.
fn starved(body: fn()) {
    alone(|| {
        configure("FERROCL_VARIANTS", "quick");
        assert!(holds_in_a_fork(|| {
            // The harness would keep the message of a failure in the child's memory.
            panic::set_hook(Box::new(|failure| _ = writeln!(io::stderr(), "{failure}")));
            body();
            true
        }));
    });
}

/// Runs `body` while the process can get only this much more memory.
fn with_room<T>(bytes: usize, body: impl FnOnce() -> T) -> T {
    // No thread is just starting, which the C library would not survive either.
    eventually(|| thread_states(process::id()).iter().filter(|&&state| state != 'S').count() == 1);
    limited(libc::RLIMIT_DATA, status_bytes("VmData") + bytes, body)
}

/// Makes objects until one is refused. Their list has its room already.
fn make_all<T>(made: &mut Vec<T>, make: impl Fn() -> Result<T, cl_int>) -> cl_int {
    loop {
        assert!(made.len() < made.capacity(), "the limit has no effect");
        match make() {
            Ok(object) => made.push(object),
            Err(code) => return code,
        }
    }
}

#[test]
fn buffers_are_refused_before_they_outgrow_the_systems_memory() {
    starved(|| {
        let rig = Rig::new();
        // Untouched pages cost nothing, and Linux would promise any number of them.
        let size = query!(u64, clGetDeviceInfo(rig.device, CL_DEVICE_GLOBAL_MEM_SIZE)) as usize / 8;
        let (mut buffers, make) =
            (Vec::with_capacity(8), || create!(clCreateBuffer(rig.context, 0, size, null_mut())));
        assert_eq!(make_all(&mut buffers, make), CL_MEM_OBJECT_ALLOCATION_FAILURE);
        assert_eq!(call!(clSVMAlloc(rig.context, 0, size, 0)), null_mut());
        ok!(clReleaseMemObject(buffers[0]));
        assert!(make().is_ok() && stores(rig, 1));
    });
}

#[test]
fn objects_are_refused_when_memory_runs_out_and_made_again_after_releases() {
    starved(|| {
        let rig = Rig::new();
        assert!(works(rig));
        let mut made = Vec::with_capacity(1 << 20);
        let buffer = |size| create!(clCreateBuffer(rig.context, 0, size, null_mut()));
        type Kind<'a> = (&'a dyn Fn() -> Result<cl_mem, cl_int>, unsafe extern "system" fn(cl_mem) -> cl_int);
        let kinds: [Kind; 4] = [
            (&|| buffer(4 << 20), clReleaseMemObject),
            (&|| buffer(100), clReleaseMemObject),
            (&|| create!(clCreateUserEvent(rig.context)), clReleaseEvent),
            (&|| create!(clCreateCommandQueue(rig.context, rig.device, 0)), clReleaseCommandQueue),
        ];
        for (make, release) in kinds {
            with_room(16 << 20, || {
                let code = make_all(&mut made, make);
                // SAFETY: the function suits the handles.
                let released =
                    made.drain(..).filter(|&object| unsafe { release(object) } == CL_SUCCESS).count();
                assert!(
                    released > 0 && [CL_OUT_OF_HOST_MEMORY, CL_MEM_OBJECT_ALLOCATION_FAILURE].contains(&code)
                );
                assert!(make().is_ok());
            });
        }
        assert!(works(rig));
    });
}

#[test]
fn a_queue_that_has_filled_the_memory_still_runs() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn count(_: *mut c_void) {
        CALLS.fetch_add(1, Ordering::Relaxed);
    }
    starved(|| {
        let rig = Rig::new();
        assert!(works(rig));
        let (queue, gate, mut commands) = (rig.queue, rig.user_event(), Vec::with_capacity(1 << 20));
        let enqueue = || match call!(clEnqueueNativeKernel(
            queue,
            Some(count),
            null_mut(),
            0,
            0,
            null(),
            null(),
            1,
            &gate,
            null_mut()
        )) {
            CL_SUCCESS => Ok(0u8),
            code => Err(code),
        };
        with_room(16 << 20, || {
            assert_eq!(make_all(&mut commands, enqueue), CL_OUT_OF_HOST_MEMORY);
            ok!(clSetUserEventStatus(gate, CL_COMPLETE));
            ok!(clFinish(queue));
        });
        assert!(CALLS.load(Ordering::Relaxed) == commands.len() && works(rig));
    });
}

#[test]
fn a_host_that_has_taken_all_memory_gets_error_codes() {
    starved(|| {
        let rig = Rig::new();
        assert!(works(rig));
        let (program, mut hoard) = (rig.source(&storing(1)), Vec::with_capacity(1 << 20));
        let codes = with_room(1 << 20, || {
            for size in (1..=64).chain([4096]).rev() {
                make_all(&mut hoard, || {
                    // SAFETY: the blocks are only freed.
                    Some(unsafe { libc::malloc(16 * size) }).filter(|it| !it.is_null()).ok_or(0)
                });
            }
            let event = || create!(clCreateUserEvent(rig.context)).err();
            _ = event();
            let codes = (event(), call!(clBuildProgram(program, 0, null(), null(), None, null_mut())));
            // SAFETY: `malloc` gave them.
            hoard.drain(..).for_each(|block| unsafe { libc::free(block) });
            codes
        });
        assert_eq!(codes, (Some(CL_OUT_OF_HOST_MEMORY), CL_OUT_OF_HOST_MEMORY));
        assert!(build(program, "") == CL_SUCCESS && works(rig));
    });
}

#[test]
fn input_that_there_is_no_room_to_copy_is_refused() {
    starved(|| {
        let (rig, text) = (Rig::new(), " ".repeat(32 << 20));
        let (program, start, size) = (rig.source(&text), text.as_ptr(), text.len());
        limited(libc::RLIMIT_AS, status_bytes("VmSize") + (4 << 20), || {
            let codes = [
                create!(clCreateProgramWithSource(rig.context, 1, &start.cast(), &size)).unwrap_err(),
                create!(clCreateProgramWithIL(rig.context, start.cast(), size)).unwrap_err(),
                from_binary(rig, text.as_bytes()).unwrap_err(),
                build(program, ""),
                call!(clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, null_mut(), null_mut())),
            ];
            assert_eq!(codes, [CL_OUT_OF_HOST_MEMORY; 5]);
        });
        assert!(works(rig));
    });
}

#[test]
fn a_launch_without_room_for_its_private_memory_fails_alone() {
    starved(|| {
        let (rig, reasons) = watched_rig();
        let kernel = rig.kernel(
            "kernel void k(global int *x) {
                volatile int table[1 << 16];
                table[*x] = 1;
                barrier(CLK_GLOBAL_MEM_FENCE);
                x[1] = table[*x];
            }",
        );
        set_argument(kernel, 0, rig.buffer(&[0; 2]));
        let run = || [rig.launch(kernel, &[512], &[512]), call!(clFinish(rig.queue))].into_iter().min();
        assert_eq!(run(), Some(CL_SUCCESS));
        assert_eq!(with_room(8 << 20, run), Some(CL_OUT_OF_RESOURCES));
        assert!(reasons.next().contains("private memory"));
        assert_eq!(run(), Some(CL_SUCCESS));
    });
}

#[test]
fn commands_run_on_the_caller_while_there_are_no_threads() {
    starved(|| {
        // With a cache, a context starts no thread.
        let cache = OwnCache::new();
        fs::create_dir(cache.folder()).unwrap();
        let threads = || thread_states(process::id()).len();
        let rig = Rig::new().with_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        let gates = [rig.user_event(), rig.user_event()];
        // Each link makes two commands ready, and the chain goes on from the second.
        let link = |last, _| [(); 2].map(|()| marker(rig, &[last]).unwrap())[1];
        let ends = gates.map(|gate| (0..30_000).fold(gate, link));
        let before = threads();
        let (data, _told) = mailbox::<cl_int>();
        with_room(4 << 20, || {
            ok!(clSetUserEventStatus(gates[0], CL_COMPLETE));
            assert_eq!(
                call!(clSetEventCallback(ends[1], CL_COMPLETE, Some(tell_status), data)),
                CL_OUT_OF_RESOURCES
            );
        });
        assert_eq!((status(ends[0]), threads()), (CL_COMPLETE, before));
        ok!(clSetUserEventStatus(gates[1], CL_COMPLETE));
        assert!(threads() > before);
        ok!(clWaitForEvents(1, &ends[1]));
    });
}
