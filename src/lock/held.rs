//! Which ranks a thread holds. Only tests and builds with debug assertions keep count; in others all this is no code.

use std::cell::Cell;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::process;

use strum::VariantArray;

use super::rank::{Level, Rank};

const IS_ENFORCED: bool = cfg!(any(test, debug_assertions));

thread_local! {
    /// It has no destructor, so it also serves a thread that is exiting.
    static COUNTS: [Cell<u8>; Level::VARIANTS.len()] = const { [const { Cell::new(0) }; _] };
}

/// Counts as one lock of its rank until it is dropped.
pub struct Held<R: Rank>(PhantomData<R>);

impl<R: Rank> Held<R> {
    /// For a lock that the thread is about to wait for.
    pub fn in_order() -> Self {
        if IS_ENFORCED {
            enforce_order(R::LEVEL);
        }
        Self::in_any_order()
    }

    pub fn in_any_order() -> Self {
        if IS_ENFORCED {
            COUNTS.with(|counts| counts[R::LEVEL as usize].update(|count| count + 1));
        }
        Self(PhantomData)
    }
}

impl<R: Rank> Drop for Held<R> {
    fn drop(&mut self) {
        if IS_ENFORCED {
            COUNTS.with(|counts| counts[R::LEVEL as usize].update(|count| count - 1));
        }
    }
}

/// Aborts, since the driver would turn a panic into an error code, which a test may expect or ignore.
fn enforce_order(wanted: Level) {
    let is_held = |level: &&Level| COUNTS.with(|counts| counts[**level as usize].get() > 0);
    if let Some(&last) = Level::VARIANTS.iter().rfind(is_held)
        && !(last < wanted || (last == wanted && wanted.nests()))
    {
        let _ = writeln!(io::stderr(), "ferrocl: lock out of order: {wanted:?} under {last:?}");
        process::abort();
    }
}
