//! Messages on standard error, most of which only `FERROCL_LOG` asks for.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::settings;

pub fn line(message: Arguments) {
    if settings::get().log {
        write(message);
    }
}

fn write(message: Arguments) {
    // A closed standard error must not fail the host's call.
    let _ = io::stderr().write_all(format!("ferrocl: {message}\n").as_bytes());
}

/// Tells the user, once, that something they asked for fails.
pub struct Warning {
    was_given: AtomicBool,
}

impl Warning {
    pub const fn new() -> Self {
        Self { was_given: AtomicBool::new(false) }
    }

    pub fn give(&self, message: Arguments) {
        if !self.was_given.swap(true, Ordering::Relaxed) {
            write(message);
        }
    }
}
