//! The driver as a guest: what its library brings into a process, and what the process may do to it.

use std::process::Command;
use std::ptr::{null, null_mut};
use std::{env, fs, thread};

use cl_sys::*;
use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, Object, elf};

use crate::support::{Rig, device, library, set_argument};

/// Runs the calling test again in a process of its own, where it runs `body`.
fn alone(body: impl FnOnce()) {
    const MARK: &str = "FERROCL_TEST_ALONE";
    if env::var_os(MARK).is_some() {
        return body();
    }
    let mut test = Command::new(env::current_exe().unwrap());
    let output = test.args(["--exact", thread::current().name().unwrap()]).env(MARK, "1").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("running 1 test"), "{}: {text}", output.status);
}

/// Enqueues enough work to need the workers, and returns the buffer that will hold `launches` in each cell.
fn count_up(rig: Rig, launches: usize) -> cl_mem {
    let (kernel, data) = (
        rig.kernel("kernel void k(global int *x) { x[get_global_id(0)]++; }"),
        rig.buffer(&vec![0; 1 << 20]),
    );
    set_argument(kernel, 0, data);
    (0..launches).for_each(|_| assert_eq!(rig.launch(kernel, &[1 << 20], &[]), CL_SUCCESS));
    data
}

fn works(rig: Rig) -> bool {
    rig.read::<i32>(count_up(rig, 3)).iter().all(|&cell| cell == 3)
}

#[test]
fn the_library_is_small_and_self_contained() {
    let bytes = fs::read(library()).unwrap();
    assert!(cfg!(debug_assertions) || bytes.len() < 5_000_000, "the library has {} bytes", bytes.len());
    let file = ElfFile64::<Endianness>::parse(&*bytes).unwrap();
    let mut exports: Vec<_> =
        file.exports().unwrap().iter().map(|export| export.name().escape_ascii().to_string()).collect();
    exports.sort();
    assert_eq!(exports, ["clGetExtensionFunctionAddress", "clGetPlatformInfo", "clIcdGetPlatformIDsKHR"]);

    let (sections, endian) = (file.elf_section_table(), file.endian());
    let (entries, strings) = sections.dynamic(endian, &*bytes).unwrap().unwrap();
    let strings = sections.strings(endian, &*bytes, strings).unwrap();
    let tagged = |tag| entries.iter().filter(move |entry| entry.tag32(endian) == Some(tag));
    let needed: Vec<_> = tagged(elf::DT_NEEDED)
        .map(|entry| entry.string(endian, strings).unwrap().escape_ascii().to_string())
        .collect();
    let is_basic = |name: &String| {
        ["libc.", "libm.", "libgcc_s.", "ld-linux"].iter().any(|basic| name.starts_with(basic))
    };
    assert!(!needed.is_empty() && needed.iter().all(is_basic), "it needs {needed:?}");
    assert!(tagged(elf::DT_FLAGS_1).any(|entry| entry.d_val(endian) & u64::from(elf::DF_1_NODELETE) != 0));
}

#[test]
fn listing_devices_starts_no_thread() {
    alone(|| {
        let threads = || fs::read_dir("/proc/self/task").unwrap().count();
        let before = threads();
        assert_ne!(query_text!(clGetDeviceInfo(device(), CL_DEVICE_NAME)), "");
        assert_eq!(threads(), before);
    });
}

#[test]
fn a_released_handle_gives_an_error_even_after_others_were_made() {
    alone(|| {
        let rig = Rig::new();
        let (buffer, event) = (rig.buffer(&[0]), rig.user_event());
        ok!(clReleaseMemObject(buffer));
        ok!(clReleaseEvent(event));
        (0..50).for_each(|_| assert_ne!(rig.buffer(&[0]), buffer));
        assert_eq!(call!(clReleaseMemObject(buffer)), CL_INVALID_MEM_OBJECT);
        assert_eq!(
            call!(clEnqueueMarkerWithWaitList(rig.queue, 1, &event, null_mut())),
            CL_INVALID_EVENT_WAIT_LIST
        );
    });
}

#[test]
fn a_forked_child_makes_its_own_context_while_the_parent_is_busy() {
    alone(|| {
        let rig = Rig::new();
        assert!(works(rig));
        count_up(rig, 100);
        let mut status = -1;
        // SAFETY: the child uses only the driver and the allocator, and leaves without unwinding.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(60);
                libc::_exit(i32::from(!std::panic::catch_unwind(|| works(Rig::new())).unwrap_or(false)));
            }
            libc::waitpid(child, &mut status, 0);
        }
        assert_eq!(status, 0);
        assert!(works(rig));
    });
}

#[test]
fn a_process_may_exit_with_work_in_flight() {
    alone(|| {
        let rig = Rig::new();
        assert!(works(rig));
        count_up(rig, 10_000);
        ok!(clEnqueueMarkerWithWaitList(rig.queue, 0, null(), null_mut()));
        std::process::exit(0);
    });
}
