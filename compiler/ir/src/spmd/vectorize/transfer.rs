//! Moves the lanes of one register between memory and vectors, one vector for each component.
//!
//! An inactive lane touches no memory, no load goes beyond the first and last bytes that lanes ask for,
//! and no store writes a byte that no lane wrote.

use ferrocl_protocol::cpu::CpuLevel;

use crate::build::Builder;
use crate::{Op, Scalar, Value, Values};

#[derive(Clone, Copy)]
pub struct Transfer {
    pub scalar: Scalar,
    /// Consecutive components for each lane.
    pub count: u32,
    pub cpu: CpuLevel,
}

/// Each lane's address.
#[derive(Clone, Copy)]
pub enum Places {
    /// Lane 0's address, and the bytes from lane to lane.
    Strided(Value, i64),
    Scattered(Value),
}

impl Transfer {
    fn size(self) -> i64 {
        self.scalar.bytes().into()
    }

    fn has_cheap_masks(self, is_store: bool) -> bool {
        self.cpu == CpuLevel::V4 || (self.cpu == CpuLevel::V3 && !is_store && self.size() >= 4)
    }

    /// The stride in components, if whole vectors and shuffles beat moving lane by lane.
    pub fn dense_step(self, stride: i64, is_store: bool) -> Option<u32> {
        let step = u32::try_from(stride.unsigned_abs() / self.size() as u64)
            .ok()
            .filter(|_| stride % self.size() == 0)?;
        let widest =
            if is_store && !self.has_cheap_masks(true) { self.count } else { (4 * self.count).min(16) };
        (self.count..=widest.max(self.count)).contains(&step).then_some(step)
    }

    /// `sink` is memory that inactive lanes may read and write.
    pub fn load(self, b: &mut Builder, places: Places, mask: Value, sink: Value) -> Values {
        match places {
            Places::Strided(address, stride) if let Some(step) = self.dense_step(stride, false) => self
                .unmasked_if_possible(b, mask, false, |b, mask| {
                    let (address, mask) = ascending(b, address, stride, mask);
                    let components = self.load_dense(b, address, step, mask);
                    components
                        .into_iter()
                        .map(|vector| if stride < 0 { b.reverse(vector) } else { vector })
                        .collect()
                }),
            Places::Strided(_, stride)
                if stride.unsigned_abs() < self.size() as u64 * u64::from(self.count) && self.count > 1 =>
            {
                self.split(b, places, 1, |b, piece, places, _| piece.load(b, places, mask, sink))
            }
            _ if self.piece(b.lanes(mask)) < self.count => {
                self.split(b, places, self.piece(b.lanes(mask)), |b, piece, places, _| {
                    piece.load(b, places, mask, sink)
                })
            }
            Places::Scattered(addresses)
                if self.count == 1 && self.size() >= 4 && self.cpu >= CpuLevel::V3 =>
            {
                b.inst(Op::Gather, &[addresses, mask], &[self.scalar.by(b.lanes(mask))])
            }
            _ => self.load_by_lane(b, places, mask, sink),
        }
    }

    pub fn store(self, b: &mut Builder, places: Places, mask: Value, sink: Value, components: &[Value]) {
        match places {
            Places::Strided(address, stride) if let Some(step) = self.dense_step(stride, true) => {
                let components: Values = components
                    .iter()
                    .map(|&vector| if stride < 0 { b.reverse(vector) } else { vector })
                    .collect();
                self.unmasked_if_possible(b, mask, true, |b, mask| {
                    let (address, mask) = ascending(b, address, stride, mask);
                    self.store_dense(b, address, step, mask, &components);
                    Values::new()
                });
            }
            _ if self.piece(b.lanes(mask)) < self.count => {
                self.split(b, places, self.piece(b.lanes(mask)), |b, piece, places, start| {
                    piece.store(b, places, mask, sink, &components[start..][..piece.count as usize]);
                    Values::new()
                });
            }
            _ => self.store_by_lane(b, places, mask, sink, components),
        }
    }

    /// The most components that one lane moves at once.
    fn piece(self, lanes: u32) -> u32 {
        (1 << self.count.ilog2()).min(lanes)
    }

    fn split(
        self,
        b: &mut Builder,
        places: Places,
        length: u32,
        mut each: impl FnMut(&mut Builder, Self, Places, usize) -> Values,
    ) -> Values {
        let mut results = Values::new();
        for start in (0..self.count).step_by(length as usize) {
            let bytes = i64::from(start) * self.size();
            let places = match places {
                Places::Strided(address, stride) => Places::Strided(b.offset(address, bytes), stride),
                Places::Scattered(addresses) => Places::Scattered(b.offset(addresses, bytes)),
            };
            results.extend(each(
                b,
                Self { count: length.min(self.count - start), ..self },
                places,
                start as usize,
            ));
        }
        results
    }

    fn unmasked_if_possible(
        self,
        b: &mut Builder,
        mask: Value,
        is_store: bool,
        mut build: impl FnMut(&mut Builder, Value) -> Values,
    ) -> Values {
        if self.has_cheap_masks(is_store) {
            return build(b, mask);
        }
        let (all, full) = (b.all(mask), b.int_like(mask, 1));
        Builder::either(b, all, |b, is_full| build(b, if is_full { full } else { mask }))
    }

    /// Which of the components from `start` on belong to an active lane.
    fn chunk_mask(self, b: &mut Builder, mask: Value, step: u32, start: u32) -> Value {
        let (lanes, nobody) = (b.lanes(mask), b.int_like(mask, 0));
        b.shuffle(
            mask,
            nobody,
            (start..start + lanes).map(|at| if at % step < self.count { at / step } else { lanes }),
        )
    }

    fn load_dense(self, b: &mut Builder, address: Value, step: u32, mask: Value) -> Values {
        let lanes = b.lanes(mask);
        let (ty, span) = (self.scalar.by(lanes), (lanes - 1) * step + self.count);
        let mut chunks = Values::new();
        for start in (0..span).step_by(lanes as usize) {
            chunks.push(if b.is_full(mask) {
                // The last chunk moves back, so that it ends with the last lane's data.
                let back = (start + lanes).saturating_sub(span);
                let place = b.offset(address, i64::from(start - back) * self.size());
                let chunk = b.load(place, ty);
                b.shuffle(chunk, chunk, back..back + lanes)
            } else {
                let (place, wanted) = (
                    b.offset(address, i64::from(start) * self.size()),
                    self.chunk_mask(b, mask, step, start),
                );
                b.inst(Op::MaskedLoad, &[place, wanted], &[ty])[0]
            });
        }
        (0..self.count).map(|component| b.deinterleave(&chunks, component, step)).collect()
    }

    fn store_dense(self, b: &mut Builder, address: Value, step: u32, mask: Value, components: &[Value]) {
        let mut padded = Values::from(components);
        padded.resize(step as usize, components[0]);
        for (start, chunk) in (0..).step_by(b.lanes(mask) as usize).zip(b.interleave(&padded)) {
            let (place, wanted) =
                (b.offset(address, i64::from(start) * self.size()), self.chunk_mask(b, mask, step, start));
            match b.function.as_constant(wanted) {
                Some(0) => {}
                Some(_) => b.store(place, chunk),
                None => drop(b.inst(Op::MaskedStore, &[place, wanted, chunk], &[])),
            }
        }
    }

    fn load_by_lane(self, b: &mut Builder, places: Places, mask: Value, sink: Value) -> Values {
        let addresses = lane_addresses(b, places, mask, sink);
        let loaded: Values =
            addresses.iter().map(|&address| b.load(address, self.scalar.by(self.count))).collect();
        let chunks: Values =
            loaded.chunks(loaded.len() / self.count as usize).map(|lanes| b.concat(lanes)).collect();
        (0..self.count).map(|component| b.deinterleave(&chunks, component, self.count)).collect()
    }

    fn store_by_lane(self, b: &mut Builder, places: Places, mask: Value, sink: Value, components: &[Value]) {
        let (chunks, lanes) = (b.interleave(components), b.lanes(mask));
        for (start, address) in (0..).step_by(self.count as usize).zip(lane_addresses(b, places, mask, sink))
        {
            let piece = b.slice(chunks[(start / lanes) as usize], start % lanes, self.count);
            b.store(address, piece);
        }
    }
}

/// The lowest address of a strided access, and its mask in the order of memory.
fn ascending(b: &mut Builder, address: Value, stride: i64, mask: Value) -> (Value, Value) {
    if stride > 0 {
        (address, mask)
    } else {
        (b.offset(address, stride * i64::from(b.lanes(mask) - 1)), b.reverse(mask))
    }
}

fn lane_addresses(b: &mut Builder, places: Places, mask: Value, sink: Value) -> Values {
    let lanes = b.lanes(mask);
    let addresses = match places {
        Places::Strided(address, stride) if b.is_full(mask) => {
            return (0..lanes).map(|lane| b.offset(address, stride.wrapping_mul(lane.into()))).collect();
        }
        Places::Strided(address, stride) => b.ramp(address, stride, lanes),
        Places::Scattered(addresses) => addresses,
    };
    let sinks = b.splat(sink, lanes);
    let safe = b.select(mask, addresses, sinks);
    (0..lanes).map(|lane| b.lane(safe, lane)).collect()
}
