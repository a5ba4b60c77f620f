//! Refusing work for which the host's memory would not last.

use super::handle;
use crate::error::{Result, ensure};
use crate::os::heap;

/// How many times its own size a piece of the application's data takes on its way through the driver.
const COPIES: usize = 4;

/// Fails if the system has no memory for the driver's copies of this many bytes.
pub fn for_copies_of(bytes: usize) -> Result<()> {
    let needed = bytes.saturating_mul(COPIES);
    let fits = needed <= heap::CALL_BYTES || heap::has_room(needed);
    ensure!(fits, CL_OUT_OF_HOST_MEMORY, "the system cannot provide {needed} bytes for copies of {bytes}");
    Ok(())
}

/// Fails from when the system has refused memory until it has some again.
#[cold]
pub fn after_shortage() -> Result<()> {
    let has_passed = heap::has_room(heap::CALL_BYTES) && handle::replenish();
    ensure!(has_passed, CL_OUT_OF_HOST_MEMORY, "the process has run out of memory");
    heap::end_shortage();
    Ok(())
}
