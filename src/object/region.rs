//! Boxes of bytes in memory objects or in the host's memory: what transfers and mappings work on.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::memory::Memory;
use crate::cpu::transfer::Pitched;

/// Slices of rows of bytes. Rows lie in increasing order and do not overlap.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Of the first byte.
    pub offset: usize,
    /// The bytes in a row, the rows in a slice, and the slices.
    pub extent: [usize; 3],
    /// The distances between rows and between slices.
    pub pitch: [usize; 2],
}

impl Shape {
    pub fn linear(offset: usize, size: usize) -> Self {
        Self { offset, extent: [size, 1, 1], pitch: [size; 2] }
    }

    /// The box whose first byte has the coordinates `origin`, unless its offset overflows.
    pub fn at(origin: [usize; 3], extent: [usize; 3], pitch: [usize; 2]) -> Option<Self> {
        Some(Self { offset: linearize(origin, pitch)?, extent, pitch })
    }

    /// The offset after the last byte, unless it overflows.
    pub fn end(&self) -> Option<usize> {
        let [bytes, rows, slices] = self.extent;
        self.offset.checked_add(linearize([bytes, rows - 1, slices - 1], self.pitch)?)
    }

    pub fn bytes(&self) -> usize {
        self.extent.iter().product()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        if self.end() <= Some(other.offset) || other.end() <= Some(self.offset) {
            return false;
        }
        let mut theirs = other.rows().peekable();
        self.rows().any(|ours| {
            while theirs.next_if(|row| row.end <= ours.start).is_some() {}
            theirs.peek().is_some_and(|row| row.start < ours.end)
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let Self { offset, extent: [bytes, rows, slices], pitch } = *self;
        let starts = move |slice| (0..rows).map(move |row| offset + row * pitch[0] + slice * pitch[1]);
        (0..slices).flat_map(starts).map(move |start| start..start + bytes)
    }
}

fn linearize([byte, row, slice]: [usize; 3], pitch: [usize; 2]) -> Option<usize> {
    byte.checked_add(row.checked_mul(pitch[0])?)?.checked_add(slice.checked_mul(pitch[1])?)
}

/// Bytes that stay valid for as long as a command holds this value.
pub struct Region {
    /// Its offset is an address.
    shape: Shape,
    owner: Option<Arc<Memory>>,
}

impl Region {
    /// Panics if `shape` leaves the memory object.
    pub fn of(memory: &Arc<Memory>, shape: Shape) -> Self {
        assert!(shape.end().is_some_and(|end| end <= memory.size), "{shape:?} is out of bounds");
        Self::new(memory.address(), shape, Some(memory.clone()))
    }

    pub fn of_host(host: HostPointer, shape: Shape) -> Self {
        Self::new(host.0, shape, None)
    }

    fn new(base: usize, shape: Shape, owner: Option<Arc<Memory>>) -> Self {
        Self { shape: Shape { offset: base.wrapping_add(shape.offset), ..shape }, owner }
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(super) fn owner(&self) -> Option<&Memory> {
        self.owner.as_deref()
    }

    pub(super) fn pitched(&self) -> Pitched {
        let Shape { offset, pitch: [row_pitch, slice_pitch], .. } = self.shape;
        Pitched { start: offset as *mut u8, row_pitch, slice_pitch }
    }
}

/// Two regions of the same extent.
pub struct Transfer {
    pub source: Region,
    pub target: Region,
}

/// The pattern's length divides that of a row.
pub struct Fill {
    pub target: Region,
    pub pattern: SmallVec<[u8; 16]>,
}

/// The application's memory.
#[derive(Clone, Copy, Debug)]
pub struct HostPointer(usize);

impl HostPointer {
    /// Null gives `None`.
    ///
    /// # Safety
    ///
    /// The memory is as large, and lives as long, as the call that was given `pointer` demands.
    pub unsafe fn new(pointer: *const u8) -> Option<Self> {
        (!pointer.is_null()).then(|| Self(pointer.expose_provenance()))
    }

    pub fn address(self) -> usize {
        self.0
    }
}
