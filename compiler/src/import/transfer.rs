//! Expands `memcpy`, `memmove` and `memset` into loads and stores.

use ferrocl_ir::{Arith, IntCondition, Scalar, Value, Values};

use super::builder::SharedBuilder;
use super::memory::{Place, common_alignment, word_for};

/// A transfer of more words than this is a loop.
const UNROLLED_WORDS: u64 = 64;
/// As many as the longest vector has.
const WORDS_PER_ACCESS: u64 = 16;

#[derive(Clone, Copy)]
pub enum ByteSource {
    Copy(Place),
    /// A copy from memory that may overlap the destination.
    Move(Place),
    /// One byte, repeated.
    Fill(Value),
}

impl ByteSource {
    fn map_place(self, map: impl FnOnce(Place) -> Place) -> Self {
        match self {
            Self::Copy(place) => Self::Copy(map(place)),
            Self::Move(place) => Self::Move(map(place)),
            Self::Fill(_) => self,
        }
    }

    fn shared_alignment(self, destination: Place) -> u32 {
        match self {
            Self::Copy(place) | Self::Move(place) => place.access.align.min(destination.access.align),
            Self::Fill(_) => destination.access.align,
        }
    }
}

impl SharedBuilder {
    /// Writes `length` bytes, an `i64`, to the destination.
    pub fn transfer(&self, destination: Place, source: ByteSource, length: Value) {
        let word_bytes = u64::from(word_for(source.shared_alignment(destination)).bytes());
        let step = match self.as_constant(length) {
            Some(length) if length <= UNROLLED_WORDS * word_bytes => {
                return self.transfer_unrolled(destination, source, length);
            }
            Some(length) => common_alignment((WORDS_PER_ACCESS * word_bytes) as u32, length).into(),
            None => 1,
        };
        self.for_each_step(length, step, |mut offset| {
            if let ByteSource::Move(from) = source {
                let backward = self.compare(IntCondition::Ult, from.address, destination.address);
                let mirrored = self.arith(Arith::Sub, &[self.arith_with(Arith::Sub, length, step), offset]);
                offset = self.select(backward, mirrored, offset);
            }
            let advance = |place| self.advance(place, offset, step);
            self.transfer_unrolled(advance(destination), source.map_place(advance), step);
        });
    }

    fn transfer_unrolled(&self, destination: Place, source: ByteSource, length: u64) {
        let mut stores = Vec::new();
        let mut offset = 0;
        while offset < length {
            let rest = length - offset;
            let word = word_for(source.shared_alignment(destination).min(1 << rest.ilog2()));
            let count = WORDS_PER_ACCESS.min(1 << (rest / u64::from(word.bytes())).ilog2());
            stores.push((offset, self.read(source, offset, word, count as usize)));
            offset += count * u64::from(word.bytes());
            // A move reads everything before it writes.
            if offset == length || !matches!(source, ByteSource::Move(_)) {
                for (offset, values) in stores.drain(..) {
                    self.store(self.advance_by(destination, offset), &values);
                }
            }
        }
    }

    fn read(&self, source: ByteSource, offset: u64, word: Scalar, count: usize) -> Values {
        match source {
            ByteSource::Copy(place) | ByteSource::Move(place) => {
                self.load(self.advance_by(place, offset), word, count)
            }
            ByteSource::Fill(byte) => {
                Values::from_elem(self.arith_with(Arith::Mul, self.fit(byte, word), u64::MAX / 0xff), count)
            }
        }
    }
}
