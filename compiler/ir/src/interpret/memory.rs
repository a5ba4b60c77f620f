//! The interpreter's memory: objects so far apart that an address names the one it strayed from.

use std::ops::Range;

use super::Fault;
use crate::{Access, Space};

/// Each object starts in the middle of a zone of this many address bits.
const ZONE_BITS: u32 = 40;
const ZONE_MIDDLE: u64 = 1 << (ZONE_BITS - 1);

/// What private and local memory holds at first. Zeros would hide a read that comes too early.
pub(super) const UNWRITTEN: u8 = 0xcd;

#[derive(Default)]
pub struct Memory {
    /// The address of the program's variables, if it has any.
    pub segment: u64,
    objects: Vec<Object>,
    shared: Vec<u8>,
}

struct Object {
    space: Space,
    start: u64,
    /// In the work-item's own bytes if it is private, and in `shared` otherwise.
    place: Range<usize>,
}

impl Memory {
    /// The address of the object that is added after this many others, without its skew.
    pub fn address_of(number: usize) -> u64 {
        (number as u64 + 1) << ZONE_BITS | ZONE_MIDDLE
    }

    /// Adds an object that is not private, and gives its address.
    pub fn add(&mut self, space: Space, contents: &[u8]) -> u64 {
        self.add_skewed(space, contents, 0)
    }

    /// Likewise, for one that starts `skew` bytes after an aligned address.
    pub fn add_skewed(&mut self, space: Space, contents: &[u8], skew: u64) -> u64 {
        let start = self.shared.len();
        self.shared.extend_from_slice(contents);
        self.add_object(space, start..self.shared.len(), skew)
    }

    /// The bytes of the object for which [`Self::add`] gave this address.
    pub fn contents(&self, address: u64) -> &[u8] {
        &self.shared[self.objects[zone(address)].place.clone()]
    }

    pub fn contents_mut(&mut self, address: u64) -> &mut [u8] {
        &mut self.shared[self.objects[zone(address)].place.clone()]
    }

    pub(super) fn add_object(&mut self, space: Space, place: Range<usize>, skew: u64) -> u64 {
        let start = Self::address_of(self.objects.len()) + skew;
        self.objects.push(Object { space, start, place });
        start
    }

    pub(super) fn forget_local(&mut self) {
        for object in self.objects.iter().filter(|object| object.space == Space::Local) {
            self.shared[object.place.clone()].fill(UNWRITTEN);
        }
    }

    #[inline]
    pub(super) fn access<'a>(
        &'a mut self,
        private: &'a mut [u8],
        address: u64,
        bytes: usize,
        access: Access,
        writes: bool,
    ) -> Result<&'a mut [u8], Fault> {
        let Some(&Object { space, start, ref place }) = self.objects.get(zone(address)) else {
            return Err(Fault::Wild { address });
        };
        let is_host_memory = |space| matches!(space, Space::Global | Space::Constant);
        if access.space != space && (writes || !is_host_memory(access.space) || !is_host_memory(space)) {
            return Err(Fault::WrongSpace { claimed: access.space, actual: space });
        }
        let offset = address.wrapping_sub(start) as i64;
        let object = &mut (if space == Space::Private { private } else { &mut self.shared })[place.clone()];
        let reached = usize::try_from(offset).ok().and_then(|start| object.get_mut(start..start + bytes));
        reached.ok_or(Fault::OutOfBounds { space, size: place.len(), offset, bytes })
    }
}

/// The position of an address's object. The zone of the null pointer has none.
fn zone(address: u64) -> usize {
    ((address >> ZONE_BITS) as usize).wrapping_sub(1)
}
