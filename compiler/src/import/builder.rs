//! Appends instructions and small loops to a function of the small IR.

use std::cell::{Cell, RefCell};

use ferrocl_ir::{
    Arith, Block, Conversion, Edge, FloatCondition, Function, IntCondition, Location, Op, Scalar, Terminator,
    Type, Value, Values,
};

use super::number::{Kind, Number};

/// Its methods take `&self`, so that calls nest like the expressions they build.
pub struct Builder {
    function: RefCell<Function>,
    block: Cell<Block>,
}

impl Builder {
    pub fn new(function: Function) -> Self {
        Self { function: function.into(), block: Function::ENTRY.into() }
    }

    pub fn finish(self) -> Function {
        self.function.into_inner()
    }

    pub fn scalar_of(&self, value: Value) -> Scalar {
        self.function.borrow().type_of(value).scalar
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function.borrow().as_constant(value)
    }

    pub fn number(&self, value: Value) -> Number {
        Number { kind: self.scalar_of(value).into(), limbs: Values::from_slice(&[value]) }
    }

    pub fn constant(&self, scalar: Scalar, bits: u64) -> Value {
        self.function.borrow_mut().constant(scalar, bits)
    }

    /// A constant of the same type as `model`.
    pub fn like(&self, model: Value, bits: u64) -> Value {
        self.constant(self.scalar_of(model), bits)
    }

    /// A constant from its words, lowest first. Missing words are zero.
    pub fn literal(&self, kind: Kind, words: &[u64]) -> Number {
        let limb = |index| self.constant(kind.scalar, words.get(index).copied().unwrap_or(0));
        Number { kind, limbs: (0..kind.limb_count()).map(limb).collect() }
    }

    pub fn append(&self, op: Op, operands: &[Value], results: &[Type]) -> Values {
        self.function.borrow_mut().append(self.block.get(), op, operands, results)
    }

    pub fn op(&self, op: Op, operands: &[Value], result: Scalar) -> Value {
        self.append(op, operands, &[result.into()])[0]
    }

    pub fn arith(&self, arith: Arith, operands: &[Value]) -> Value {
        self.op(Op::Arith(arith), operands, self.scalar_of(operands[0]))
    }

    /// An operation whose second operand is a constant.
    pub fn arith_with(&self, arith: Arith, left: Value, right: u64) -> Value {
        self.arith(arith, &[left, self.like(left, right)])
    }

    pub fn compare(&self, condition: IntCondition, left: Value, right: Value) -> Value {
        self.op(Op::IntCompare(condition), &[left, right], Scalar::I1)
    }

    pub fn compare_with(&self, condition: IntCondition, left: Value, right: u64) -> Value {
        self.compare(condition, left, self.like(left, right))
    }

    pub fn compare_floats(&self, condition: FloatCondition, left: Value, right: Value) -> Value {
        self.op(Op::FloatCompare(condition), &[left, right], Scalar::I1)
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(Op::Select, &[condition, if_true, if_false], self.scalar_of(if_true))
    }

    pub fn select_number(&self, condition: Value, if_true: &Number, if_false: &Number) -> Number {
        let pairs = if_true.limbs.iter().zip(&if_false.limbs);
        Number { kind: if_true.kind, limbs: pairs.map(|(&a, &b)| self.select(condition, a, b)).collect() }
    }

    /// Converts, unless the value has the type already.
    pub fn convert(&self, conversion: Conversion, value: Value, to: Scalar) -> Value {
        if self.scalar_of(value) == to { value } else { self.op(Op::Convert(conversion), &[value], to) }
    }

    pub fn bitcast(&self, value: Value, to: Scalar) -> Value {
        self.convert(Conversion::Bitcast, value, to)
    }

    /// The bits of any scalar, as an integer.
    pub fn bits_of(&self, value: Value) -> Value {
        self.bitcast(value, self.scalar_of(value).as_integer())
    }

    /// Truncates an integer or extends it with zeros.
    pub fn fit(&self, value: Value, to: Scalar) -> Value {
        let narrows = to.bits() < self.scalar_of(value).bits();
        self.convert(if narrows { Conversion::Trunc } else { Conversion::ZExt }, value, to)
    }

    pub fn add_block(&self) -> Block {
        self.function.borrow_mut().add_block()
    }

    pub fn add_parameters(&self, block: Block, types: &[Type]) -> Values {
        types.iter().map(|&ty| self.function.borrow_mut().add_parameter(block, ty)).collect()
    }

    /// Sets the location of the next instructions.
    pub fn locate(&self, location: Location) {
        self.function.borrow_mut().location = location;
    }

    pub fn block(&self) -> Block {
        self.block.get()
    }

    pub fn move_to(&self, block: Block) {
        self.block.set(block);
    }

    pub fn terminate(&self, terminator: Terminator) {
        self.function.borrow_mut().blocks[self.block.get()].terminator = terminator;
    }

    /// Takes the edge if the condition holds, and goes on in a new block if not.
    pub fn leave_if(&self, condition: Value, edge: Edge) {
        let next = self.add_block();
        self.terminate(Terminator::Branch(condition, [edge, Edge::to(next)]));
        self.move_to(next);
    }

    /// A loop that runs at least once. The body gives the next state, and whether to run again.
    pub fn repeat(&self, initial: &[Value], body: impl FnOnce(&[Value]) -> (Values, Value)) -> Values {
        let header = self.add_block();
        let types = self.function.borrow().types_of(initial);
        let state = self.add_parameters(header, &types);
        self.terminate(Terminator::Jump(Edge { target: header, arguments: initial.into() }));
        self.move_to(header);
        let (next, again) = body(&state);
        self.leave_if(again, Edge { target: header, arguments: next.clone() });
        next
    }

    /// A loop over `(0..end).step_by(step)`, which may be empty.
    pub fn for_each_step(&self, end: Value, step: u64, body: impl FnOnce(Value)) {
        let exit = self.add_block();
        self.leave_if(self.compare_with(IntCondition::Eq, end, 0), Edge::to(exit));
        self.repeat(&[self.like(end, 0)], |state| {
            body(state[0]);
            let next = self.arith_with(Arith::Add, state[0], step);
            (Values::from_slice(&[next]), self.compare(IntCondition::Ult, next, end))
        });
        self.terminate(Terminator::Jump(Edge::to(exit)));
        self.move_to(exit);
    }
}
