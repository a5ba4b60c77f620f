//! Holds across `fork` the locks that a child needs for objects of its own, so that they are no other thread's.

use std::cell::Cell;

use super::table::{self, FREE, FreeSlots, SlotState};
use crate::lock::{MutexGuard, rank};
use crate::os;

/// The slots of the platform and the root device, which are taken first and never freed.
const PERMANENT_SLOTS: usize = 2;

type Guards = (
    Vec<MutexGuard<'static, rank::HandleSlot, SlotState>>,
    MutexGuard<'static, rank::FreeHandles, FreeSlots>,
);

thread_local! {
    static HELD: Cell<Option<Guards>> = const { Cell::new(None) };
}

pub fn install_handlers() {
    os::around_fork(before, after);
}

extern "C" fn before() {
    let permanent = table::slots().take(PERMANENT_SLOTS);
    let guards = (permanent.map(|slot| slot.state.lock()).collect(), FREE.lock());
    // A thread that is exiting has no thread-locals left, and forks unprotected.
    let _ = HELD.try_with(|held| held.set(Some(guards)));
}

extern "C" fn after() {
    let _ = HELD.try_with(Cell::take);
}
