//! Transfers with one move for each lane.

use super::transfer::{Places, Transfer};
use crate::build::{ANY_MEMORY, Builder};
use crate::{Access, Op, Scalar, Value, Values};

impl Transfer {
    pub(super) fn load_by_lane(self, b: &mut Builder, places: Places, mask: Value, sink: Value) -> Values {
        let addresses = readable_addresses(b, places, mask, sink);
        let loaded: Values = addresses
            .iter()
            .map(|&address| {
                b.inst(Op::Load(self.access(false)), &[address], &[self.scalar.by(self.count)])[0]
            })
            .collect();
        let chunks: Values =
            loaded.chunks(loaded.len() / self.count as usize).map(|lanes| b.concat(lanes)).collect();
        (0..self.count).map(|component| b.deinterleave(&chunks, component, self.count)).collect()
    }

    pub(super) fn store_by_lane(
        self,
        b: &mut Builder,
        places: Places,
        mask: Value,
        sink: Value,
        components: &[Value],
    ) {
        let (chunks, lanes) = (b.interleave(components), b.lanes(mask));
        for (start, address) in (0..).step_by(self.count as usize).zip(lane_addresses(b, places, mask, sink))
        {
            let piece = b.slice(chunks[(start / lanes) as usize], start % lanes, self.count);
            b.store(address, piece);
        }
    }
}

/// Some lane of the gang reads as many bytes from the same object, so the others can read its start.
fn readable_addresses(b: &mut Builder, places: Places, mask: Value, sink: Value) -> Values {
    let Some((root, offsets)) = rooted(b, places.start()) else {
        return lane_addresses(b, places, mask, sink);
    };
    let start = b.int_like(offsets, 0);
    let offsets = b.select(mask, offsets, start);
    let lanes = b.lanes(mask);
    // Loads take a vector apart faster than extractions do.
    b.store(sink, offsets);
    let address = |lane: u32| {
        let place = b.offset(sink, (4 * lane).into());
        let offset =
            b.inst(Op::Load(Access { volatile: true, ..ANY_MEMORY }), &[place], &[Scalar::I32.into()])[0];
        b.pure(Op::Index, &[root, offset], Scalar::Ptr)
    };
    (0..lanes).map(address).collect()
}

/// The root that addresses share, and their 32-bit offsets.
pub fn rooted(b: &Builder, addresses: Value) -> Option<(Value, Value)> {
    let [roots, offsets] = b.operands_of(Op::Index, addresses)?;
    b.operands_of(Op::Splat, roots).map(|[root]| (root, offsets))
}

fn lane_addresses(b: &mut Builder, places: Places, mask: Value, sink: Value) -> Values {
    let lanes = b.lanes(mask);
    if let (Places::Strided(start, stride), true) = (places, b.is_full(mask)) {
        return (0..lanes).map(|lane| b.offset(start, stride.wrapping_mul(lane.into()))).collect();
    }
    let (addresses, sinks) = (places.addresses(b, lanes), b.splat(sink, lanes));
    let safe = b.select(mask, addresses, sinks);
    (0..lanes).map(|lane| b.lane(safe, lane)).collect()
}
