//! The tile of work-items that runs together.

use super::shape::{Shape, Stride};

/// `rows` rows of `width` neighbours along `lane_axis`.
///
/// Rows follow each other along `row_axis`. That may be the lane axis itself, which makes one long
/// line. A register holds `lanes / width` rows: more than one when work-groups are narrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gang {
    pub lanes: u32,
    pub width: u32,
    pub rows: u32,
    pub lane_axis: usize,
    pub row_axis: usize,
}

impl Gang {
    pub const SCALAR: Self = Self { lanes: 1, width: 1, rows: 1, lane_axis: 0, row_axis: 0 };

    pub fn rows_per_register(self) -> u32 {
        self.lanes / self.width
    }

    pub fn registers(self) -> u32 {
        self.rows / self.rows_per_register()
    }

    /// The rows that one register holds.
    pub fn rows_of(self, register: u32) -> std::ops::Range<u32> {
        register * self.rows_per_register()..(register + 1) * self.rows_per_register()
    }

    /// The gang that one of this gang's registers is.
    pub fn one_register(self) -> Self {
        Self { rows: self.rows_per_register(), ..self }
    }

    /// How far ids on the row axis lie apart from row to row.
    pub fn row_step(self) -> u32 {
        if self.row_axis == self.lane_axis { self.width } else { 1 }
    }

    pub fn extent(self) -> [u32; 3] {
        let mut extent = [1; 3];
        extent[self.lane_axis] *= self.width;
        extent[self.row_axis] *= self.rows;
        extent
    }

    pub fn id_shape(self, dim: usize) -> Shape {
        let along = i64::from(dim == self.lane_axis && self.width > 1);
        let across = if dim == self.row_axis && self.rows > 1 { self.row_step().into() } else { 0 };
        Shape::new(Stride::Step(along), Stride::Step(across))
    }

    /// The shape of a value of which nothing is known.
    pub fn varying(self) -> Shape {
        let axis = |count| if count > 1 { Stride::Varying } else { Stride::SAME };
        Shape::new(axis(self.width), axis(self.rows))
    }

    /// How many scalars or vectors stand for a value of some shape.
    pub fn parts(self, shape: Shape) -> u32 {
        match (shape.along, shape.across) {
            (Stride::Varying, Stride::Varying) => self.registers(),
            (_, Stride::Varying) => self.rows,
            _ => 1,
        }
    }
}
