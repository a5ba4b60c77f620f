//! The tile of work-items that runs together.

use std::fmt::{self, Display, Formatter};

use super::shape::{Shape, Stride};
use crate::Query;

/// Axes 0 to 2 run through a work-group. This one runs from group to group along dimension 0, which a gang
/// may do if groups share nothing that makes them a group: no barrier and no local memory.
pub const GROUPS: usize = 3;
pub const AXES: usize = 4;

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
    /// The local size in dimension 0, if an axis is [`GROUPS`].
    pub group_width: u32,
}

impl Gang {
    pub const SCALAR: Self = Self { lanes: 1, width: 1, rows: 1, lane_axis: 0, row_axis: 0, group_width: 1 };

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

    pub fn extent(self) -> [u32; AXES] {
        let mut extent = [1; AXES];
        extent[self.lane_axis] *= self.width;
        extent[self.row_axis] *= self.rows;
        extent
    }

    /// The shape of a number that grows by these steps along the axes.
    pub fn shape_of(self, steps: [u32; AXES]) -> Shape {
        let along = if self.width > 1 { steps[self.lane_axis] } else { 0 };
        let across = if self.rows > 1 { steps[self.row_axis] * self.row_step() } else { 0 };
        Shape::new(Stride::Step(along.into()), Stride::Step(across.into()))
    }

    pub fn query_shape(self, query: Query, dim: usize) -> Shape {
        let mut steps = [0; AXES];
        steps[dim] = matches!(query, Query::LocalId | Query::LinearId | Query::GlobalId).into();
        steps[GROUPS] = match (query, dim) {
            (Query::GroupId, 0) => 1,
            (Query::GlobalId, 0) => self.group_width,
            _ => 0,
        };
        self.shape_of(steps)
    }

    /// The shape of a value of which nothing is known.
    pub fn varying(self) -> Shape {
        let axis = |count| if count > 1 { Stride::Varying } else { Stride::SAME };
        Shape::new(axis(self.width), axis(self.rows))
    }

    /// The shape of a value that is the same within each register.
    pub fn per_register(self) -> Shape {
        match self.registers() {
            1 => Shape::UNIFORM,
            _ if self.width == self.lanes => Shape::new(Stride::SAME, Stride::Varying),
            _ => self.varying(),
        }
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

impl Display for Gang {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let along = |(axis, count): (usize, u32)| match axis {
            GROUPS => format!("{count} work-groups"),
            _ => format!("{count} along dimension {axis}"),
        };
        let extents: Vec<_> =
            self.extent().into_iter().enumerate().filter(|&(_, count)| count > 1).map(along).collect();
        match self.width * self.rows {
            1 => write!(f, "1 work-item"),
            items => write!(
                f,
                "{items} work-items, {}, in {} x {} lanes",
                extents.join(" by "),
                self.registers(),
                self.lanes
            ),
        }
    }
}
