//! The API, as applications see it through the loader.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/assembler.rs"]
mod assembler;
#[path = "../support/fuzzing.rs"]
mod fuzzing;

mod buffers;
mod builtins;
mod command_buffers;
mod contexts;
mod devices;
mod events;
mod faults;
mod fuzz;
mod host;
mod images;
mod kernels;
mod launches;
mod modules;
mod printf;
mod process;
mod programs;
mod scale;
mod sequences;
mod shared;
mod soak;
mod sub_groups;
mod tuning;
mod unified;
mod variables;
mod waiting;

use std::ffi::c_void;
use std::process::Command;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{env, thread};

/// Runs the calling test again in a process of its own, where it runs `body`. The first process gets the
/// standard output of the second.
fn alone(body: impl FnOnce()) -> Option<String> {
    const MARK: &str = "FERROCL_TEST_ALONE";
    if env::var_os(MARK).is_some() {
        body();
        return None;
    }
    // A backtrace needs memory, which some tests take away.
    let mut test = Command::new(env::current_exe().unwrap());
    let output = test
        .args(["--include-ignored", "--exact", thread::current().name().unwrap()])
        .env(MARK, "1")
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    let [text, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && text.contains("running 1 test"), "{}: {text}{errors}", output.status);
    Some(text.into_owned())
}

/// Changes a setting of the driver, in a test that runs [`alone`] and has not used the driver yet.
fn configure(name: &str, value: &str) {
    // SAFETY: no other thread uses the environment yet.
    unsafe { env::set_var(name, value) };
}

/// User data for a callback, and the messages that the callback sends through it with [`tell`].
fn mailbox<T>() -> (*mut c_void, Mailbox<T>) {
    let (sender, receiver) = mpsc::channel();
    let sender = Box::into_raw(Box::new(sender));
    // A callback may come at any time. The list keeps valgrind from taking the sender for a leak.
    static SENDERS: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    SENDERS.lock().unwrap().push(sender.addr());
    (sender.cast(), Mailbox(receiver))
}

fn tell<T>(mailbox: *mut c_void, message: T) {
    // SAFETY: `mailbox` leaked a sender of this type.
    let _ = unsafe { &*mailbox.cast::<Sender<T>>() }.send(message);
}

struct Mailbox<T>(Receiver<T>);

impl<T> Mailbox<T> {
    fn next(&self) -> T {
        self.0.recv_timeout(Duration::from_secs(60)).expect("a callback is missing")
    }

    fn is_empty(&self) -> bool {
        self.0.try_recv().is_err()
    }
}
