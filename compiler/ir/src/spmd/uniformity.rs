//! Finds the shape of every value together with the schedule, since each depends on the other.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::gang::Gang;
use super::schedule::{Scheduler, Step};
use super::shape::{Operation, Shape, Stride};
use crate::analysis::zeros::trailing_zeros;
use crate::transform::canonical::Canonical;
use crate::{
    Access, Arith, Block, Definition, Function, InstData, LaneOp, Op, Query, Space, Terminator, Value,
};

/// A block of at most this many pure instructions costs less than a branch around it.
const CHEAP_BLOCK: usize = 6;

/// The work-items that the analysis speaks of.
#[derive(Clone)]
pub struct Scope {
    pub items: WorkItems,
    pub varying: Shape,
    pub width: u32,
    pub rows: u32,
    /// The shapes of the function's first parameters. The rest are uniform.
    pub parameters: Vec<Shape>,
    pub speculation: Speculation,
    /// One may write, in its turn, what the next reads from the same place.
    pub takes_turns: bool,
}

#[derive(Clone, Copy)]
pub enum WorkItems {
    Gang(Gang),
    /// With the local size, if it is known.
    Group(Option<[u32; 3]>),
}

impl WorkItems {
    fn shape(self, query: Query, dim: usize) -> Shape {
        match (self, query) {
            (Self::Gang(gang), _) => gang.query_shape(query, dim),
            (Self::Group(size), Query::GlobalId | Query::LocalId)
                if size.is_none_or(|size| size[dim] > 1) =>
            {
                Shape::VARYING
            }
            (Self::Group(_), Query::LinearId) => Shape::VARYING,
            _ => Shape::UNIFORM,
        }
    }

    fn per_sub_group(self, size: u8) -> Shape {
        match self {
            Self::Gang(gang) if gang.lanes > size.into() => gang.varying(),
            Self::Gang(gang) => gang.per_register(),
            Self::Group(_) => Shape::VARYING,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speculation {
    None,
    /// Those that can be checked before the gang does anything: see [`Uniformity::assumptions`].
    Checkable,
    /// The shapes are hints and no more.
    Any,
}

impl Scope {
    pub fn gang(gang: Gang, speculation: Speculation) -> Self {
        let items = WorkItems::Gang(gang);
        Self {
            items,
            varying: gang.varying(),
            width: gang.width,
            rows: gang.rows,
            parameters: Vec::new(),
            speculation,
            takes_turns: false,
        }
    }

    /// A whole work-group, as if it ran in lockstep.
    pub fn group(local_size: Option<[u32; 3]>) -> Self {
        let items = WorkItems::Group(local_size);
        Self { items, varying: Shape::VARYING, ..Self::gang(Gang::SCALAR, Speculation::None) }
    }
}

/// The latest thing that a value depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Dependence {
    /// Arguments, and ids that repeat after a short while.
    #[default]
    Pattern,
    /// The place of the gang in the whole range.
    Position,
    /// Memory or control flow: it is not known at the entry.
    Execution,
}

pub struct Uniformity {
    shapes: SecondaryMap<Value, Option<Shape>>,
    pub steps: SecondaryMap<Block, Step>,
    /// Values that were given a better shape than is proven, with the proven one, operands first.
    pub assumptions: Vec<(Value, Shape)>,
}

impl Uniformity {
    pub fn new(flow: &Canonical, scope: &Scope) -> Self {
        Self::within(flow, scope, usize::MAX).expect("there is no limit")
    }

    /// Gives up once the lists of [`Step::waiting`] have more entries in all than the limit.
    pub fn within(flow: &Canonical, scope: &Scope, limit: usize) -> Option<Self> {
        let function = &flow.function;
        let mut propagation = Propagation {
            flow,
            scope,
            found: Self { shapes: SecondaryMap::new(), steps: SecondaryMap::new(), assumptions: Vec::new() },
            dependences: SecondaryMap::new(),
            zeros: SecondaryMap::new(),
            changed: false,
        };
        for (&parameter, &shape) in function.parameters().iter().zip(&scope.parameters) {
            propagation.raise(parameter, shape);
        }
        let mut scheduler = Scheduler::new(flow);
        loop {
            propagation.found.assumptions.clear();
            let mut left = limit;
            for &block in &flow.tree.preorder {
                propagation.visit(block, &mut scheduler);
                left = left.checked_sub(scheduler.steps[block].waiting.len())?;
            }
            if !(std::mem::take(&mut propagation.changed) | std::mem::take(&mut scheduler.is_stale)) {
                return Some(Self { steps: scheduler.steps, ..propagation.found });
            }
        }
    }

    pub fn shape(&self, value: Value) -> Shape {
        self.shapes[value].unwrap_or(Shape::UNIFORM)
    }
}

struct Propagation<'a> {
    flow: &'a Canonical,
    scope: &'a Scope,
    found: Uniformity,
    dependences: SecondaryMap<Value, Dependence>,
    /// The zero bits that lane 0 ends in.
    zeros: SecondaryMap<Value, u32>,
    /// The shape of a loop's parameter has changed since its header was visited.
    changed: bool,
}

impl Propagation<'_> {
    fn raise(&mut self, value: Value, shape: Shape) -> bool {
        let old = self.found.shapes[value];
        self.found.shapes[value] = Some(old.map_or(shape, |old| old.join(shape)));
        self.found.shapes[value] != old
    }

    fn visit(&mut self, block: Block, scheduler: &mut Scheduler) {
        let function = &self.flow.function;
        for &parameter in function.blocks[block].parameters.iter().filter(|_| block != Function::ENTRY) {
            self.dependences[parameter] = Dependence::Execution;
            if scheduler.steps[block].merges {
                self.raise(parameter, self.scope.varying);
            }
        }
        for inst in function.insts_in(block) {
            let (shape, dependence) = self.result_of(inst);
            for &result in &inst.results {
                self.raise(result, shape);
                self.dependences[result] = dependence;
            }
        }
        let terminator = &function.blocks[block].terminator;
        for edge in terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
            {
                if *function.definition(argument) != Definition::Undefined {
                    let rose = self.raise(parameter, self.found.shape(argument));
                    self.changed |=
                        rose && self.flow.tree.position(edge.target) <= self.flow.tree.position(block);
                }
            }
        }
        let is_divergent = matches!(terminator, Terminator::Branch(condition, _) if !self.found.shape(*condition).is_uniform());
        let is_cheap = function.blocks[block].insts.len() <= CHEAP_BLOCK
            && function.insts_in(block).all(|inst| inst.op.is_pure() && !inst.op.is_slow());
        scheduler.visit(block, is_divergent, is_cheap);
    }

    fn result_of(&mut self, inst: &InstData) -> (Shape, Dependence) {
        if let Op::Query(query @ (Query::LocalId | Query::LinearId), dim) = inst.op
            && self.scope.items.shape(query, dim.into()).along == Stride::Step(1)
        {
            self.zeros[inst.results[0]] = self.scope.width.ilog2();
        }
        match inst.op {
            Op::Query(query @ (Query::GlobalId | Query::GroupId), dim) => {
                (self.scope.items.shape(query, dim.into()), Dependence::Position)
            }
            Op::Query(query, dim) => (self.scope.items.shape(query, dim.into()), Dependence::Pattern),
            Op::Unanimous => (Shape::UNIFORM, Dependence::Execution),
            Op::SubGroup(op, size) if self.is_shared(op, size, inst) => {
                (self.scope.items.per_sub_group(size), Dependence::Execution)
            }
            Op::Load(access) if self.reads_alike(access) => {
                (self.found.shape(inst.operands[0]).scrambled(), Dependence::Execution)
            }
            op if op.is_pure() => self.result_of_pure(inst),
            _ => (self.scope.varying, Dependence::Execution),
        }
    }

    /// Whether those that load from one address get one value. A gang loads it once.
    fn reads_alike(&self, Access { space, volatile, .. }: Access) -> bool {
        let may_change = space != Space::Constant && (volatile || self.scope.takes_turns);
        space != Space::Private && (!may_change || matches!(self.scope.items, WorkItems::Gang(_)))
    }

    /// Whether a whole sub-group gets one result.
    fn is_shared(&self, op: LaneOp, size: u8, inst: &InstData) -> bool {
        let shared = self.scope.items.per_sub_group(size);
        match op {
            LaneOp::Ballot => true,
            LaneOp::Shuffle => self.found.shape(inst.operands[1]).join(shared) == shared,
            LaneOp::Reduce(_) => self.flow.function.as_constant(inst.operands[2]) >= Some(size.into()),
            LaneOp::Barrier | LaneOp::Step | LaneOp::Scan(_) => false,
        }
    }

    fn result_of_pure(&mut self, inst: &InstData) -> (Shape, Dependence) {
        let Scope { width, rows, speculation, .. } = *self.scope;
        let operands: SmallVec<[Shape; 3]> =
            inst.operands.iter().map(|&value| self.found.shape(value)).collect();
        let dependence = inst.operands.iter().map(|&value| self.dependences[value]).max().unwrap_or_default();
        let operation = Operation { function: &self.flow.function, inst, operands: &operands, width, rows };
        let zeros_of = |&value: &Value| {
            operation.function.as_constant(value).map_or(self.zeros[value], u64::trailing_zeros)
        };
        let zeros: SmallVec<[u32; 3]> = inst.operands.iter().map(zeros_of).collect();
        let mut proven = operation.proven();
        if proven.is_vector() {
            proven = operation.aligned(&zeros).unwrap_or(proven);
        }
        self.zeros[inst.results[0]] = trailing_zeros(operation.function, inst, &zeros);
        let guess = match (speculation, dependence) {
            (Speculation::Any, Dependence::Position) if operation.quantizes() => Some(Shape::UNIFORM),
            (Speculation::Any, _) if proven.is_vector() => operation.hopeful(),
            (Speculation::Checkable, _) if proven.is_uniform() || !operation.spans_little() => None,
            (Speculation::Checkable, Dependence::Position) if operation.is_slow_comparison() => {
                Some(Shape::UNIFORM)
            }
            (Speculation::Checkable, Dependence::Position)
                if inst.op == Op::Select && self.dependences[inst.operands[0]] == Dependence::Position =>
            {
                operation.usual_arm().filter(|_| operands[0].is_uniform())
            }
            (Speculation::Checkable, Dependence::Position | Dependence::Pattern) => operation.usual(),
            _ => None,
        };
        match guess.filter(|&guess| guess.join(proven) == proven && guess != proven) {
            Some(guess) => {
                self.found.assumptions.push((inst.results[0], proven));
                let repeats = matches!(inst.op, Op::Arith(Arith::SRem | Arith::URem | Arith::And));
                (guess, if repeats { Dependence::Pattern } else { dependence })
            }
            None => (proven, dependence),
        }
    }
}
