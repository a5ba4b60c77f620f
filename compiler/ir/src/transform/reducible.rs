//! Gives each cycle one entry. A *tangle* of cycles with several gets a header that dispatches on a selector, which
//! copies no code, so the function grows only by a little.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::repair::repair;
use super::simplify::tidy;
use crate::analysis::cfg::Cfg;
use crate::analysis::dominators::Dominators;
use crate::analysis::liveness::homes;
use crate::analysis::loops::Loops;
use crate::{Block, Edge, Function, IntCondition, Op, Scalar, Terminator, Type, Value, Values};

/// More entries than this share the header's parameters. That keeps edges short, but mixes uniform values with others.
const FEW_ENTRIES: usize = 8;

/// A block that the header leads to, with the blocks whose edges to it go to the header instead.
struct Entry {
    target: Block,
    sources: Vec<Block>,
}

pub fn make_reducible(function: &mut Function) {
    let mut changed = false;
    loop {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let tangles = separate_tangles(function, &cfg, &dominators);
        if !tangles.is_empty() {
            tangles.iter().for_each(|entries| dispatch(function, entries));
            cfg.order.iter().for_each(|&block| split_twin_edges(function, block));
            changed = true;
            continue;
        }
        if changed {
            let homes = homes(function, &cfg);
            repair(function, &cfg, |value, user| {
                homes[value].is_some_and(|home| !dominators.dominates(home, user))
            });
            tidy(function);
        }
        return;
    }
}

/// The entries of some tangles that have no block in common.
///
/// Edges that lead back within a tangle count as entering it too. Otherwise what is left would be a tangle again, and
/// headers would nest as deep as it is large.
fn separate_tangles(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Vec<Vec<Entry>> {
    let is_stray =
        |from: Block, to: Block| cfg.position(from) > cfg.position(to) && !dominators.dominates(to, from);
    let is_member = |&block: &Block| cfg.predecessors(block).iter().any(|&from| is_stray(from, block));
    let loops = std::cell::LazyCell::new(|| Loops::new(cfg, dominators));
    let mut is_taken = SecondaryMap::<Block, bool>::new();
    let mut tangles = Vec::new();
    for member in cfg.order.iter().copied().filter(is_member) {
        if is_taken[member] {
            continue;
        }
        let inside = tangle_around(member, function, cfg, dominators);
        let mut blocks: Vec<_> = inside.iter().copied().collect();
        blocks.sort_by_key(|&block| cfg.position(block));
        let is_free = blocks.iter().all(|&block| !is_taken[block]);
        blocks.iter().for_each(|&block| is_taken[block] = true);
        // A proper loop must keep its one entry.
        blocks
            .retain(|&block| loops.around(block).all(|header| header == block || !inside.contains(&header)));
        let entry = |target| {
            let mut sources = cfg.predecessors(target).to_vec();
            sources.retain(|&from| !inside.contains(&from) || is_stray(from, target));
            (!sources.is_empty()).then_some(Entry { target, sources })
        };
        tangles.extend(is_free.then(|| blocks.into_iter().filter_map(entry).collect()));
    }
    tangles
}

/// The blocks on the cycles through a block that avoid its dominators.
fn tangle_around(member: Block, function: &Function, cfg: &Cfg, dominators: &Dominators) -> FxHashSet<Block> {
    let top = dominators.parent(member).expect("no edge leads to the entry");
    let before = reach(member, |block| {
        cfg.predecessors(block).iter().copied().filter(|&from| from != top && dominators.dominates(top, from))
    });
    reach(member, |block| function.successors(block).filter(|next| before.contains(next)))
}

fn reach<I: Iterator<Item = Block>>(start: Block, next: impl Fn(Block) -> I) -> FxHashSet<Block> {
    let (mut seen, mut stack) = (FxHashSet::default(), vec![start]);
    while let Some(block) = stack.pop() {
        if seen.insert(block) {
            stack.extend(next(block));
        }
    }
    seen
}

fn dispatch(function: &mut Function, entries: &[Entry]) {
    let header = function.add_block();
    let selector = function.add_parameter(header, Scalar::I32);
    let places = add_parameters(function, header, entries);
    let parameters = function.blocks[header].parameters.clone();
    let undefined: Values =
        function.types_of(&parameters).into_iter().map(|ty| function.undefined(ty)).collect();
    let mut onward = Vec::new();
    for ((&Entry { target, ref sources }, places), number) in entries.iter().zip(places).zip(0..) {
        let number = function.constant(Scalar::I32, number);
        onward.push((
            number,
            Edge { target, arguments: places.iter().map(|&place| parameters[place]).collect() },
        ));
        for &source in sources {
            for edge in
                function.blocks[source].terminator.edges_mut().iter_mut().filter(|edge| edge.target == target)
            {
                let mut arguments = undefined.clone();
                arguments[0] = number;
                places
                    .iter()
                    .zip(&edge.arguments)
                    .for_each(|(&place, &argument)| arguments[place] = argument);
                *edge = Edge { target: header, arguments };
            }
        }
    }
    search(function, header, selector, &onward);
}

/// Gives the header room for the parameters of any entry, and tells their places.
fn add_parameters(function: &mut Function, header: Block, entries: &[Entry]) -> Vec<Vec<usize>> {
    let mut made = FxHashMap::<Type, Vec<usize>>::default();
    let places = |entry: &Entry| {
        let mut free = if entries.len() > FEW_ENTRIES { made.clone() } else { FxHashMap::default() };
        let types = function.types_of(&function.blocks[entry.target].parameters);
        let place = |ty| {
            free.get_mut(&ty).and_then(Vec::pop).unwrap_or_else(|| {
                let place = function.blocks[header].parameters.len();
                function.add_parameter(header, ty);
                made.entry(ty).or_default().push(place);
                place
            })
        };
        types.into_iter().map(place).collect()
    };
    entries.iter().map(places).collect()
}

/// Ends a block with a search for the selector among numbers in ascending order.
fn search(function: &mut Function, block: Block, selector: Value, cases: &[(Value, Edge)]) {
    let (lower, upper) = cases.split_at(cases.len() / 2);
    let compare = Op::IntCompare(IntCondition::Ult);
    let is_lower = function.append(block, compare, &[selector, upper[0].0], &[Scalar::I1.into()])[0];
    let edges = [lower, upper].map(|half| match half {
        [(_, edge)] => edge.clone(),
        _ => {
            let next = function.add_block();
            search(function, next, selector, half);
            Edge::to(next)
        }
    });
    function.blocks[block].terminator = Terminator::Branch(is_lower, edges);
}

/// Later passes expect the two edges of a branch to have different targets.
fn split_twin_edges(function: &mut Function, block: Block) {
    if matches!(function.blocks[block].terminator.edges(), [a, b] if a.target == b.target) {
        let between = function.add_block();
        let edge =
            std::mem::replace(&mut function.blocks[block].terminator.edges_mut()[1], Edge::to(between));
        function.blocks[between].terminator = Terminator::Jump(edge);
    }
}
