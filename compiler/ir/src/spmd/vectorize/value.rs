//! One value of each work-item in a gang, held in as few scalars or vectors as its shape allows.

use crate::build::Builder;
use crate::spmd::gang::Gang;
use crate::spmd::shape::{Shape, Stride};
use crate::{Value, Values};

/// If the value varies along rows, the parts are vectors: one for each register, or one for all.
/// Otherwise they are scalars, which hold lane 0: one for each row, or that of the first row.
#[derive(Clone)]
pub struct Vectorized {
    pub shape: Shape,
    pub parts: Values,
}

impl Vectorized {
    pub fn one(shape: Shape, part: Value) -> Self {
        Self { shape, parts: Values::from_elem(part, 1) }
    }

    pub fn uniform(value: Value) -> Self {
        Self::one(Shape::UNIFORM, value)
    }

    /// Lane 0 of a row, of a value that is not held in vectors.
    pub fn row(&self, builder: &mut Builder, row: u32) -> Value {
        debug_assert!(!self.shape.is_vector());
        match self.shape.across {
            Stride::SAME => self.parts[0],
            Stride::Step(step) => builder.offset(self.parts[0], step.wrapping_mul(row.into())),
            Stride::Varying => self.parts[row as usize],
        }
    }

    /// All the lanes of a register.
    pub fn register(&self, builder: &mut Builder, gang: Gang, register: u32) -> Value {
        match (self.shape.along, self.shape.across) {
            (Stride::Varying, Stride::Varying) => self.parts[register as usize],
            (Stride::Varying, _) => self.parts[0],
            (Stride::SAME, Stride::SAME) => builder.splat(self.parts[0], gang.lanes),
            (Stride::Step(along), Stride::Step(across)) => {
                let distance = |row: u32, lane: u32| {
                    across.wrapping_mul(row.into()).wrapping_add(along.wrapping_mul(lane.into())) as u64
                };
                let distances = gang
                    .rows_of(register)
                    .flat_map(|row| (0..gang.width).map(move |lane| distance(row, lane)));
                let scalar = builder.type_of(self.parts[0]).scalar.as_integer();
                let distances = builder.function.constant_lanes(scalar, distances);
                let first = builder.splat(self.parts[0], gang.lanes);
                builder.add(first, distances)
            }
            (Stride::Step(along), Stride::Varying) => {
                let rows: Values = gang
                    .rows_of(register)
                    .map(|row| builder.ramp(self.parts[row as usize], along, gang.width))
                    .collect();
                builder.concat(&rows)
            }
        }
    }

    pub fn lane(&self, builder: &mut Builder, gang: Gang, register: u32, lane: Value) -> Value {
        let vector = self.register(builder, gang, register);
        builder.extract(vector, lane)
    }

    /// One of the parts that would hold this value in a shape that is at least as general.
    pub fn part_as(&self, builder: &mut Builder, gang: Gang, shape: Shape, part: u32) -> Value {
        if shape.is_vector() { self.register(builder, gang, part) } else { self.row(builder, part) }
    }

    pub fn parts_as(&self, builder: &mut Builder, gang: Gang, shape: Shape) -> Values {
        (0..gang.parts(shape)).map(|part| self.part_as(builder, gang, shape, part)).collect()
    }
}
