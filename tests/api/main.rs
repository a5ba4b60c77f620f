//! The API, as applications see it through the loader.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod buffers;
mod builtins;
mod contexts;
mod devices;
mod events;
mod host;
mod images;
mod kernels;
mod programs;

use std::ffi::c_void;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

/// User data for a callback, and the messages that the callback sends through it with [`tell`].
fn mailbox<T>() -> (*mut c_void, Mailbox<T>) {
    let (sender, receiver) = mpsc::channel();
    (Box::into_raw(Box::new(sender)).cast(), Mailbox(receiver))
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
