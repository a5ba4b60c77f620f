//! The memory in which one thread runs work-groups: scratch, local arguments and, if needed, a stack.

use std::cell::Cell;
use std::ptr;

use ferrocl_abi::{ALIGNMENT, LOCAL_MARGIN, VARIABLE_ALIGNMENT};

use crate::cpu::LaunchError;
use crate::os::arch::ThreadMemory;
use crate::os::{Mapping, page_bytes};
use crate::service::Candidate;

/// A kernel with a larger frame gets a stack in the arena, because a host's thread may have little.
const BORROWED_STACK_BYTES: u64 = 32 << 10;
/// Room beyond the kernel's frame for helper functions and the host's signal handlers.
const STACK_RESERVE_BYTES: u64 = 256 << 10;
/// A thread keeps its arena between launches up to this size.
const KEPT_BYTES: usize = 64 << 20;
const POPULATED_BYTES: usize = 128 << 10;

thread_local! {
    static KEPT: Cell<Option<Mapping>> = const { Cell::new(None) };
}

/// From low addresses to high: a guard page, the stack, scratch and local arguments, with their margins.
pub struct Arena {
    mapping: Option<Mapping>,
    pub memory: ThreadMemory,
}

impl Arena {
    /// Takes the thread's mapping. The arena is of no use before [`Self::fit`].
    pub fn new() -> Self {
        // Thread-local storage is gone while a thread exits, and the host may launch even then.
        let mapping = KEPT.try_with(Cell::take).ok().flatten();
        let null = ptr::null_mut();
        Self { mapping, memory: ThreadMemory { local_arguments: null, scratch: null, stack_top: null } }
    }

    /// Lays the arena out for some code. After a failure it still suits the code that it had.
    pub fn fit(
        &mut self,
        code: &Candidate,
        local_size: [u64; 3],
        local_argument_bytes: u64,
    ) -> Result<(), LaunchError> {
        let stack_bytes = match code.stack_bytes {
            ..=BORROWED_STACK_BYTES => 0,
            // Scratch starts where the stack ends.
            frame => frame.saturating_add(STACK_RESERVE_BYTES) & !(VARIABLE_ALIGNMENT as u64 - 1),
        };
        let mut end = (page_bytes() + LOCAL_MARGIN) as u64;
        let [scratch, local_arguments, size] = [
            stack_bytes,
            code.scratch.bytes(local_size),
            local_argument_bytes.saturating_add(LOCAL_MARGIN as u64),
        ]
        .map(|bytes| {
            end = end.saturating_add(bytes).checked_next_multiple_of(ALIGNMENT as u64).unwrap_or(u64::MAX);
            end as usize
        });

        let mapping = match &mut self.mapping {
            Some(mapping) if mapping.size() >= size => mapping,
            small => small.insert(map(size).ok_or(LaunchError::Scratch(size as u64))?),
        };
        let [scratch, local_arguments] =
            [scratch, local_arguments].map(|offset| mapping.start().wrapping_add(offset));
        let stack_top = if stack_bytes > 0 { scratch } else { ptr::null_mut() };
        self.memory = ThreadMemory { local_arguments, scratch, stack_top };
        Ok(())
    }
}

fn map(size: usize) -> Option<Mapping> {
    // Growing by doubling spares a series of ever larger kernels a mapping each.
    let mut mapping = Mapping::new(if size < KEPT_BYTES { size.next_power_of_two() } else { size }).ok()?;
    mapping.guard_first_page().ok()?;
    // A masked access takes hundreds of cycles if an inactive lane points into an absent page.
    mapping.populate(page_bytes()..mapping.size().min(POPULATED_BYTES));
    Some(mapping)
}

impl Drop for Arena {
    fn drop(&mut self) {
        let mapping = self.mapping.take().filter(|mapping| mapping.size() <= KEPT_BYTES);
        let _ = KEPT.try_with(|kept| kept.set(mapping));
    }
}
