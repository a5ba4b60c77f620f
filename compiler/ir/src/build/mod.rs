//! Writes new code, folding and sharing pure operations on the way.

mod atomics;
mod control;
mod fold;
mod ssa;
mod vectors;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub use ssa::Slot;

pub(crate) use self::ssa::Ssa;

use crate::{
    Access, Arith, Block, Conversion, Function, InstData, IntCondition, Op, Scalar, Space, Type, Value,
    Values,
};

pub struct Builder {
    pub function: Function,
    /// Where instructions go.
    pub block: Block,
    /// Blocks known to dominate [`Self::block`], whose pure results may be used again.
    pub dominating: SecondaryMap<Block, bool>,
    computed: FxHashMap<(Op, Values, Type), (Value, Block)>,
    ssa: Ssa,
    is_verbatim: bool,
}

impl Builder {
    pub fn new(function: Function) -> Self {
        let mut dominating = SecondaryMap::new();
        dominating[Function::ENTRY] = true;
        Self {
            function,
            block: Function::ENTRY,
            dominating,
            computed: FxHashMap::default(),
            ssa: Ssa::default(),
            is_verbatim: false,
        }
    }

    /// One that neither folds nor shares. The reference for all variants is built so, to be free of their faults.
    pub fn verbatim(function: Function) -> Self {
        Self { is_verbatim: true, ..Self::new(function) }
    }

    pub fn finish(mut self) -> Function {
        self.ssa.finish(&mut self.function);
        self.function
    }

    pub fn slot(&mut self, ty: impl Into<Type>) -> Slot {
        self.ssa.slot(ty.into())
    }

    pub fn slot_holding(&mut self, value: Value) -> Slot {
        let slot = self.slot(self.type_of(value));
        self.set(slot, value);
        slot
    }

    pub fn get(&mut self, slot: Slot) -> Value {
        self.ssa.get(&mut self.function, self.block, slot)
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        self.ssa.set(self.block, slot, value);
    }

    pub fn set_int(&mut self, slot: Slot, value: i64) {
        let value = self.int(self.ssa.type_of(slot), value);
        self.set(slot, value);
    }

    /// Ends the life of what a slot holds.
    pub fn forget(&mut self, slot: Slot) {
        let undefined = self.function.undefined(self.ssa.type_of(slot));
        self.set(slot, undefined);
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn int(&mut self, ty: impl Into<Type>, value: i64) -> Value {
        self.function.constant(ty, value as u64)
    }

    /// An integer constant of another value's type.
    pub fn int_like(&mut self, model: Value, value: i64) -> Value {
        self.int(self.type_of(model), value)
    }

    /// Any instruction.
    pub fn inst(&mut self, op: Op, operands: &[Value], result_types: &[Type]) -> Values {
        match result_types {
            &[ty] if op.is_pure() => [self.pure(op, operands, ty)].as_slice().into(),
            _ => self.function.append(self.block, op, operands, result_types),
        }
    }

    /// Builds instructions of this function again. `copies` replaces their operands, and gets their results.
    pub fn copy_insts<'a>(
        &mut self,
        insts: impl Iterator<Item = &'a InstData>,
        copies: &mut FxHashMap<Value, Value>,
    ) {
        for inst in insts {
            let operands: Values =
                inst.operands.iter().map(|operand| *copies.get(operand).unwrap_or(operand)).collect();
            self.function.location = inst.location;
            let results = self.inst(inst.op, &operands, &self.function.types_of(&inst.results));
            copies.extend(inst.results.iter().copied().zip(results));
        }
    }

    pub fn pure(&mut self, op: Op, operands: &[Value], ty: impl Into<Type>) -> Value {
        let (ty, mut operands) = (ty.into(), Values::from(operands));
        if self.is_verbatim {
            return self.function.append(self.block, op, &operands, &[ty])[0];
        }
        if matches!(op, Op::Arith(arith) if arith.commutes()) {
            operands.sort_by_key(|&value| (self.function.is_literal(value), value));
        }
        if let Some(value) = self.fold(op, &operands, ty) {
            return value;
        }
        let key = (op, operands, ty);
        match self.computed.get(&key) {
            Some(&(value, home)) if home == self.block || self.dominating[home] => value,
            _ => {
                let value = self.function.append(self.block, op, &key.1, &[ty])[0];
                self.computed.insert(key, (value, self.block));
                value
            }
        }
    }

    pub fn binary(&mut self, arith: Arith, left: Value, right: Value) -> Value {
        self.pure(Op::Arith(arith), &[left, right], self.type_of(left))
    }

    /// A binary operation whose right operand is a constant.
    pub fn binary_by(&mut self, arith: Arith, left: Value, right: i64) -> Value {
        let right = self.int_like(left, right);
        self.binary(arith, left, right)
    }

    pub fn unary(&mut self, arith: Arith, value: Value) -> Value {
        self.pure(Op::Arith(arith), &[value], self.type_of(value))
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_by(Arith::Xor, value, -1)
    }

    /// Combines one or more values.
    pub fn combine(&mut self, arith: Arith, values: &[Value]) -> Value {
        match values {
            [value] => *value,
            _ => {
                let (left, right) = values.split_at(values.len() / 2);
                let (left, right) = (self.combine(arith, left), self.combine(arith, right));
                self.binary(arith, left, right)
            }
        }
    }

    pub fn compare(&mut self, condition: IntCondition, left: Value, right: Value) -> Value {
        self.pure(Op::IntCompare(condition), &[left, right], self.type_of(left).with(Scalar::I1))
    }

    pub fn compare_to(&mut self, condition: IntCondition, left: Value, right: i64) -> Value {
        let right = self.int_like(left, right);
        self.compare(condition, left, right)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.pure(Op::Select, &[condition, if_true, if_false], self.type_of(if_true))
    }

    pub fn convert(&mut self, conversion: Conversion, value: Value, to: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.scalar == to { value } else { self.pure(Op::Convert(conversion), &[value], ty.with(to)) }
    }

    pub fn bitcast(&mut self, value: Value, to: Scalar) -> Value {
        self.convert(Conversion::Bitcast, value, to)
    }

    /// Truncates an integer, or extends it with zeros.
    pub fn resize(&mut self, value: Value, to: Scalar) -> Value {
        let shrinks = to.bits() < self.type_of(value).scalar.bits();
        self.convert(if shrinks { Conversion::Trunc } else { Conversion::ZExt }, value, to)
    }

    /// Adds a constant to an integer or a pointer.
    pub fn offset(&mut self, value: Value, amount: i64) -> Value {
        let ty = self.type_of(value);
        let amount = self.int(ty.with(ty.scalar.as_integer()), amount);
        self.add(value, amount)
    }

    /// Adds an integer to an integer or a pointer.
    pub fn add(&mut self, value: Value, amount: Value) -> Value {
        let ty = self.type_of(value);
        self.pure(
            if ty.scalar == Scalar::Ptr { Op::PtrAdd } else { Op::Arith(Arith::Add) },
            &[value, amount],
            ty,
        )
    }

    /// Loads from an address of which nothing is known.
    pub fn load(&mut self, address: Value, ty: impl Into<Type>) -> Value {
        self.inst(Op::Load(ANY_MEMORY), &[address], &[ty.into()])[0]
    }

    pub fn store(&mut self, address: Value, value: Value) {
        self.inst(Op::Store(ANY_MEMORY), &[address, value], &[]);
    }
}

pub const ANY_MEMORY: Access = Access::plain(Space::Global, 1);
