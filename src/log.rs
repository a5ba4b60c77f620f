//! Messages on standard error, most of which only `FERROCL_LOG` asks for.

use std::fmt::Arguments;
use std::io::{self, Write};

use crate::settings;

pub fn line(message: Arguments) {
    if settings::get().log {
        warn(message);
    }
}

/// Prints whatever the setting says.
pub fn warn(message: Arguments) {
    // A closed standard error must not fail the host's call.
    let _ = io::stderr().write_all(format!("ferrocl: {message}\n").as_bytes());
}
