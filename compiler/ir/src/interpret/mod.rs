//! Runs a work-item module, one work-item at a time from barrier to barrier. It is the reference for
//! native code, so it is plain, and it reports what would be undefined there.

mod machine;
mod memory;
#[cfg(test)]
mod tests;

use machine::{Item, Machine};
pub use memory::Memory;

use crate::{Module, Space};

/// Dimensions past `work_dim` have offset 0 and sizes 1. Groups at the far edges may be partial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NdRange {
    pub work_dim: u64,
    pub global_offset: [u64; 3],
    pub global_size: [u64; 3],
    pub local_size: [u64; 3],
}

impl NdRange {
    pub fn group_count(&self) -> [u64; 3] {
        [0, 1, 2].map(|dim| self.global_size[dim].div_ceil(self.local_size[dim]))
    }
}

/// One work-item's `printf`, with slots as [`ferrocl_protocol::abi::Printf`] describes them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PrintfRecord {
    pub format: Vec<u8>,
    pub slots: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("work-item {global_id:?}: {fault}")]
pub struct Trap {
    pub global_id: [u64; 3],
    pub fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{address:#x} is in no object")]
    Wild { address: u64 },
    #[error("{bytes} bytes at offset {offset} are outside a {space} object of {size} bytes")]
    OutOfBounds { space: Space, size: usize, offset: i64, bytes: usize },
    #[error("{address:#x} is not a multiple of {align}")]
    Misaligned { address: u64, align: u32 },
    #[error("an access to {claimed} space reaches a {actual} object")]
    WrongSpace { claimed: Space, actual: Space },
    #[error("it does not wait at the same barrier as the rest of its group")]
    DivergentBarrier,
    #[error("the launch has used up its steps")]
    StepLimit,
}

/// Runs a verified module for at most `step_limit` instructions in all, and gives what it printed.
///
/// Where `arguments` holds a pointer, to local memory too, it is an address that `memory` gave.
pub fn run(
    module: &Module,
    range: &NdRange,
    arguments: &[u8],
    memory: &mut Memory,
    step_limit: u64,
) -> Result<Vec<PrintfRecord>, Trap> {
    let mut machine = Machine::new(module, range, arguments, memory, step_limit);
    let mut spare = Vec::new();
    for group_id in points(range.group_count()) {
        run_group(&mut machine, range, group_id, &mut spare)?;
    }
    Ok(machine.into_records())
}

/// As on a GPU, work-items that have returned do not hold up a barrier.
fn run_group(
    machine: &mut Machine,
    range: &NdRange,
    group_id: [u64; 3],
    spare: &mut Vec<Item>,
) -> Result<(), Trap> {
    machine.start_group();
    let size = [0, 1, 2]
        .map(|dim| range.local_size[dim].min(range.global_size[dim] - group_id[dim] * range.local_size[dim]));
    let mut waiting = Vec::new();
    for local_id in points(size) {
        let item = machine.start_item(spare.pop(), group_id, local_id);
        advance(machine, item, &mut waiting, spare)?;
    }
    while !waiting.is_empty() {
        for item in std::mem::take(&mut waiting) {
            advance(machine, item, &mut waiting, spare)?;
        }
    }
    Ok(())
}

/// Runs a work-item until it has finished, or waits with the others.
fn advance(
    machine: &mut Machine,
    mut item: Item,
    waiting: &mut Vec<Item>,
    finished: &mut Vec<Item>,
) -> Result<(), Trap> {
    let waits = machine.resume(&mut item)?;
    if waits && waiting.first().is_some_and(|first| first.position != item.position) {
        return Err(machine.trap(&item, Fault::DivergentBarrier));
    }
    if waits { waiting } else { finished }.push(item);
    Ok(())
}

/// Dimension 0 runs fastest.
fn points([width, height, depth]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
