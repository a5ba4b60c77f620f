//! The slots whose addresses are handles. The loader follows those addresses, so slots never move and are never freed,
//! which rules out a `SlotMap`.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, Weak};

use super::Object;
use super::loader::LoaderHeader;
use crate::lock::{Mutex, rank};
use crate::os::heap;

#[repr(C)]
pub struct Slot {
    pub header: LoaderHeader,
    pub state: Mutex<rank::HandleSlot, SlotState>,
}

#[derive(Default)]
pub struct SlotState {
    pub object: Option<Weak<dyn Object>>,
    pub keep_alive: Option<Arc<dyn Object>>,
    pub references: u32,
}

pub struct FreeSlots {
    /// Oldest first, so that a released handle stays invalid for as long as possible.
    slots: VecDeque<&'static Slot>,
    chunks: usize,
}

/// Each chunk has twice the slots of the one before.
const FIRST_CHUNK: usize = 256;
/// A slot is used again only after at least this many others.
const QUARANTINE: usize = FIRST_CHUNK / 2;

static CHUNKS: [OnceLock<Box<[Slot]>>; 32] = [const { OnceLock::new() }; 32];
pub static FREE: Mutex<rank::FreeHandles, FreeSlots> =
    Mutex::new(FreeSlots { slots: VecDeque::new(), chunks: 0 });

/// In the order in which they are first taken.
pub fn slots() -> impl Iterator<Item = &'static Slot> {
    CHUNKS.iter().map_while(OnceLock::get).flatten()
}

/// The slot that starts at an address, which may be any number.
pub fn slot_at(address: usize) -> Option<&'static Slot> {
    CHUNKS.iter().map_while(OnceLock::get).find_map(|chunk| {
        let distance = address.checked_sub(chunk.as_ptr().addr())?;
        chunk.get(distance / size_of::<Slot>()).filter(|_| distance.is_multiple_of(size_of::<Slot>()))
    })
}

pub fn give_back(slot: &'static Slot) {
    FREE.lock().slots.push_back(slot);
}

pub fn take_slot() -> &'static Slot {
    let mut free = FREE.lock();
    if !free.replenish() {
        // The quarantined slots serve the calls in progress.
        heap::begin_shortage();
    }
    free.slots.pop_front().expect("no call is admitted without free slots")
}

/// Returns whether there are slots for more handles.
pub fn replenish() -> bool {
    FREE.lock().replenish()
}

impl FreeSlots {
    fn replenish(&mut self) -> bool {
        if self.slots.len() > QUARANTINE {
            return true;
        }
        let (count, mut chunk) = (FIRST_CHUNK << self.chunks, Vec::new());
        // The list has room for every slot, so that a release needs no memory.
        if chunk.try_reserve_exact(count).and_then(|()| self.slots.try_reserve_exact(2 * count)).is_err() {
            return false;
        }
        chunk.extend((0..count).map(|_| Slot { header: LoaderHeader::current(), state: Mutex::default() }));
        self.slots.extend(CHUNKS[self.chunks].get_or_init(|| chunk.into()));
        self.chunks += 1;
        true
    }
}
