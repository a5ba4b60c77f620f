//! The vectorizer: builds the code with which one gang runs one function.
//!
//! Needs canonical flow, narrowed addresses and private accesses by words. Outside a block of a few pure
//! instructions, code only runs while some lane is active.

mod assumptions;
mod atomics;
mod by_lane;
mod calls;
mod control;
mod memory;
mod patterns;
mod remarks;
mod sub_groups;
pub mod tables;
pub mod transfer;
mod value;

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;

pub use calls::ModuleState;
pub use value::Vectorized;

use super::gang::Gang;
use super::launch::Context;
use super::shape::{MAX_DISPLACEMENT, Shape};
use super::uniformity::{Scope, Speculation, Uniformity};
use crate::build::Builder;
use crate::transform::canonical::Canonical;
use crate::{Arith, InstData, LaneOp, Op, Query, Scalar, Value, Values};

/// The ids of a gang's first work-item.
pub struct Ids {
    pub local: [Value; 3],
    pub global: [Value; 3],
    pub group: [Value; 3],
}

/// How a gang enters a function.
pub struct Start {
    pub gang: Gang,
    /// For each register, the active lanes and the address of their frames.
    pub mask: Values,
    pub frames: Values,
    pub arguments: Vec<Vectorized>,
    /// Only a kernel's regions have these.
    pub ids: Option<Ids>,
}

pub struct Vectorizer<'a, 'p> {
    builder: &'a mut Builder,
    context: &'a mut Context<'p>,
    module: &'a mut ModuleState<'p>,
    flow: &'a Canonical,
    uniformity: &'a Uniformity,
    hints: OnceCell<Uniformity>,
    start: Start,
    gang: Gang,
    values: SecondaryMap<Value, Option<Values>>,
    /// The active lanes of each register, in the block being built.
    mask: Values,
    /// The inactive lanes stand for no work-item.
    others_are_idle: bool,
}

impl AsMut<Builder> for Vectorizer<'_, '_> {
    fn as_mut(&mut self) -> &mut Builder {
        self.builder
    }
}

impl<'a, 'p> Vectorizer<'a, 'p> {
    pub fn new(
        builder: &'a mut Builder,
        context: &'a mut Context<'p>,
        module: &'a mut ModuleState<'p>,
        flow: &'a Canonical,
        uniformity: &'a Uniformity,
        start: Start,
    ) -> Self {
        let mut values = SecondaryMap::new();
        for (&parameter, argument) in flow.function.parameters().iter().zip(&start.arguments) {
            values[parameter] = Some(argument.parts.clone());
        }
        let (gang, mask, hints) = (start.gang, start.mask.clone(), OnceCell::new());
        Self {
            builder,
            context,
            module,
            flow,
            uniformity,
            hints,
            start,
            gang,
            values,
            mask,
            others_are_idle: false,
        }
    }

    fn vectorized(&mut self, value: Value) -> Vectorized {
        match &self.values[value] {
            Some(parts) => Vectorized { shape: self.uniformity.shape(value), parts: parts.clone() },
            None => Vectorized::uniform(self.builder.function.copy_literal(&self.flow.function, value)),
        }
    }

    fn all_vectorized(&mut self, values: &[Value]) -> Vec<Vectorized> {
        values.iter().map(|&value| self.vectorized(value)).collect()
    }

    /// The shape that a value may well have at run time.
    fn hint(&self, value: Value) -> Shape {
        let analyse = || {
            let parameters = self.start.arguments.iter().map(|argument| argument.shape).collect();
            Uniformity::new(self.flow, &Scope { parameters, ..Scope::gang(self.gang, Speculation::Any) })
        };
        self.hints.get_or_init(analyse).shape(value)
    }

    fn inst(&mut self, inst: &InstData) {
        let results = match inst.op {
            Op::Load(access) => self.in_order(access, |this| this.load(inst, access)),
            Op::Store(access) => return self.in_order(access, |this| this.store(inst, access)),
            Op::Atomic(..) | Op::CompareSwap(..) => vec![self.atomic(inst)],
            Op::Call(callee) => self.call(inst, callee),
            Op::Printf => vec![self.printf(inst)],
            // Its lanes are in step anyway.
            Op::SubGroup(LaneOp::Barrier | LaneOp::Step, _) => return,
            Op::SubGroup(op, size) => vec![self.lane_operation(inst, op, size.into())],
            Op::Fence(_) => return drop(self.builder.inst(inst.op, &[], &[])),
            _ if self.values[inst.results[0]].is_some() => return,
            Op::Unanimous => vec![Values::from_elem(self.unanimous(inst.operands[0]), 1)],
            _ if inst.operands.is_empty() => vec![Values::from_elem(self.given(inst), 1)],
            _ => vec![self.pure(inst, self.uniformity.shape(inst.results[0]))],
        };
        for (&result, parts) in inst.results.iter().zip(results) {
            self.values[result] = Some(parts);
        }
    }

    /// An id, a size, an argument or the address of a variable.
    fn given(&mut self, inst: &InstData) -> Value {
        let (builder, context) = (&mut *self.builder, &mut *self.context);
        let ids = || self.start.ids.as_ref().expect("only the entry asks for ids");
        match inst.op {
            Op::Query(Query::GlobalId, dim) => ids().global[dim as usize],
            Op::Query(Query::LocalId | Query::LinearId, dim) => ids().local[dim as usize],
            Op::Query(Query::GroupId, dim) => ids().group[dim as usize],
            Op::Query(query, dim) => context.size(builder, query, dim as usize),
            Op::Argument(offset) | Op::ImageArgument(offset) => {
                context.argument(builder, offset, self.flow.function.type_of(inst.results[0]).scalar)
            }
            Op::LocalArgument(offset) => {
                let start = context.argument(builder, offset, Scalar::I64);
                builder.add(context.local_arguments, start)
            }
            Op::Segment => context.segment(builder),
            Op::ArgumentAddress(offset) => {
                let block = context.argument_block(builder);
                builder.offset(block, offset.into())
            }
            Op::Address(variable) if let Some(offset) = self.module.layout.local_variables[variable] => {
                builder.offset(context.scratch, offset as i64)
            }
            op => builder.pure(op, &[], Scalar::Ptr),
        }
    }

    /// Builds a pure instruction once for each part of a shape.
    fn pure(&mut self, inst: &InstData, shape: Shape) -> Values {
        let operands = self.all_vectorized(&inst.operands);
        let scalar = self.flow.function.type_of(inst.results[0]).scalar;
        let (builder, gang) = (&mut *self.builder, self.gang);
        let build = |part| {
            let mut values: Values =
                operands.iter().map(|operand| operand.part_as(builder, gang, shape, part)).collect();
            match inst.op {
                Op::Index if !shape.is_vector() => return index(builder, values[0], values[1]),
                Op::Select if operands[0].shape.is_uniform() => values[0] = operands[0].parts[0],
                _ => {}
            }
            builder.pure(inst.op, &values, scalar.by(if shape.is_vector() { gang.lanes } else { 1 }))
        };
        (0..gang.parts(shape)).map(build).collect()
    }
}

/// A small constant leaves the 32-bit sum and becomes a displacement, so that neighbours share the rest.
fn index(builder: &mut Builder, root: Value, offset: Value) -> Value {
    let (rest, constant) = builder
        .by_constant(Op::Arith(Arith::Add), offset)
        .filter(|(_, constant)| constant.unsigned_abs() <= MAX_DISPLACEMENT)
        .unwrap_or((offset, 0));
    let base = builder.pure(Op::Index, &[root, rest], Scalar::Ptr);
    builder.offset(base, constant)
}
