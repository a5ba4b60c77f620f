//! Finds the loops in which a work-item may wait for another, or for the host.
//!
//! A *poll* is a read of memory that others may change meanwhile. A loop may wait if a poll has a say in when it
//! ends, unless it is proven to get on by itself. Such a loop must [give way](super::cuts), as the lane that could
//! end it may be waiting at its exit.

mod influence;
mod progress;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use self::influence::Influence;
use crate::transform::canonical::Canonical;
use crate::transform::inline::inline_calls;
use crate::transform::simplify::simplify;
use crate::{Access, Block, Function, FunctionId, InstData, Module, Op, Space};

/// The trips before a loop gives way, if it polls a new place each time. It is usually a search, and soon over.
const SEARCH_PATIENCE: u32 = 64;
/// The same for a loop that counts its trips and only reads. It is usually work that watches a flag, and it would
/// be slower after giving way.
const WORK_PATIENCE: u32 = 1 << 16;

/// The most instructions to which inlining may bring a function.
const INLINING_LIMIT: usize = 1 << 18;

#[derive(Clone, Copy)]
pub struct WaitingLoop {
    pub header: Block,
    /// The block and the position in it at which it gives way. Each trip comes there once.
    pub place: (Block, usize),
    /// It gives way after so many trips. No result depends on the number.
    pub patience: u32,
}

/// What a function or one of its callees does with shared memory.
#[derive(Clone, Copy, Default)]
struct Summary {
    polls: bool,
    updates: bool,
    waits: bool,
}

#[derive(Default)]
pub struct Waiting {
    summaries: SecondaryMap<FunctionId, Summary>,
    /// A waiting loop was too deep in calls to be brought into the entry, where alone it can give way.
    pub is_left_in_call: bool,
}

impl Waiting {
    /// Inlines the functions that have a waiting loop.
    pub fn gather_in_entry(module: &mut Module) -> Self {
        let mut waiting = Self::default();
        for id in module.callees_first() {
            let mut function = std::mem::replace(&mut module.functions[id], Function::new(""));
            let has_room = |function: &Function| function.insts.len() <= INLINING_LIMIT;
            inline_calls(&mut function, |caller, callee| {
                let is_wanted = waiting.summaries[callee].waits;
                waiting.is_left_in_call |= is_wanted && !has_room(caller);
                (is_wanted && has_room(caller)).then(|| &module.functions[callee])
            });
            if id != Module::ENTRY {
                waiting.summaries[id] = waiting.summarize(&function);
            }
            module.functions[id] = function;
        }
        waiting
    }

    fn summarize(&self, function: &Function) -> Summary {
        let has =
            |test: fn(Summary) -> bool| function.reachable_insts().any(|inst| test(self.summary_of(inst)));
        let (polls, updates) = (has(|summary| summary.polls), has(|summary| summary.updates));
        let has_waiting_loop = || {
            let mut function = function.clone();
            simplify(&mut function);
            !self.loops(&Canonical::new(function)).is_empty()
        };
        Summary { polls, updates, waits: polls && has_waiting_loop() }
    }

    fn summary_of(&self, inst: &InstData) -> Summary {
        match inst.op {
            Op::Load(Access { space: Space::Global | Space::Local, volatile: true, .. }) => {
                Summary { polls: true, ..Summary::default() }
            }
            Op::Atomic(..) | Op::CompareSwap(..) => Summary { polls: true, updates: true, waits: false },
            Op::Call(callee) => self.summaries[callee],
            _ => Summary::default(),
        }
    }

    pub fn loops(&self, flow: &Canonical) -> Vec<WaitingLoop> {
        let examine = |&header: &Block| {
            Some(WaitingLoop {
                header,
                patience: self.patience(flow, header)?,
                place: self.place(flow, header),
            })
        };
        flow.loops.headers.iter().filter_map(examine).collect()
    }

    /// A work-item should hold nothing when it gives way. So that is before its first attempt to take something,
    /// as a loop may start by handing back what its last trip took in vain.
    fn place(&self, flow: &Canonical, header: Block) -> (Block, usize) {
        let (function, body) = (&flow.function, flow.tree.subtree(header));
        let used: FxHashSet<_> = body.iter().flat_map(|&block| function.uses_in(block)).collect();
        let is_attempt = |inst: &InstData| {
            self.summary_of(inst).updates && inst.results.iter().any(|result| used.contains(result))
        };
        let first =
            body.iter().find_map(|&block| Some((block, function.insts_in(block).position(is_attempt)?)));
        first.filter(|&(block, _)| flow.tree.dominates(block, body[body.len() - 1])).unwrap_or((header, 0))
    }

    /// Nothing if the loop cannot wait.
    fn patience(&self, flow: &Canonical, header: Block) -> Option<u32> {
        let insts = || flow.tree.subtree(header).iter().flat_map(|&block| flow.function.insts_in(block));
        let is_poll = |inst: &InstData| self.summary_of(inst).polls;
        // A plain load is made again and again too, where the optimizer has had to leave it.
        let rereads = insts().any(|inst| is_poll(inst) || matches!(inst.op, Op::Fence(_) | Op::Barrier))
            || insts().all(|inst| !matches!(inst.op, Op::Store(_) | Op::Call(_)));
        if !rereads {
            return None;
        }
        let mut influence = Influence::new(flow, header, &|inst, _| is_poll(inst));
        if !influence.decides_exit() {
            let is_plain_poll = |inst: &InstData, moves: bool| {
                !moves && matches!(inst.op, Op::Load(Access { space: Space::Global, .. }))
            };
            influence = Influence::new(flow, header, &is_plain_poll);
            if !influence.decides_exit() || influence.is_counted() {
                return None;
            }
        }
        let updates = || insts().filter(|inst| self.summary_of(inst).updates);
        if progress::is_certain(&influence, &updates().collect::<Vec<_>>()) {
            return None;
        }
        let polls_one_place = |inst: &InstData| {
            is_poll(inst) && (matches!(inst.op, Op::Call(_)) || !influence.moves(inst.operands[0]))
        };
        Some(if influence.is_counted() && updates().next().is_none() {
            WORK_PATIENCE
        } else if insts().any(polls_one_place) && insts().all(|inst| inst.op != Op::Barrier) {
            1
        } else {
            SEARCH_PATIENCE
        })
    }
}
