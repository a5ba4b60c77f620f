//! Runs a work-item module, one work-item at a time from barrier to barrier. It is the reference for
//! native code, so it is plain, and it reports what would be undefined there. A work-item that waits in a loop
//! gives way to the rest of its group.

mod machine;
mod memory;
mod sub_group;
#[cfg(test)]
mod tests;
mod waiting;

use machine::{Item, Machine, Stop};
pub use memory::Memory;
use sub_group::Lockstep;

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

/// One work-item's `printf`, with slots as [`ferrocl_abi::Printf`] describes them.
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
    let lockstep = Lockstep::of(module);
    let module = lockstep.as_ref().map_or(module, |lockstep| &lockstep.module);
    let mut machine = Machine::new(module, range, arguments, memory, step_limit);
    machine.in_step = lockstep.is_some();
    let mut runner = Runner {
        machine,
        lockstep: lockstep.as_ref(),
        waiting: Vec::new(),
        stalled: Vec::new(),
        finished: Vec::new(),
    };
    for group_id in points(range.group_count()) {
        runner.run_group(range, group_id)?;
    }
    Ok(runner.machine.into_records())
}

struct Runner<'a> {
    machine: Machine<'a>,
    lockstep: Option<&'a Lockstep>,
    /// At a barrier.
    waiting: Vec<Item>,
    /// What is left of the sub-groups in which a work-item has given way.
    stalled: Vec<Vec<Item>>,
    /// Kept for their storage.
    finished: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    First,
    /// The sub-group has parted in a waiting loop, so its next operation waits for all its work-items.
    Later,
    /// It waits no longer: whoever stands at it must be what the others are waiting for.
    Deadlocked,
}

impl Runner<'_> {
    /// As on a GPU, work-items that have returned do not hold up a barrier.
    fn run_group(&mut self, range: &NdRange, group_id: [u64; 3]) -> Result<(), Trap> {
        self.machine.start_group();
        let size = [0, 1, 2].map(|dim| {
            range.local_size[dim].min(range.global_size[dim] - group_id[dim] * range.local_size[dim])
        });
        let mut together = Vec::new();
        for (local_id, linear_id) in points(size).zip(0..) {
            let item = self.machine.start_item(self.finished.pop(), group_id, local_id, linear_id);
            self.gather(&mut together, item)?;
        }
        loop {
            self.advance(&mut together, Turn::First)?;
            self.take_turns()?;
            if self.waiting.is_empty() {
                return Ok(());
            }
            self.waiting.sort_by_key(|item| item.linear_id);
            for item in std::mem::take(&mut self.waiting) {
                self.gather(&mut together, item)?;
            }
        }
    }

    /// Adds a work-item to those of its sub-group, once those of an earlier one have run.
    fn gather(&mut self, together: &mut Vec<Item>, item: Item) -> Result<(), Trap> {
        let size = self.lockstep.map_or(1, |lockstep| lockstep.size);
        if together.first().is_some_and(|first| first.linear_id / size != item.linear_id / size) {
            self.advance(together, Turn::First)?;
        }
        together.push(item);
        Ok(())
    }

    /// Runs the stalled sub-groups round and round, until none is left.
    fn take_turns(&mut self) -> Result<(), Trap> {
        let mut quiet_rounds = 0;
        while !self.stalled.is_empty() {
            // A plain store in one quiet round is seen in the next.
            let turn = if quiet_rounds < 2 { Turn::Later } else { Turn::Deadlocked };
            self.machine.watch.has_news = false;
            for mut together in std::mem::take(&mut self.stalled) {
                self.advance(&mut together, turn)?;
            }
            quiet_rounds = if self.machine.watch.has_news { 0 } else { quiet_rounds + 1 };
        }
        Ok(())
    }

    /// Runs a sub-group until each of its work-items has finished, waits at a barrier, or is stalled.
    fn advance(&mut self, together: &mut Vec<Item>, turn: Turn) -> Result<(), Trap> {
        let (mut has_parted, mut aside) = (turn == Turn::Later, Vec::new());
        while !together.is_empty() {
            let next = match self.lockstep {
                Some(lockstep) => lockstep.take_hindmost(together, has_parted),
                None => std::mem::take(together),
            };
            if next.is_empty() {
                if !aside.is_empty() {
                    break;
                }
                has_parted = false;
            }
            for mut item in next {
                match self.machine.resume(&mut item)? {
                    Stop::Meeting => together.push(item),
                    Stop::Waiting => {
                        has_parted = turn != Turn::Deadlocked;
                        aside.push(item);
                    }
                    Stop::Return(_) => self.finished.push(item),
                    Stop::Barrier
                        if self.waiting.first().is_some_and(|first| first.position != item.position) =>
                    {
                        return Err(self.machine.trap(&item, Fault::DivergentBarrier));
                    }
                    Stop::Barrier => self.waiting.push(item),
                }
            }
        }
        if !aside.is_empty() {
            aside.append(together);
            self.stalled.push(aside);
        }
        Ok(())
    }
}

/// Dimension 0 runs fastest.
fn points([width, height, depth]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}
