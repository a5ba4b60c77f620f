//! The generator's decisions, recorded as a tree.
//!
//! The generator makes a valid case from any tree, and a simpler one from a smaller tree: a missing
//! decision is 0, the plainest. So a failure shrinks by editing the tree, and stays a valid kernel.

use std::cell::RefCell;
use std::mem;
use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// What the node describes. One node may stand in for another of its kind.
    pub kind: &'static str,
    pub decisions: Vec<u64>,
    pub children: Vec<Node>,
}

/// The kind of a node that may lose any of its children.
pub const LIST: &str = "list";

/// Draws new decisions from a seed, or replays a tree. Either way it records those that are asked for.
pub struct Tape {
    rng: Option<RefCell<fastrand::Rng>>,
    current: RefCell<Level>,
}

#[derive(Default)]
struct Level {
    given: Node,
    recorded: Node,
}

impl Tape {
    pub fn from_seed(seed: u64) -> Self {
        Self { rng: Some(fastrand::Rng::with_seed(seed).into()), current: RefCell::default() }
    }

    pub fn replaying(given: Node) -> Self {
        Self { rng: None, current: Level { given, recorded: Node::default() }.into() }
    }

    pub fn into_tree(self) -> Node {
        self.current.into_inner().recorded
    }

    fn decide(&self, draw: impl FnOnce(&mut fastrand::Rng) -> u64, fit: impl FnOnce(u64) -> u64) -> u64 {
        let Level { given, recorded } = &mut *self.current.borrow_mut();
        let decision = match &self.rng {
            Some(rng) => draw(&mut rng.borrow_mut()),
            None => fit(given.decisions.get(recorded.decisions.len()).copied().unwrap_or(0)),
        };
        recorded.decisions.push(decision);
        decision
    }

    pub fn range(&self, range: RangeInclusive<u64>) -> u64 {
        let span = range.end() - range.start();
        range.start() + self.decide(|rng| rng.u64(..=span), |given| given.min(span))
    }

    pub fn chance(&self, percent: u32) -> bool {
        self.weighted(&[(100 - percent, false), (percent, true)])
    }

    /// True, unless shrinking has found that it need not be.
    pub fn is_needed(&self) -> bool {
        self.decide(|_| 1, |given| given.min(1)) == 1
    }

    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.range(0..=items.len() as u64 - 1) as usize].clone()
    }

    /// An item of weight 0 is never picked.
    pub fn weighted<T: Clone>(&self, items: &[(u32, T)]) -> T {
        let allowed = || (0..).zip(items).filter(|(_, (weight, _))| *weight > 0);
        let draw = |rng: &mut fastrand::Rng| {
            let lots: Vec<u64> = allowed().flat_map(|(at, (weight, _))| vec![at; *weight as usize]).collect();
            lots[rng.usize(..lots.len())]
        };
        let fit = |given| allowed().find(|(at, _)| *at == given).or(allowed().next()).expect("an item").0;
        items[self.decide(draw, fit) as usize].1.clone()
    }

    pub fn nested<T>(&self, kind: &'static str, make: impl FnOnce() -> T) -> T {
        let given = {
            let Level { given, recorded } = &mut *self.current.borrow_mut();
            given.children.get_mut(recorded.children.len()).map(mem::take).unwrap_or_default()
        };
        let parent = self.current.replace(Level { given, recorded: Node { kind, ..Node::default() } });
        let made = make();
        let child = self.current.replace(parent).recorded;
        self.current.borrow_mut().recorded.children.push(child);
        made
    }

    /// A replay may give any number of items. Each call of `item` must make one nested node.
    pub fn list<T>(&self, lengths: RangeInclusive<usize>, mut item: impl FnMut() -> T) -> Vec<T> {
        self.nested(LIST, || {
            let length = match &self.rng {
                Some(rng) => rng.borrow_mut().usize(lengths),
                None => self.current.borrow().given.children.len(),
            };
            (0..length).map(|_| item()).collect()
        })
    }
}
