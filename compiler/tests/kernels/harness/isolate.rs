//! Runs a check in a forked process, so that a crash or a hang is a result like any other.

use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::{panic, ptr};

/// Limits in seconds of processor time, which a busy machine does not use up. A forced gang ignores the
/// budget that keeps LLVM quick.
pub const TO_COMPILE: libc::time_t = 30;
pub const TO_RUN: libc::time_t = 3;

const STEP_MARK: &str = "\nstep: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The case is at fault: it does not compile, or the reference traps.
    BadCase = 1,
    /// The reference takes too many steps.
    TooLong,
    /// The other tool makes no valid SPIR-V of it.
    Untranslated,
    /// A stage gave an error, or a module that does not verify.
    BadCompile,
    WrongResult,
    WrongIr,
    Panic,
    Hang,
    Crash,
}

pub struct Failure {
    pub kind: Kind,
    pub message: String,
}

impl Kind {
    pub fn because(self, message: impl ToString) -> Failure {
        Failure { kind: self, message: message.to_string() }
    }

    fn of(status: ExitStatus) -> Self {
        let reported = [
            Self::BadCase,
            Self::TooLong,
            Self::Untranslated,
            Self::BadCompile,
            Self::WrongResult,
            Self::WrongIr,
            Self::Panic,
        ];
        let other = if status.signal() == Some(libc::SIGPROF) { Self::Hang } else { Self::Crash };
        reported.into_iter().find(|&kind| status.code() == Some(kind.exit_code())).unwrap_or(other)
    }

    /// Apart from the 1 with which LLVM gives up.
    fn exit_code(self) -> i32 {
        64 + self as i32
    }
}

/// Names what the check does next, for a failure's message, and gives it a fresh time limit.
pub fn step(name: &str, seconds: libc::time_t) {
    eprintln!("{STEP_MARK}{name}");
    let time = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: time(0), it_value: time(seconds) };
    // SAFETY: the timer is valid, and the old one is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut()) };
}

pub fn isolate(check: impl FnOnce() -> Result<(), Failure> + panic::UnwindSafe) -> Result<(), Failure> {
    let (mut reader, writer) = io::pipe().expect("a pipe");
    // SAFETY: this program has one thread.
    let child = unsafe { libc::fork() };
    assert!(child >= 0, "cannot fork: {}", io::Error::last_os_error());
    if child == 0 {
        // SAFETY: both descriptors are open, and the limit is valid.
        unsafe {
            libc::dup2(writer.as_raw_fd(), libc::STDERR_FILENO);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::setrlimit(libc::RLIMIT_DATA, &libc::rlimit { rlim_cur: 1 << 31, rlim_max: 1 << 31 });
        }
        let result = panic::catch_unwind(check).unwrap_or(Err(Kind::Panic.because("")));
        let code = result.inspect_err(|failure| eprintln!("{}", failure.message)).err();
        // SAFETY: the child holds nothing that needs cleaning up.
        unsafe { libc::_exit(code.map_or(0, |failure| failure.kind.exit_code())) };
    }
    drop(writer);
    let mut log = Vec::new();
    reader.read_to_end(&mut log).expect("the child's log");
    let mut status = 0;
    // SAFETY: `status` is writable.
    assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
    let status = ExitStatus::from_raw(status);
    let log = String::from_utf8_lossy(&log);
    if status.success() {
        super::coverage::collect(&log);
        return Ok(());
    }
    let last_step = log.rsplit(STEP_MARK).next().unwrap_or_default().trim();
    Err(match Kind::of(status) {
        Kind::Crash => Kind::Crash.because(format!("{last_step}\n{status}")),
        kind => kind.because(last_step),
    })
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?} in {}", self.kind, self.message)
    }
}
