//! Functions, blocks, instructions and values.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Location, Op, Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "i");

pub type Values = SmallVec<[Value; 4]>;

/// Where a value comes from. Constants stand in no block and may be used anywhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Result(Inst),
    Parameter(Block),
    /// These bits in every lane.
    Constant(u64),
    /// A constant whose lanes differ.
    Lanes(Box<[u64]>),
    /// Any bits: no lane that matters reads them.
    Undefined,
}

#[derive(Clone, Debug)]
pub struct InstData {
    pub op: Op,
    pub operands: Values,
    pub results: Values,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub target: Block,
    pub arguments: Values,
}

impl Edge {
    pub fn to(target: Block) -> Self {
        Self { target, arguments: Values::new() }
    }
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the condition holds. Both edges may have one target.
    Branch(Value, [Edge; 2]),
    Return(Values),
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) => &mut [],
        }
    }

    /// The condition or the returned values, then the arguments of the edges.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let own = match self {
            Self::Jump(_) => &[][..],
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) => values,
        };
        own.iter().chain(self.edges().iter().flat_map(|edge| &edge.arguments)).copied()
    }

    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        let own = match self {
            Self::Jump(_) => &mut [][..],
            Self::Branch(condition, _) => std::slice::from_mut(condition),
            Self::Return(values) => values,
        };
        own.iter_mut().for_each(|value| *value = map(*value));
        for edge in self.edges_mut() {
            edge.arguments.iter_mut().for_each(|value| *value = map(*value));
        }
    }
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub parameters: Values,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// It heads a loop that only takes the last trips of a faster copy. No result depends on this.
    pub is_remainder: bool,
}

/// A function is the blocks that its entry reaches; passes leave the others behind. The parameters of
/// the entry block are the function's, and no edge leads to it.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub returns: Vec<Type>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insts: PrimaryMap<Inst, InstData>,
    /// Of the instructions that are appended next.
    pub location: Location,
    values: PrimaryMap<Value, (Type, Definition)>,
    constants: FxHashMap<(Type, Definition), Value>,
}

impl Function {
    pub const ENTRY: Block = Block(0);

    pub fn new(name: impl Into<String>) -> Self {
        let mut function = Self {
            name: name.into(),
            returns: Vec::new(),
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            location: Location::default(),
            values: PrimaryMap::new(),
            constants: FxHashMap::default(),
        };
        function.add_block();
        function
    }

    pub fn parameters(&self) -> &[Value] {
        &self.blocks[Self::ENTRY].parameters
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].0
    }

    pub fn types_of(&self, values: &[Value]) -> SmallVec<[Type; 4]> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    pub fn definition(&self, value: Value) -> &Definition {
        &self.values[value].1
    }

    /// The instruction that gives this value.
    pub fn producer(&self, value: Value) -> Option<&InstData> {
        match self.definition(value) {
            Definition::Result(inst) => Some(&self.insts[*inst]),
            _ => None,
        }
    }

    /// The type and the number of the values that an access to memory moves.
    pub fn accessed(&self, inst: &InstData) -> (Scalar, u32) {
        let moved = if inst.results.is_empty() { &inst.operands[1..] } else { &inst.results };
        (self.type_of(moved[0]).scalar, moved.len() as u32)
    }

    /// The bits of a constant that is the same in every lane.
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.definition(value) {
            Definition::Constant(bits) => Some(*bits),
            _ => None,
        }
    }

    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.as_constant(value).map(|bits| self.type_of(value).scalar.sign_extend(bits))
    }

    /// The bits in each lane of any constant.
    pub fn as_lanes(&self, value: Value) -> Option<Vec<u64>> {
        match self.definition(value) {
            Definition::Constant(bits) => Some(vec![*bits; self.type_of(value).lanes as usize]),
            Definition::Lanes(lanes) => Some(lanes.to_vec()),
            _ => None,
        }
    }

    /// Whether the value stands in no block.
    pub fn is_literal(&self, value: Value) -> bool {
        !matches!(self.definition(value), Definition::Result(_) | Definition::Parameter(_))
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self.blocks[block].terminator.edges().iter().map(|edge| edge.target)
    }

    pub fn insts_in(&self, block: Block) -> impl DoubleEndedIterator<Item = &InstData> {
        self.blocks[block].insts.iter().map(|&inst| &self.insts[inst])
    }

    /// The block's parameters and the results of its instructions.
    pub fn definitions_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let results = self.insts_in(block).flat_map(|inst| &inst.results);
        self.blocks[block].parameters.iter().chain(results).copied()
    }

    pub fn uses_in(&self, block: Block) -> impl Iterator<Item = Value> {
        let operands = self.insts_in(block).flat_map(|inst| &inst.operands).copied();
        operands.chain(self.blocks[block].terminator.uses())
    }

    /// Replaces each value that the block uses.
    pub fn map_uses(&mut self, block: Block, mut map: impl FnMut(Value) -> Value) {
        let block = &mut self.blocks[block];
        for &inst in &block.insts {
            self.insts[inst].operands.iter_mut().for_each(|value| *value = map(*value));
        }
        block.terminator.map_uses(map);
    }

    /// The instructions of the reachable blocks.
    pub fn reachable_insts(&self) -> impl Iterator<Item = &InstData> {
        self.reverse_postorder().into_iter().flat_map(|block| self.insts_in(block))
    }

    /// The most work-items that do anything together here, if any do.
    pub fn sub_group_size(&self) -> Option<u32> {
        let size =
            |inst: &InstData| if let Op::SubGroup(_, size) = inst.op { Some(size.into()) } else { None };
        self.reachable_insts().filter_map(size).max()
    }

    /// The edges from one block to another.
    pub fn edges_between(&self, from: Block, to: Block) -> impl Iterator<Item = &Edge> {
        self.blocks[from].terminator.edges().iter().filter(move |edge| edge.target == to)
    }

    /// A new block that returns nothing, until it is given a terminator.
    pub fn add_block(&mut self) -> Block {
        let terminator = Terminator::Return(Values::new());
        self.blocks.push(BlockData {
            parameters: Values::new(),
            insts: Vec::new(),
            terminator,
            is_remainder: false,
        })
    }

    pub fn add_parameter(&mut self, block: Block, ty: impl Into<Type>) -> Value {
        let value = self.values.push((ty.into(), Definition::Parameter(block)));
        self.blocks[block].parameters.push(value);
        value
    }

    /// Turns the result of an instruction that is gone into a parameter.
    pub fn make_parameter(&mut self, block: Block, value: Value) {
        self.values[value].1 = Definition::Parameter(block);
        self.blocks[block].parameters.push(value);
    }

    /// Moves the terminator and the instructions from a position on to a new block, to which the old one jumps.
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        let rest = self.add_block();
        self.blocks[rest].insts = self.blocks[block].insts.split_off(position);
        let jump = Terminator::Jump(Edge::to(rest));
        self.blocks[rest].terminator = std::mem::replace(&mut self.blocks[block].terminator, jump);
        rest
    }

    /// Adds an instruction at the end of a block.
    pub fn append(&mut self, block: Block, op: Op, operands: &[Value], result_types: &[Type]) -> Values {
        let inst = self.insts.next_key();
        let results: Values =
            result_types.iter().map(|&ty| self.values.push((ty, Definition::Result(inst)))).collect();
        self.insts.push(InstData {
            op,
            operands: operands.into(),
            results: results.clone(),
            location: self.location,
        });
        self.blocks[block].insts.push(inst);
        results
    }

    pub fn constant(&mut self, ty: impl Into<Type>, bits: u64) -> Value {
        let ty = ty.into();
        self.literal(ty, Definition::Constant(ty.scalar.truncate(bits)))
    }

    pub fn constant_lanes(&mut self, scalar: Scalar, lanes: impl IntoIterator<Item = u64>) -> Value {
        let lanes: Box<[u64]> = lanes.into_iter().map(|bits| scalar.truncate(bits)).collect();
        let ty = scalar.by(lanes.len() as u32);
        if lanes.iter().all(|&bits| bits == lanes[0]) {
            return self.constant(ty, lanes[0]);
        }
        self.literal(ty, Definition::Lanes(lanes))
    }

    pub fn undefined(&mut self, ty: impl Into<Type>) -> Value {
        self.literal(ty.into(), Definition::Undefined)
    }

    /// The same literal as another function's.
    pub fn copy_literal(&mut self, from: &Function, value: Value) -> Value {
        debug_assert!(from.is_literal(value), "{value} of {} is not available here", from.name);
        self.literal(from.type_of(value), from.definition(value).clone())
    }

    fn literal(&mut self, ty: Type, definition: Definition) -> Value {
        *self.constants.entry((ty, definition)).or_insert_with_key(|key| self.values.push(key.clone()))
    }

    /// The reachable blocks, each after the blocks that dominate it.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        self.reverse_postorder_from(Self::ENTRY)
    }

    pub fn reverse_postorder_from(&self, start: Block) -> Vec<Block> {
        let mut seen = vec![false; self.blocks.len()];
        seen[start.0 as usize] = true;
        let mut order = Vec::new();
        let mut stack = vec![(start, self.successors(start))];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.next_back() {
                Some(next) if std::mem::replace(&mut seen[next.0 as usize], true) => {}
                Some(next) => stack.push((next, self.successors(next))),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }
}
