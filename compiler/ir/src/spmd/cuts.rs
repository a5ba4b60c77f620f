//! Chooses the places at which a work-item stops, so that others can run.
//!
//! At a barrier the whole group stops. At any other cut a work-item is *parked*, until its group has a turn again:
//!
//! - A loop that may wait parks its work-items in the middle of a trip.
//! - That takes a sub-group apart, so its work-items are parked before their next operation until all have come.
//! - Where the paths from two such cuts meet, work-items that have been parked are parked once more. Otherwise
//!   each cut would need its own copy of what follows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::waiting::{Waiting, WaitingLoop};
use crate::build::Builder;
use crate::transform::canonical::Canonical;
use crate::{Block, Edge, Function, InstData, IntCondition, LaneOp, Op, Scalar, Terminator};

/// In the order of their regions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Barrier,
    Waiting,
    Handover,
    /// Of a sub-group of this size.
    Meeting(u8),
}

/// Work-items stop at the end of one block, and go on at the start of another, which has no parameters.
#[derive(Clone, Copy)]
pub struct Cut {
    pub before: Block,
    pub after: Block,
    pub reason: Reason,
}

pub struct Cuts {
    pub flow: Canonical,
    /// Meetings are in the order in which a gang would come to them.
    pub cuts: Vec<Cut>,
}

impl Cuts {
    /// All but the handovers.
    pub fn new(mut kernel: Function, waiting: &Waiting) -> Self {
        let cuts = split_at_barriers(&mut kernel);
        let mut this = Self { flow: Canonical::new(kernel), cuts };
        let loops = waiting.loops(&this.flow);
        this.edit(loops, give_way);
        this.edit(meeting_places(&this), |builder, _, cuts, (before, position, size)| {
            let after = split(&mut builder.function, cuts, before, position);
            Cut { before, after, reason: Reason::Meeting(size) }
        });
        this
    }

    /// Makes a cut at each of some places.
    fn edit<T>(&mut self, places: Vec<T>, make: impl Fn(&mut Builder, &Canonical, &mut [Cut], T) -> Cut) {
        if places.is_empty() {
            return;
        }
        let mut builder = Builder::new(self.flow.function.clone());
        for place in places {
            let cut = make(&mut builder, &self.flow, &mut self.cuts, place);
            self.cuts.push(cut);
        }
        self.flow = Canonical::new(builder.finish());
    }

    pub fn may_wait(&self) -> bool {
        self.cuts.iter().any(|cut| cut.reason != Reason::Barrier)
    }
}

fn split_at_barriers(function: &mut Function) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for mut before in function.reverse_postorder() {
        loop {
            let Some(at) = function.insts_in(before).position(|inst| inst.op == Op::Barrier) else { break };
            // The barrier stays until the cut is made, so that loops are seen to have it.
            let after = function.split_block(before, at + 1);
            cuts.push(Cut { before, after, reason: Reason::Barrier });
            before = after;
        }
    }
    cuts
}

/// Splits a block, which may end in a cut.
fn split(function: &mut Function, cuts: &mut [Cut], block: Block, position: usize) -> Block {
    let rest = function.split_block(block, position);
    cuts.iter_mut().filter(|cut| cut.before == block).for_each(|cut| cut.before = rest);
    rest
}

/// Gives a loop a detour through a cut, which work-items take whenever their patience is over.
fn give_way(builder: &mut Builder, flow: &Canonical, cuts: &mut [Cut], waiting: WaitingLoop) -> Cut {
    let WaitingLoop { header, place: (block, position), patience } = waiting;
    let rest = split(&mut builder.function, cuts, block, position);
    let trips = builder.slot(Scalar::I32);
    builder.block = flow.cfg.predecessors(header)[0];
    builder.set_int(trips, 0);

    builder.block = block;
    let so_far = builder.get(trips);
    let is_patient = builder.compare_to(IntCondition::Ult, so_far, patience.into());
    let [onward, before] = builder.fork(is_patient);
    builder.block = onward;
    // As a constant, it lets the loop that follows the cut fold away.
    let more = if patience == 1 { builder.int(Scalar::I32, 1) } else { builder.offset(so_far, 1) };
    builder.set(trips, more);
    builder.jump(rest);

    builder.block = builder.function.split_block(before, 0);
    builder.set_int(trips, 1);
    builder.jump(rest);
    Cut { before, after: builder.block, reason: Reason::Waiting }
}

/// Where a sub-group that may be apart must come together again: a block, a position in it, and its size.
///
/// That is before each of its operations, and before the next trip of a loop that has one.
fn meeting_places(Cuts { flow, cuts }: &Cuts) -> Vec<(Block, usize, u8)> {
    let operation = |(position, inst): (usize, &InstData)| match inst.op {
        Op::SubGroup(op, size) if op != LaneOp::Step => Some((position, size)),
        _ => None,
    };
    let mut candidates = FxHashMap::default();
    for &block in &flow.cfg.order {
        let Some((position, size)) = flow.function.insts_in(block).enumerate().find_map(operation) else {
            continue;
        };
        candidates.insert(block, (position, size));
        candidates
            .extend(flow.loops.around(block).map(|header| (flow.cfg.predecessors(header)[1], (0, size))));
    }
    let after = |reason| cuts.iter().filter(move |cut| cut.reason == reason).map(|cut| cut.after);
    let (mut seen, mut apart): (FxHashSet<_>, Vec<_>) =
        (after(Reason::Barrier).collect(), after(Reason::Waiting).collect());
    let mut places = Vec::new();
    while let Some(block) = apart.pop() {
        match (seen.insert(block), candidates.get(&block)) {
            (false, _) => {}
            (true, Some(&(position, size))) => places.push((block, position, size)),
            (true, None) => apart.extend(flow.function.successors(block)),
        }
    }
    places.sort_by_key(|&(block, ..)| flow.tree.position(block));
    places
}

/// Adds the handovers to a kernel in which the other cuts have been made.
///
/// Only work-items that have been parked take them, so this is another kernel than the rest run.
pub fn add_handovers(kernel: &mut Function, cuts: &[Cut]) -> Vec<Cut> {
    let mut leaders: Vec<_> =
        cuts.iter().filter(|cut| cut.reason != Reason::Barrier).map(|cut| cut.after).collect();
    let given = leaders.len();
    let owners = loop {
        let (owners, shared) = partition(kernel, &leaders);
        if shared.is_empty() {
            break owners;
        }
        leaders.extend(shared);
    };
    let stub = |&leader: &Block| {
        let [before, after] = [(); 2].map(|()| kernel.add_block());
        let types = kernel.types_of(&kernel.blocks[leader].parameters);
        let arguments = types.into_iter().map(|ty| kernel.add_parameter(before, ty)).collect();
        kernel.blocks[after].terminator = Terminator::Jump(Edge { target: leader, arguments });
        Cut { before, after, reason: Reason::Handover }
    };
    let handovers: Vec<_> = leaders[given..].iter().map(stub).collect();
    let stubs: FxHashMap<_, _> =
        leaders[given..].iter().zip(&handovers).map(|(&leader, cut)| (leader, cut.before)).collect();
    for (block, owner) in owners {
        for edge in kernel.blocks[block].terminator.edges_mut().iter_mut().filter(|edge| edge.target != owner)
        {
            edge.target = *stubs.get(&edge.target).unwrap_or(&edge.target);
        }
    }
    handovers
}

/// The leader that first reaches each block without passing another, and the blocks that a second one reaches.
fn partition(kernel: &Function, leaders: &[Block]) -> (FxHashMap<Block, Block>, Vec<Block>) {
    let mut owners: FxHashMap<_, _> = leaders.iter().map(|&leader| (leader, leader)).collect();
    let mut shared = Vec::new();
    for &leader in leaders {
        let mut pending: Vec<_> = kernel.successors(leader).collect();
        while let Some(block) = pending.pop() {
            // A block that only returns costs nothing to copy.
            let is_free = kernel.blocks[block].insts.is_empty() && kernel.successors(block).next().is_none();
            match owners.get(&block) {
                _ if is_free => {}
                Some(&owner) => shared.extend((owner != leader && owner != block).then_some(block)),
                None => {
                    owners.insert(block, leader);
                    pending.extend(kernel.successors(block));
                }
            }
        }
    }
    shared.sort();
    shared.dedup();
    (owners, shared)
}
