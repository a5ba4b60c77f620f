//! Moves the lanes of one register between memory and vectors, one vector for each component.
//!
//! An inactive lane touches only the sink, or reads the start of its object. No load of whole vectors goes
//! beyond the first and last bytes that lanes ask for, and no store writes a byte that no lane wrote.

use crate::build::{ANY_MEMORY, Builder};
use crate::target::Target;
use crate::transform::words::{regroup, widest_piece};
use crate::{Access, Function, InstData, Op, Ordering, Scalar, Space, Value, Values};

#[derive(Clone, Copy)]
pub struct Transfer {
    pub scalar: Scalar,
    /// Consecutive components for each lane.
    pub count: u32,
    pub is_store: bool,
    /// Of an atomic load from memory that other threads write.
    pub ordering: Option<Ordering>,
    pub target: Target,
}

/// Each lane's address.
#[derive(Clone, Copy)]
pub enum Places {
    /// Lane 0's address, and the bytes from lane to lane.
    Strided(Value, i64),
    Scattered(Value),
}

impl Places {
    fn stride(self) -> Option<i64> {
        match self {
            Self::Strided(_, stride) => Some(stride),
            Self::Scattered(_) => None,
        }
    }

    pub(super) fn start(self) -> Value {
        let (Self::Strided(start, _) | Self::Scattered(start)) = self;
        start
    }

    pub(super) fn addresses(self, b: &mut Builder, lanes: u32) -> Value {
        match self {
            Self::Strided(start, stride) if i32::try_from(stride.saturating_mul(lanes.into())).is_ok() => {
                let zero = b.int(Scalar::I32, 0);
                let (starts, offsets) = (b.splat(start, lanes), b.ramp(zero, stride, lanes));
                b.pure(Op::Index, &[starts, offsets], Scalar::Ptr.by(lanes))
            }
            Self::Strided(start, stride) => b.ramp(start, stride, lanes),
            Self::Scattered(addresses) => addresses,
        }
    }
}

#[derive(Clone, Copy)]
enum Method {
    /// Small components move as words, which shifts take apart faster than shuffles do.
    Words(Transfer),
    /// Whole vectors and shuffles, with lanes this many components apart.
    Dense(u32),
    /// So many components at a time.
    Split(u32),
    /// A gather or scatter instruction.
    Indexed,
    ByLane,
}

impl Transfer {
    pub fn of(function: &Function, inst: &InstData, target: Target) -> Self {
        let (scalar, count) = function.accessed(inst);
        let ordering = match inst.op {
            Op::Load(Access { space: Space::Global, ordering, .. }) => ordering,
            _ => None,
        };
        Self { scalar, count, is_store: inst.results.is_empty(), ordering, target }
    }

    fn size(self) -> i64 {
        self.scalar.bytes().into()
    }

    fn needs_atomic_lanes(self) -> bool {
        self.ordering.is_some() && !self.target.orders_loads
    }

    /// That of a load for one lane.
    pub fn access(self, volatile: bool) -> Access {
        match self.ordering {
            None => Access { volatile, ..ANY_MEMORY },
            ordering => Access { align: self.scalar.bytes(), volatile: true, ordering, ..ANY_MEMORY },
        }
    }

    fn has_cheap_masks(self) -> bool {
        self.target.masked_moves.exist(self.scalar, self.is_store)
    }

    fn method(self, stride: Option<i64>, lanes: u32, is_full: bool) -> Method {
        let bytes = self.scalar.bytes() * self.count;
        let word = widest_piece(bytes | stride.unwrap_or(0) as u32, 4);
        let step = stride
            .filter(|stride| stride % self.size() == 0)
            .map(|stride| (stride / self.size()).unsigned_abs());
        let widest = if self.is_store && !self.has_cheap_masks() { 0 } else { (4 * self.count).min(16) };
        let piece = (1 << self.count.ilog2()).min(lanes);
        let has_instruction = self.target.indexed_moves.exist(self.scalar, self.is_store);
        match step {
            _ if self.needs_atomic_lanes() => Method::ByLane,
            _ if word.bytes() > self.scalar.bytes() => {
                Method::Words(Self { scalar: word, count: bytes / word.bytes(), ..self })
            }
            Some(step) if step < self.count.into() && self.count > 1 => Method::Split(1),
            Some(step) if step <= widest.max(self.count).into() => Method::Dense(step as u32),
            _ if piece < self.count => Method::Split(piece),
            // With constant distances, single moves need no lane taken out of a vector of offsets.
            _ if self.count == 1 && has_instruction && !(is_full && stride.is_some()) => Method::Indexed,
            _ => Method::ByLane,
        }
    }

    /// Roughly what an access without a mask costs.
    pub fn cycles(self, stride: Option<i64>, lanes: u32) -> f32 {
        let prices = self.target.prices;
        let registers = |count: u32| (count * self.target.registers(self.scalar.by(lanes))) as f32;
        let shuffles = |step: u32| prices.shuffle * registers(step) * (step as f32).log2();
        match self.method(stride, lanes, true) {
            Method::Words(words) => words.cycles(stride, lanes) + prices.shuffle * self.count as f32,
            Method::Dense(step) => prices.vector_move * registers(step) + shuffles(step),
            Method::Split(count) => {
                Self { count, ..self }.cycles(stride, lanes) * self.count.div_ceil(count) as f32
            }
            Method::ByLane if stride.is_some() => prices.strided_lane * lanes as f32 + shuffles(self.count),
            Method::Indexed | Method::ByLane => prices.scattered_lane * lanes as f32 + shuffles(self.count),
        }
    }

    /// Whether lanes with this stride are moved by whole vectors, and not one by one.
    pub fn moves_vectors(self, stride: i64, lanes: u32) -> bool {
        match self.method(Some(stride), lanes, true) {
            Method::Words(words) => words.moves_vectors(stride, lanes),
            Method::Split(count) => Self { count, ..self }.moves_vectors(stride, lanes),
            Method::Dense(_) => true,
            Method::Indexed | Method::ByLane => false,
        }
    }

    /// Whether knowing this stride is worth a test at run time.
    pub fn gains_from(self, stride: i64, lanes: u32) -> bool {
        stride != 0 && 2.0 * self.cycles(Some(stride), lanes) < self.cycles(None, lanes)
    }

    /// The components at one address, as scalars.
    pub fn load_once(self, b: &mut Builder, address: Value, volatile: bool) -> Values {
        let load = |component| {
            let place = b.offset(address, i64::from(component) * self.size());
            b.inst(Op::Load(self.access(volatile)), &[place], &[self.scalar.into()])[0]
        };
        (0..self.count).map(load).collect()
    }

    /// `sink` is memory that inactive lanes may read and write.
    pub fn load(self, b: &mut Builder, places: Places, mask: Value, sink: Value) -> Values {
        let (lanes, descends) = (b.lanes(mask), places.stride() < Some(0));
        match self.method(places.stride(), lanes, b.is_full(mask)) {
            Method::Words(words) => {
                let words = words.load(b, places, mask, sink);
                regroup(b, &words, self.scalar)
            }
            Method::Dense(step) => self.unmasked_if_possible(b, mask, |b, mask| {
                let (address, mask) = ascending(b, places, mask);
                let components = self.load_dense(b, address, step, mask);
                components
                    .into_iter()
                    .map(|vector| if descends { b.reverse(vector) } else { vector })
                    .collect()
            }),
            Method::Split(count) => {
                self.split(b, places, count, |b, piece, places, _| piece.load(b, places, mask, sink))
            }
            Method::Indexed => {
                let addresses = places.addresses(b, lanes);
                b.inst(Op::Gather, &[addresses, mask], &[self.scalar.by(lanes)])
            }
            Method::ByLane => self.load_by_lane(b, places, mask, sink),
        }
    }

    pub fn store(self, b: &mut Builder, places: Places, mask: Value, sink: Value, components: &[Value]) {
        let (lanes, descends) = (b.lanes(mask), places.stride() < Some(0));
        match self.method(places.stride(), lanes, b.is_full(mask)) {
            Method::Words(words) => {
                let components = regroup(b, components, words.scalar);
                words.store(b, places, mask, sink, &components);
            }
            Method::Dense(step) => {
                let components: Values = components
                    .iter()
                    .map(|&vector| if descends { b.reverse(vector) } else { vector })
                    .collect();
                self.unmasked_if_possible(b, mask, |b, mask| {
                    let (address, mask) = ascending(b, places, mask);
                    self.store_dense(b, address, step, mask, &components);
                    Values::new()
                });
            }
            Method::Split(count) => {
                self.split(b, places, count, |b, piece, places, start| {
                    piece.store(b, places, mask, sink, &components[start..][..piece.count as usize]);
                    Values::new()
                });
            }
            Method::Indexed => {
                let addresses = places.addresses(b, lanes);
                b.inst(Op::Scatter, &[addresses, mask, components[0]], &[]);
            }
            Method::ByLane => self.store_by_lane(b, places, mask, sink, components),
        }
    }

    /// Whether several rows are unmasked runs with no gaps. Shuffles can then work on whole registers.
    fn has_solid_rows(self, b: &Builder, rows: usize, stride: i64, mask: Value) -> bool {
        let is_run =
            stride == self.size() * i64::from(self.count) && self.count.is_power_of_two() && self.size() >= 4;
        is_run && rows > 1 && !self.needs_atomic_lanes() && b.is_full(mask)
    }

    /// Loads a register whose rows start at different places.
    pub fn load_rows(
        self,
        b: &mut Builder,
        starts: &[Value],
        stride: i64,
        mask: Value,
        sink: Value,
    ) -> Values {
        let (lanes, width) = (b.lanes(mask), b.lanes(mask) / starts.len() as u32);
        if self.has_solid_rows(b, starts.len(), stride, mask) {
            let length = (width * self.count).min(lanes);
            let pieces: Values = self
                .pieces(b, starts, width, length)
                .into_iter()
                .map(|place| b.load(place, self.scalar.by(length)))
                .collect();
            let chunks: Values =
                pieces.chunks((lanes / length) as usize).map(|pieces| b.concat(pieces)).collect();
            return (0..self.count).map(|component| b.deinterleave(&chunks, component, self.count)).collect();
        }
        let load_row = |(row, &start): (u32, &Value)| {
            let mask = b.slice(mask, row * width, width);
            self.load(b, Places::Strided(start, stride), mask, sink)
        };
        let rows: Vec<Values> = (0..).zip(starts).map(load_row).collect();
        (0..self.count as usize)
            .map(|component| b.concat(&rows.iter().map(|row| row[component]).collect::<Values>()))
            .collect()
    }

    pub fn store_rows(
        self,
        b: &mut Builder,
        starts: &[Value],
        stride: i64,
        mask: Value,
        sink: Value,
        components: &[Value],
    ) {
        let (lanes, width) = (b.lanes(mask), b.lanes(mask) / starts.len() as u32);
        if self.has_solid_rows(b, starts.len(), stride, mask) {
            let (length, chunks) = ((width * self.count).min(lanes), b.interleave(components));
            for (at, place) in (0..).step_by(length as usize).zip(self.pieces(b, starts, width, length)) {
                let piece = b.slice(chunks[(at / lanes) as usize], at % lanes, length);
                b.store(place, piece);
            }
            return;
        }
        for (row, &start) in (0..).zip(starts) {
            let components: Values =
                components.iter().map(|&vector| b.slice(vector, row * width, width)).collect();
            let mask = b.slice(mask, row * width, width);
            self.store(b, Places::Strided(start, stride), mask, sink, &components);
        }
    }

    /// The address of every `length` components in rows without gaps.
    fn pieces(self, b: &mut Builder, starts: &[Value], width: u32, length: u32) -> Values {
        let places = starts
            .iter()
            .flat_map(|&start| (0..width * self.count).step_by(length as usize).map(move |at| (start, at)));
        places.map(|(start, at)| b.offset(start, i64::from(at) * self.size())).collect()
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
        mut build: impl FnMut(&mut Builder, Value) -> Values,
    ) -> Values {
        if self.has_cheap_masks() {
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
}

/// The lowest address of a strided access, and its mask in the order of memory.
fn ascending(b: &mut Builder, places: Places, mask: Value) -> (Value, Value) {
    match places {
        Places::Strided(start, stride) if stride < 0 => {
            (b.offset(start, stride * i64::from(b.lanes(mask) - 1)), b.reverse(mask))
        }
        _ => (places.start(), mask),
    }
}
