//! Chooses block parameters to keep in memory.
//!
//! LLVM makes a copy for each argument of each edge, and removes most again in quadratic time. Where many edges carry
//! many values, parameters that hand a value to each other share a *cell* of the stack instead. An edge then stores
//! only what has changed.

use std::cmp::Reverse;

use ferrocl_ir::analysis::cfg::Cfg;
use ferrocl_ir::{Block, Definition, Function, Scalar, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A join is crowded if it has so many edges, and they carry so many values in all.
const CROWD_EDGES: usize = 32;
const CROWD_VALUES: usize = 2500;
/// An edge itself counts as this many values.
const EDGE_VALUES: usize = 8;

/// A cell is named by one of its parameters.
pub type Cell = Value;

#[derive(Default)]
pub struct Cells {
    pub all: Vec<Cell>,
    of_parameter: FxHashMap<Value, Cell>,
    /// What a cell holds throughout a block: a parameter, or nothing certain.
    contents: FxHashMap<(Block, Cell), Option<Value>>,
}

impl Cells {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let parameters = |block: Block| function.blocks[block].parameters.iter().copied();
        let is_crowded = |&block: &Block| {
            let edges = cfg.predecessors(block).len();
            edges >= CROWD_EDGES && edges * (parameters(block).len() + EDGE_VALUES) >= CROWD_VALUES
        };
        let crowd: Vec<_> = cfg.order.iter().copied().filter(is_crowded).flat_map(parameters).collect();
        if crowd.is_empty() {
            return Self::default();
        }
        let mut webs = Webs::new(function, &cfg);
        let mut cells = Self::default();
        for parameter in crowd.into_iter().filter(|&value| function.type_of(value).scalar != Scalar::I1) {
            if let Some(web) = webs.members.remove(&webs.leaders[&parameter]) {
                cells.add(parameter, &web, &cfg);
            }
        }
        cells
    }

    pub fn of(&self, value: Value) -> Option<Cell> {
        self.of_parameter.get(&value).copied()
    }

    pub fn holds(&self, cell: Cell, value: Value, block: Block) -> bool {
        self.contents.get(&(block, cell)) == Some(&Some(value))
    }

    fn add(&mut self, cell: Cell, web: &Web, cfg: &Cfg) {
        self.all.push(cell);
        self.of_parameter.extend(web.values().map(|&parameter| (parameter, cell)));
        self.contents.insert((Function::ENTRY, cell), None);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order[1..] {
                let held = web.get(&block).copied().or_else(|| {
                    let known =
                        cfg.predecessors(block).iter().filter_map(|&from| self.contents.get(&(from, cell)));
                    known.copied().reduce(|one, other| one.filter(|_| one == other)).flatten()
                });
                changed |= self.contents.insert((block, cell), held) != Some(held);
            }
        }
    }
}

/// Parameters that can share a cell, since each is of another block.
type Web = FxHashMap<Block, Value>;

#[derive(Default)]
struct Webs {
    leaders: FxHashMap<Value, Value>,
    members: FxHashMap<Value, Web>,
}

impl Webs {
    fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut webs = Self::default();
        for &block in &cfg.order[1..] {
            for &parameter in &function.blocks[block].parameters {
                webs.leaders.insert(parameter, parameter);
                webs.members.insert(parameter, Web::from_iter([(block, parameter)]));
            }
        }
        let mut handovers = FxHashMap::<(Value, Value), usize>::default();
        for edge in cfg.order.iter().flat_map(|&block| function.blocks[block].terminator.edges()) {
            let pairs = function.blocks[edge.target].parameters.iter().zip(&edge.arguments);
            for (&parameter, &argument) in pairs.filter(|(_, argument)| webs.leaders.contains_key(argument)) {
                *handovers.entry((parameter, argument)).or_default() += 1;
            }
        }
        // The most frequent go first, and those of a crowd last: a tangle's header takes values in any order.
        let edges_into = |value| match *function.definition(value) {
            Definition::Parameter(block) => cfg.predecessors(block).len(),
            _ => 0,
        };
        let mut handovers = Vec::from_iter(handovers);
        handovers.sort_by_key(|&((to, from), count)| {
            (Reverse(count), edges_into(to).max(edges_into(from)), to, from)
        });
        let mut refused = FxHashSet::default();
        for ((to, from), _) in handovers {
            let mut pair = [to, from].map(|value| webs.leaders[&value]);
            pair.sort_by_key(|leader| webs.members[leader].len());
            if pair[0] != pair[1] && !refused.contains(&pair) && !webs.unite(pair) {
                refused.insert(pair);
            }
        }
        webs
    }

    /// Tells whether they could be.
    fn unite(&mut self, [small, large]: [Value; 2]) -> bool {
        if self.members[&small].keys().any(|block| self.members[&large].contains_key(block)) {
            return false;
        }
        let joining = self.members.remove(&small).unwrap_or_default();
        self.leaders.extend(joining.values().map(|&parameter| (parameter, large)));
        self.members.entry(large).or_default().extend(joining);
        true
    }
}
