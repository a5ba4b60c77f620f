//! The driver as a guest: what its library brings into a process, and what the process may do to it.

use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;
use std::ptr::{null, null_mut};
use std::time::Duration;
use std::{fs, thread};

use cl_sys::*;
use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, Object, elf};

use crate::process::{deny_system_call, holds_in_a_fork};
use crate::support::{Rig, device, library, set_argument};
use crate::{alone, configure};

/// Enqueues enough work to need the workers, and returns the buffer that will hold `launches` in each cell.
pub fn count_up(rig: Rig, launches: usize) -> cl_mem {
    let (kernel, data) = (
        rig.kernel("kernel void k(global int *x) { x[get_global_id(0)]++; }"),
        rig.buffer(&vec![0; 1 << 20]),
    );
    set_argument(kernel, 0, data);
    (0..launches).for_each(|_| assert_eq!(rig.launch(kernel, &[1 << 20], &[]), CL_SUCCESS));
    data
}

pub fn works(rig: Rig) -> bool {
    rig.read::<i32>(count_up(rig, 3)).iter().all(|&cell| cell == 3)
}

/// The descriptors of this process's sockets. A test that runs alone has only those to compilers.
pub fn sockets() -> Vec<i32> {
    let entries = fs::read_dir("/proc/self/fd").unwrap().flatten();
    let sockets =
        entries.filter(|entry| fs::metadata(entry.path()).is_ok_and(|file| file.file_type().is_socket()));
    sockets.map(|entry| entry.file_name().to_str().unwrap().parse().unwrap()).collect()
}

/// A context in a process without a cache, whose compiler has done some work.
pub fn uncached_rig() -> Rig {
    configure("FERROCL_CACHE_MIB", "0");
    configure("FERROCL_VARIANTS", "quick");
    let rig = Rig::new();
    assert!(works(rig) && !sockets().is_empty());
    rig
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
fn only_a_library_with_assertions_checks_the_order_of_locks() {
    let is_for_tests = cfg!(debug_assertions) || library().parent().unwrap().ends_with("assertions");
    let (bytes, complaint) = (fs::read(library()).unwrap(), b"lock out of order");
    assert_eq!(bytes.windows(complaint.len()).any(|window| window == complaint), is_for_tests);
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
        assert!(holds_in_a_fork(|| works(Rig::new())));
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

#[test]
fn a_warm_cache_needs_no_compiler() {
    alone(|| {
        configure("FERROCL_VARIANTS", "quick");
        assert!(holds_in_a_fork(|| works(Rig::new())));
        assert!(works(Rig::new()));
        assert_eq!(sockets(), []);
    });
}

#[test]
fn a_kernel_that_has_arguments_is_compiled_ahead_of_its_launch() {
    let code_mappings =
        || fs::read_to_string("/proc/self/maps").unwrap().matches("r-xp 00000000 00:00 0 ").count();
    alone(|| {
        // Only a kernel's first run guesses, so the cache must have no record of it.
        configure("FERROCL_CACHE_MIB", "0");
        let (rig, before) = (Rig::new(), code_mappings());
        let (kernel, data) = (rig.kernel("kernel void k(global int *x) { *x = 7; }"), rig.buffer(&[0]));
        set_argument(kernel, 0, data);
        let mut polls = (0..6000).inspect(|_| thread::sleep(Duration::from_millis(10)));
        assert!(polls.any(|_| code_mappings() > before));
        assert_eq!(rig.launch(kernel, &[1], &[]), CL_SUCCESS);
        assert_eq!((rig.read::<i32>(data), code_mappings()), (vec![7], before + 1));
    });
}

#[test]
fn the_compiler_is_no_child_of_the_host_and_is_replaced_when_it_goes() {
    alone(|| {
        let rig = uncached_rig();
        // SAFETY: the calls take no memory, and the sockets stay open.
        unsafe {
            assert_eq!(libc::waitpid(-1, null_mut(), libc::WNOHANG), -1);
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            sockets().into_iter().for_each(|socket| assert_eq!(libc::shutdown(socket, libc::SHUT_RDWR), 0));
        }
        rig.kernel("kernel void k(void) {}");
    });
}

#[test]
fn a_descriptor_that_the_host_has_reused_is_left_alone() {
    alone(|| {
        let (rig, file) = (uncached_rig(), tempfile::tempfile().unwrap());
        let reused = sockets();
        // SAFETY: taking the driver's descriptors is what this test is about.
        reused.iter().for_each(|&socket| assert_eq!(unsafe { libc::dup2(file.as_raw_fd(), socket) }, socket));
        rig.kernel("kernel void k(void) {}");
        for descriptor in reused {
            let metadata = fs::metadata(format!("/proc/self/fd/{descriptor}")).unwrap();
            assert!(metadata.is_file() && metadata.len() == 0);
        }
    });
}

#[test]
fn kernels_run_where_memory_may_not_become_executable() {
    alone(|| {
        deny_system_call(libc::SYS_mprotect, libc::PROT_EXEC as u32, libc::EPERM);
        assert!(works(Rig::new()));
    });
}

#[test]
fn the_compiler_keeps_no_descriptor_of_the_host_even_without_close_range() {
    alone(|| {
        deny_system_call(libc::SYS_close_range, 0, libc::ENOSYS);
        let (mut reader, writer) = UnixStream::pair().unwrap();
        // SAFETY: the descriptor is open. This lets programs inherit it.
        assert_eq!(unsafe { libc::fcntl(writer.as_raw_fd(), libc::F_SETFD, 0) }, 0);
        uncached_rig();
        drop(writer);
        reader.set_nonblocking(true).unwrap();
        assert_eq!(reader.read(&mut [0]).unwrap(), 0);
    });
}
