//! A compiler that is missing, foreign, dying or stuck, and a host that takes the descriptors to it.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use cl_sys::*;
use ferrocl_protocol::handshake::BuildId;
use tempfile::TempDir;

use super::{stores, storing};
use crate::host::{sockets, uncached_rig, works};
use crate::process::{
    OwnCache, eventually, fork, holds_in_a_fork, limited, succeeds, thread_states, watched_rig,
};
use crate::programs::result;
use crate::support::{LIBRARY, Rig, build, library, set_argument};
use crate::{alone, configure};

/// The driver in a folder of its own, so that its compiler is no other test's.
struct Installation {
    folder: TempDir,
    original: PathBuf,
    _cache: OwnCache,
}

impl Installation {
    /// It has no compiler yet.
    fn new() -> Self {
        let (built, cache) = (library(), OwnCache::new());
        // Without this folder a context would start a compiler ahead of need.
        fs::create_dir(cache.folder()).unwrap();
        let folder = tempfile::tempdir_in(built.parent().unwrap()).unwrap();
        let copy = folder.path().join("libferrocl.so");
        fs::hard_link(&built, &copy).unwrap();
        configure(LIBRARY, copy.to_str().unwrap());
        Self { folder, original: built.with_file_name("ferrocl"), _cache: cache }
    }

    fn compiler(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("ferrocl")
    }

    fn restore(&self) {
        _ = fs::remove_file(self.compiler());
        fs::hard_link(&self.original, self.compiler()).unwrap();
    }

    /// It names this process as the one that answers.
    fn greeting(&self) -> Vec<u8> {
        [&BuildId::of_compiler(&self.original).unwrap().0[..], &std::process::id().to_le_bytes()].concat()
    }

    /// Puts a script in the compiler's place that writes these bytes, and then runs `ending` on the requests.
    fn impersonate(&self, bytes: &[u8], ending: &str) {
        let path = self.compiler();
        _ = fs::remove_file(&path);
        fs::write(path.with_extension("says"), bytes).unwrap();
        fs::write(&path, format!("#!/bin/sh\nexec 3<&0\n(cat \"$0.says\" >&3; {ending} <&3) &\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o700)).unwrap();
    }

    fn processes(&self) -> Vec<libc::pid_t> {
        let (processes, folder) =
            (fs::read_dir("/proc").unwrap().flatten(), self.folder.path().canonicalize().unwrap());
        let ours = processes
            .filter(|it| fs::read_link(it.path().join("exe")).is_ok_and(|path| path.starts_with(&folder)));
        ours.map(|it| it.file_name().to_str().unwrap().parse().unwrap()).collect()
    }

    fn signal(&self, signal: libc::c_int) {
        // SAFETY: the processes run this installation's file, so this test's driver started them.
        let reaches = |id: &libc::pid_t| unsafe { libc::kill(*id, signal) } == 0;
        assert_ne!(self.processes().into_iter().filter(reaches).count(), 0);
    }

    /// Runs `action` while the compiler holds a request of `work`, which it cannot answer before.
    fn during_request<T: Send>(&self, work: impl FnOnce() -> T + Send, action: impl FnOnce()) -> T {
        let [socket] = sockets()[..] else { panic!("there is not one compiler") };
        self.signal(libc::SIGSTOP);
        eventually(|| self.processes().into_iter().flat_map(thread_states).all(|state| state == 'T'));
        thread::scope(|scope| {
            let worker = scope.spawn(work);
            eventually(|| {
                let mut unread = 0;
                // SAFETY: the request writes one integer.
                unsafe { libc::ioctl(socket, libc::TIOCOUTQ, &mut unread) };
                unread > 0
            });
            action();
            worker.join().unwrap()
        })
    }
}

/// A pipe that nobody writes, so a compiler that includes it waits for ever.
struct Trap(PathBuf);

impl Trap {
    fn new(installation: &Installation) -> Self {
        let path = installation.compiler().with_file_name("pipe");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        Self(path)
    }

    fn build(&self, rig: Rig) -> (cl_int, String) {
        let program = rig.source(&format!("#include {:?}", self.0));
        (build(program, ""), rig.log(program))
    }

    /// Returns once the compiler has opened the pipe. It reads for as long as the file lives.
    fn await_compiler(&self) -> fs::File {
        fs::File::options().write(true).open(&self.0).unwrap()
    }
}

fn failed_log(rig: Rig, value: i32) -> String {
    let program = rig.source(&storing(value));
    assert_eq!(build(program, ""), CL_BUILD_PROGRAM_FAILURE);
    rig.log(program)
}

#[test]
fn a_missing_compiler_fails_builds_until_it_is_back() {
    alone(|| {
        let (installation, rig) = (Installation::new(), Rig::new());
        let log = failed_log(rig, 1);
        assert!(log.contains(installation.compiler().to_str().unwrap()), "{log}");
        installation.restore();
        assert!(stores(rig, 1));
    });
}

#[test]
fn a_compiler_of_another_build_fails_the_build() {
    alone(|| {
        let installation = Installation::new();
        // Any executable will do that has a build id and ends.
        fs::copy("/bin/true", installation.compiler()).unwrap();
        let rig = Rig::new();
        installation.restore();
        let log = failed_log(rig, 1);
        assert!(log.contains("different builds"), "{log}");
    });
}

#[test]
fn a_program_builds_after_its_installation_was_replaced_or_deleted() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        crate::support::device();
        assert_eq!(installation.processes(), []);
        let daemon_stores = |value| {
            holds_in_a_fork(|| {
                // SAFETY: nothing in the child uses a descriptor that it had.
                unsafe { libc::close_range(0, u32::MAX, 0) };
                stores(Rig::new(), value)
            })
        };
        installation.impersonate(&[0; 64], "cat");
        assert!(daemon_stores(1));
        fs::remove_dir_all(installation.folder.path()).unwrap();
        assert!(daemon_stores(2));
        assert!(stores(Rig::new(), 3));
    });
}

#[test]
fn a_driver_that_was_loaded_by_a_relative_path_builds_in_another_folder() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        env::set_current_dir(installation.folder.path()).unwrap();
        configure(LIBRARY, "./libferrocl.so");
        crate::support::platform();
        env::set_current_dir("/").unwrap();
        assert!(stores(Rig::new(), 1));
    });
}

#[test]
fn a_compiler_that_makes_no_sense_fails_the_build() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        let (rig, greeting) = (Rig::new(), installation.greeting());
        let after_greeting = |bytes: &[u8]| [&greeting[..], bytes].concat();
        for (bytes, ending, reason) in [
            (after_greeting(&[]), "head -c 1", "without an answer"),
            (after_greeting(&[0, 0, 0, 63, 1]), "head -c 1", "without an answer"),
            (after_greeting(&[255; 4]), "cat", "exceeds"),
            (after_greeting(&[1, 0, 0, 0, 99]), "cat", "cannot use"),
        ] {
            installation.impersonate(&bytes, ending);
            let log = failed_log(rig, 1);
            assert!(log.contains(reason), "{bytes:?}: {log}");
        }
        installation.restore();
        assert!(stores(rig, 1));
    });
}

#[test]
fn a_request_survives_one_death_of_the_compiler_and_fails_at_the_second() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        let ((rig, reasons), kill) = (watched_rig(), || installation.signal(libc::SIGKILL));
        assert!(stores(rig, 1));
        assert!(installation.during_request(|| stores(rig, 2), kill));

        let (kernel, data) = (rig.kernel(&storing(3)), rig.buffer(&[0]));
        set_argument(kernel, 0, data);
        let (rig, kernel) = (&rig, kernel as usize);
        let run = || (rig.launch(kernel as _, &[1], &[]), call!(clFinish(rig.queue)));
        let codes = installation.during_request(run, || {
            installation.impersonate(&installation.greeting(), "head -c 1");
            kill();
        });
        assert_eq!(codes, (CL_SUCCESS, CL_OUT_OF_RESOURCES));
        assert!(reasons.next().contains("without an answer"));
        installation.restore();
        assert_eq!((run(), rig.read::<i32>(data)), ((CL_SUCCESS, CL_SUCCESS), vec![3]));
    });
}

#[test]
fn a_child_compiles_for_itself_what_its_parent_was_compiling() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        let rig = Rig::new();
        let program = rig.program(&storing(4), "") as usize;
        let in_parent = installation.during_request(
            || result(rig, program as _),
            || {
                let child_works = holds_in_a_fork(|| result(rig.with_queue(0), program as _) == 4);
                installation.signal(libc::SIGCONT);
                assert!(child_works);
            },
        );
        assert_eq!(in_parent, 4);
    });
}

#[test]
fn the_host_may_close_a_descriptor_in_the_middle_of_a_request() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        let rig = Rig::new();
        assert!(stores(rig, 1));
        let close = || {
            // SAFETY: taking the driver's descriptors is what this test is about.
            sockets().into_iter().for_each(|socket| assert_eq!(unsafe { libc::close(socket) }, 0));
            installation.signal(libc::SIGCONT);
        };
        assert!(installation.during_request(|| stores(rig, 2), close));
    });
}

#[test]
fn a_daemon_closes_every_descriptor_and_ignores_its_children() {
    alone(|| {
        uncached_rig();
        assert!(holds_in_a_fork(|| {
            let rig = Rig::new();
            assert!(stores(rig, 1));
            // SAFETY: nothing in the child uses a descriptor that it had.
            unsafe {
                libc::close_range(0, u32::MAX, 0);
                libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            }
            stores(rig, 2) && sockets().iter().all(|&socket| socket > 2)
        }));
    });
}

#[test]
fn a_lack_of_descriptors_fails_builds_only_while_it_lasts() {
    alone(|| {
        let _cache = OwnCache::new();
        crate::support::device();
        let (rig, log) = limited(libc::RLIMIT_NOFILE, 0, || {
            let rig = Rig::new();
            (rig, failed_log(rig, 1))
        });
        assert!(log.contains("os error 24"), "{log}");
        assert!(works(rig));
    });
}

#[test]
fn the_compiler_ends_with_its_host_in_the_middle_of_a_request() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        let trap = Trap::new(&installation);
        for leaves_a_fork in [false, true] {
            let host = fork(|| {
                let rig = Rig::new();
                assert!(stores(rig, 1 + i32::from(leaves_a_fork)));
                if leaves_a_fork {
                    let folder = installation.folder.path();
                    fork(|| {
                        eventually(|| !folder.exists());
                        true
                    });
                }
                trap.build(rig).0 == CL_SUCCESS
            });
            let _writer = trap.await_compiler();
            // SAFETY: the process is this test's child.
            assert_eq!(unsafe { libc::kill(host, libc::SIGKILL) }, 0);
            assert!(!succeeds(host));
            eventually(|| installation.processes().is_empty());
        }
    });
}

#[test]
fn a_stopped_compiler_fails_the_launch_and_ends_when_it_goes_on() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        let (rig, reasons) = watched_rig();
        // The request is too large for the socket, so the driver waits to write.
        let table = "1,".repeat(1 << 18);
        let kernel = rig.kernel(&format!(
            "constant long table[] = {{ {table} }}; kernel void k(global int *x) {{ *x = table[*x]; }}"
        ));
        let data = rig.buffer(&[0]);
        set_argument(kernel, 0, data);
        let run = || (rig.launch(kernel, &[1], &[]), call!(clFinish(rig.queue)));
        installation.signal(libc::SIGSTOP);
        let codes = run();
        installation.signal(libc::SIGCONT);
        assert_eq!(codes, (CL_SUCCESS, CL_OUT_OF_RESOURCES));
        assert!(reasons.next().contains("no progress"));
        eventually(|| installation.processes().is_empty());
        assert_eq!((run(), rig.read::<i32>(data)), ((CL_SUCCESS, CL_SUCCESS), vec![1]));
    });
}

#[test]
fn a_compiler_that_waits_for_ever_fails_the_build() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        let rig = Rig::new();
        let (code, log) = Trap::new(&installation).build(rig);
        assert!(code == CL_BUILD_PROGRAM_FAILURE && log.contains("no progress"), "{log}");
        eventually(|| installation.processes().is_empty());
        assert!(stores(rig, 1));
    });
}

#[test]
fn a_compiler_that_loops_fails_the_build() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        configure("FERROCL_COMPILE_SECONDS", "2");
        let rig = Rig::new();
        // Each evaluation stays below Clang's limit on steps, but there are a million.
        let program = rig.source(
            "constexpr int spin(int n) { for (int i = 0; i < 100000; i++) n ^= i; return n; }
            template <int N, int DEPTH> struct S {
                enum { value = spin(N) ^ S<2 * N, DEPTH - 1>::value ^ S<2 * N + 1, DEPTH - 1>::value };
            };
            template <int N> struct S<N, 0> { enum { value = 0 }; };
            kernel void k(global int *x) { *x = S<1, 20>::value; }",
        );
        assert_eq!(build(program, "-cl-std=CLC++2021"), CL_BUILD_PROGRAM_FAILURE);
        assert!(rig.log(program).contains("FERROCL_COMPILE_SECONDS"), "{}", rig.log(program));
        eventually(|| installation.processes().is_empty());
        assert!(stores(rig, 1));
    });
}

#[test]
fn a_compiler_that_seldom_runs_is_waited_for() {
    alone(|| {
        let installation = Installation::new();
        installation.restore();
        configure("FERROCL_COMPILE_SECONDS", "2");
        let (rig, trap) = (Rig::new(), Trap::new(&installation));
        thread::scope(|scope| {
            scope.spawn(|| {
                let mut writer = trap.await_compiler();
                for _ in 0..12 {
                    thread::sleep(Duration::from_secs(1));
                    writeln!(writer).unwrap();
                }
            });
            assert_eq!(trap.build(rig), (CL_SUCCESS, String::new()));
        });
    });
}
