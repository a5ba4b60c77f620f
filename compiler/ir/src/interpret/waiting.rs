//! Tells the loops that wait for another work-item from those that merely have atomics.
//!
//! A poll is a volatile load or an atomic. It is futile if it gives a work-item what it gave it last time.

use cranelift_entity::PrimaryMap;

use crate::analysis::cfg::Cfg;
use crate::{Block, FunctionId, Module, Value};

/// A loop is taken to wait once a work-item has made this many futile polls in a row.
const PATIENCE: u32 = 1000;

/// What one work-item's polls gave.
#[derive(Default)]
pub(super) struct Polls {
    last: Vec<((FunctionId, Value), u64)>,
    futile: u32,
}

pub(super) struct Watch {
    flows: PrimaryMap<FunctionId, Cfg>,
    /// By their headers.
    waiting_loops: Vec<(FunctionId, Block)>,
    /// Set by each poll that is not futile.
    pub has_news: bool,
}

impl Watch {
    pub fn new(module: &Module) -> Self {
        let flows = module.functions.values().map(Cfg::new).collect();
        Self { flows, waiting_loops: Vec::new(), has_news: false }
    }

    /// A poll is known by its result.
    pub fn note(&mut self, polls: &mut Polls, poll: (FunctionId, Value), bits: u64) {
        match polls.last.iter_mut().find(|(known, _)| *known == poll) {
            Some((_, last)) if *last == bits => return polls.futile += 1,
            Some((_, last)) => *last = bits,
            None => polls.last.push((poll, bits)),
        }
        (polls.futile, self.has_news) = (0, true);
    }

    /// Only a back edge gives way: in the middle of a trip, a work-item may hold what it is about to hand back.
    pub fn gives_way(&mut self, polls: &mut Polls, function: FunctionId, from: Block, to: Block) -> bool {
        if polls.futile == 0 || self.flows[function].position(to) > self.flows[function].position(from) {
            return false;
        }
        if !self.waiting_loops.contains(&(function, to)) {
            if polls.futile < PATIENCE {
                return false;
            }
            self.waiting_loops.push((function, to));
        }
        polls.futile = 0;
        true
    }
}
