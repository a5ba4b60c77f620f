//! Times what the driver does, for `ferrocl profile`.

use std::path::Path;
use std::process;
use std::slice;

use ferrocl_protocol::journal;
use ferrocl_protocol::profile::{Activity, Span};

use crate::log::Warning;
use crate::os::{now, thread};
use crate::settings;

/// Ends its span when it is dropped. Nothing is held back for later, as the host may end in any way.
#[must_use]
pub struct Timer {
    journal: &'static Path,
    span: Span,
}

/// Starts a timer if a profile is being taken. Otherwise `describe` is not called.
#[inline]
pub fn time(describe: impl FnOnce() -> Activity) -> Option<Box<Timer>> {
    time_command(|| Some((None, describe())))
}

/// As [`time`]. `describe` also gives the queue, or gives `None` for a command that takes no time.
#[inline]
pub fn time_command(describe: impl FnOnce() -> Option<(Option<u64>, Activity)>) -> Option<Box<Timer>> {
    let journal = settings::get().profile_journal.as_deref()?;
    describe().map(|(queue, activity)| Timer::start(journal, queue, activity))
}

impl Timer {
    #[cold]
    fn start(journal: &'static Path, queue: Option<u64>, activity: Activity) -> Box<Self> {
        let span =
            Span { process: process::id(), thread: thread::id(), queue, activity, start: now(), end: None };
        let mut timer = Box::new(Self { journal, span });
        timer.write();
        // Writing takes longer than a brief command does.
        timer.span.start = now();
        timer
    }

    /// For what is known only at the end.
    pub fn activity(&mut self) -> &mut Activity {
        &mut self.span.activity
    }

    fn write(&self) {
        static INCOMPLETE: Warning = Warning::new();
        if let Err(error) = journal::append(self.journal, slice::from_ref(&self.span)) {
            INCOMPLETE.give(format_args!("the profile is incomplete: {:?}: {error}", self.journal));
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.span.end = Some(now());
        self.write();
    }
}
