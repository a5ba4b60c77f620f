//! Checks for reads, writes, copies and fills.

use std::sync::Arc;

use ferrocl_abi::ALIGNMENT;

use super::list::List;
use super::{memory, pointer};
use crate::error::{Result, ensure, error};
use crate::object::memory::{Access, Memory};
use crate::object::queue::Queue;
use crate::object::region::{Fill, HostPointer, Region, Shape, Transfer};

/// The box of a `Rect` command. A pitch of zero means that rows or slices are packed.
pub fn rect(origin: [usize; 3], extent: [usize; 3], [row, slice]: [usize; 2]) -> Result<Shape> {
    ensure!(!extent.contains(&0), CL_INVALID_VALUE, "the region {extent:?} is empty");
    let too_large = || error!(CL_INVALID_VALUE, "the region {extent:?} at {origin:?} exceeds any memory");
    let row = if row == 0 { extent[0] } else { row };
    ensure!(row >= extent[0], CL_INVALID_VALUE, "row pitch {row} is less than a row of {}", extent[0]);
    let packed = row.checked_mul(extent[1]).ok_or_else(too_large)?;
    let slice = if slice == 0 { packed } else { slice };
    ensure!(slice >= packed, CL_INVALID_VALUE, "slice pitch {slice} is less than a slice of {packed}");
    ensure!(slice.is_multiple_of(row), CL_INVALID_VALUE, "slice pitch {slice} is not a multiple of {row}");
    Shape::at(origin, extent, [row, slice]).filter(|shape| shape.end().is_some()).ok_or_else(too_large)
}

/// Part of a buffer that a command of `queue` uses.
pub fn buffer_region(queue: &Queue, buffer: &Arc<Memory>, shape: Shape) -> Result<Region> {
    memory::buffer(&queue.context, buffer)?;
    memory::bounds(buffer, &shape)?;
    Ok(Region::of(buffer, shape))
}

/// A read or a write of `region`, which lies in `memory`.
pub fn with_host(
    memory: &Memory,
    region: Region,
    access: Access,
    host: Option<HostPointer>,
    host_shape: Shape,
) -> Result<Transfer> {
    let host = pointer::given(host, "the host pointer")?;
    memory::host_access(memory, access)?;
    let host = Region::of_host(host, host_shape);
    let (source, target) = if access.writes() { (host, region) } else { (region, host) };
    Ok(Transfer { source, target })
}

/// A copy between memory objects.
pub fn copy(source: Region, target: Region) -> Result<Transfer> {
    ensure!(!source.shape().overlaps(target.shape()), CL_MEM_COPY_OVERLAP, "source and target overlap");
    Ok(Transfer { source, target })
}

/// Checks the two sides of a `Rect` copy, which may be in one buffer.
pub fn rect_pitches(
    source: &Arc<Memory>,
    target: &Arc<Memory>,
    from: [usize; 2],
    to: [usize; 2],
) -> Result<()> {
    let agree = from == to || !Arc::ptr_eq(source, target);
    ensure!(agree, CL_INVALID_VALUE, "one buffer cannot have the pitches {from:?} and {to:?}");
    Ok(())
}

/// A fill of `target`, which the application has named as starting at `offset`.
pub fn fill(target: Region, offset: usize, pattern: &List<u8>) -> Result<Fill> {
    let size = target.shape().bytes();
    let bytes = pattern.count();
    let is_a_type = bytes.is_power_of_two() && bytes <= ALIGNMENT;
    ensure!(
        is_a_type,
        CL_INVALID_VALUE,
        "a pattern of {bytes} bytes is not a power of two up to {ALIGNMENT}"
    );
    let fits = offset.is_multiple_of(bytes) && size.is_multiple_of(bytes);
    ensure!(fits, CL_INVALID_VALUE, "offset {offset} or size {size} is not a multiple of {bytes}");
    Ok(Fill { pattern: pattern.required("pattern")?.into(), target })
}
