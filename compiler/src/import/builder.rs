//! The small IR's builder behind a shared reference, so that calls nest like the expressions they build.

use std::cell::{RefCell, RefMut};

use ferrocl_ir::{
    Arith, Block, Conversion, Edge, FloatCondition, Function, IntCondition, Location, Op, Scalar, Terminator,
    Type, Value, Values, build,
};

use super::number::{Kind, Number};

pub struct SharedBuilder(RefCell<build::Builder>);

impl SharedBuilder {
    pub fn new(function: Function) -> Self {
        Self(build::Builder::verbatim(function).into())
    }

    pub fn finish(self) -> Function {
        self.0.into_inner().finish()
    }

    pub fn inner(&self) -> RefMut<'_, build::Builder> {
        self.0.borrow_mut()
    }

    pub fn scalar_of(&self, value: Value) -> Scalar {
        self.inner().type_of(value).scalar
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.inner().function.as_constant(value)
    }

    pub fn number(&self, value: Value) -> Number {
        Number { kind: self.scalar_of(value).into(), limbs: Values::from_slice(&[value]) }
    }

    pub fn constant(&self, scalar: Scalar, bits: u64) -> Value {
        self.inner().int(scalar, bits as i64)
    }

    /// A constant of the same type as `model`.
    pub fn like(&self, model: Value, bits: u64) -> Value {
        self.inner().int_like(model, bits as i64)
    }

    /// A constant from its words, lowest first. Missing words are zero.
    pub fn literal(&self, kind: Kind, words: &[u64]) -> Number {
        let limb = |index| self.constant(kind.scalar, words.get(index).copied().unwrap_or(0));
        Number { kind, limbs: (0..kind.limb_count()).map(limb).collect() }
    }

    pub fn append(&self, op: Op, operands: &[Value], results: &[Type]) -> Values {
        self.inner().inst(op, operands, results)
    }

    pub fn op(&self, op: Op, operands: &[Value], result: Scalar) -> Value {
        self.append(op, operands, &[result.into()])[0]
    }

    pub fn arith(&self, arith: Arith, operands: &[Value]) -> Value {
        self.op(Op::Arith(arith), operands, self.scalar_of(operands[0]))
    }

    /// An operation whose second operand is a constant.
    pub fn arith_with(&self, arith: Arith, left: Value, right: u64) -> Value {
        self.inner().binary_by(arith, left, right as i64)
    }

    pub fn compare(&self, condition: IntCondition, left: Value, right: Value) -> Value {
        self.inner().compare(condition, left, right)
    }

    pub fn compare_with(&self, condition: IntCondition, left: Value, right: u64) -> Value {
        self.inner().compare_to(condition, left, right as i64)
    }

    pub fn compare_floats(&self, condition: FloatCondition, left: Value, right: Value) -> Value {
        self.op(Op::FloatCompare(condition), &[left, right], Scalar::I1)
    }

    pub fn select(&self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.inner().select(condition, if_true, if_false)
    }

    pub fn select_number(&self, condition: Value, if_true: &Number, if_false: &Number) -> Number {
        let pairs = if_true.limbs.iter().zip(&if_false.limbs);
        Number { kind: if_true.kind, limbs: pairs.map(|(&a, &b)| self.select(condition, a, b)).collect() }
    }

    /// Converts, unless the value has the type already.
    pub fn convert(&self, conversion: Conversion, value: Value, to: Scalar) -> Value {
        self.inner().convert(conversion, value, to)
    }

    pub fn bitcast(&self, value: Value, to: Scalar) -> Value {
        self.inner().bitcast(value, to)
    }

    /// The bits of any scalar, as an integer.
    pub fn bits_of(&self, value: Value) -> Value {
        self.bitcast(value, self.scalar_of(value).as_integer())
    }

    /// Truncates an integer or extends it with zeros.
    pub fn fit(&self, value: Value, to: Scalar) -> Value {
        self.inner().resize(value, to)
    }

    pub fn add_block(&self) -> Block {
        self.inner().function.add_block()
    }

    pub fn add_parameters(&self, block: Block, types: &[Type]) -> Values {
        types.iter().map(|&ty| self.inner().function.add_parameter(block, ty)).collect()
    }

    /// Sets the location of the next instructions.
    pub fn locate(&self, location: Location) {
        self.inner().function.location = location;
    }

    pub fn block(&self) -> Block {
        self.inner().block
    }

    pub fn move_to(&self, block: Block) {
        self.inner().block = block;
    }

    pub fn terminate(&self, terminator: Terminator) {
        self.inner().terminate(terminator);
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
        let types = self.inner().function.types_of(initial);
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
        self.inner().jump(exit);
        self.move_to(exit);
    }
}
