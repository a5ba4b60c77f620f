//! The program-scope variables of one program on one device.

use std::slice;
use std::sync::Arc;

use ferrocl_protocol::program::Segment;

use super::Kernel;
use crate::lock::{Mutex, rank};
use crate::os::Mapping;

pub struct Variables {
    memory: Mapping,
    /// Until it has run.
    constructor: Mutex<rank::Constructor, Option<Arc<Kernel>>>,
}

impl Variables {
    /// `None` if the system has no such memory, or the segment names bytes outside itself.
    pub(super) fn new(segment: &Segment, constructor: Option<Arc<Kernel>>) -> Option<Self> {
        let memory = Mapping::new(segment.size as usize).ok()?;
        // SAFETY: the mapping is new and has this size.
        let bytes = unsafe { slice::from_raw_parts_mut(memory.start(), memory.size()) };
        segment.initialize(bytes, memory.start() as u64)?;
        Some(Self { memory, constructor: constructor.into() })
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.memory.start()
    }

    pub(super) fn are_constructed(&self) -> bool {
        self.constructor.try_lock().is_some_and(|pending| pending.is_none())
    }

    /// Returns once the objects have been constructed. The first caller does that, by running a kernel with `run`.
    pub(super) fn construct<E>(&self, run: impl FnOnce(&Arc<Kernel>) -> Result<(), E>) -> Result<(), E> {
        let mut pending = self.constructor.lock();
        if let Some(kernel) = &*pending {
            run(kernel)?;
            *pending = None;
        }
        Ok(())
    }
}
