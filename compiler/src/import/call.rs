//! Calls of the module's own functions, of the primitives under the built-in functions, and of `printf`.

use ferrocl_ir::{Arith, Conversion, LaneOp, Op, Scalar};
use smallvec::smallvec;

use super::function::FunctionImporter;
use super::number::{Kind, Numbers, flatten, limb_types, unflatten};
use super::{Result, unsupported};
use crate::llvm;
use crate::primitive::{
    BARRIER, FENCE, LANES, MAY_EXIT_EARLY, OPAQUE, PRINTF, QUERIES, SIGNED_MUL_HI, SPACE, UNSIGNED_MUL_HI,
    UNWRITTEN, WARP_SIZE, stood_for,
};

impl<'m> FunctionImporter<'_, 'm> {
    /// `kinds` are those of the result.
    pub fn call(&mut self, call: llvm::Value<'m>, kinds: &[Kind]) -> Result<Numbers> {
        let operands = call.operands().collect::<Vec<_>>();
        let Some((&callee, arguments)) = operands.split_last().filter(|(callee, _)| callee.is_function())
        else {
            return unsupported(format!("the indirect call or assembly `{call}`"));
        };
        let (builder, name) = (self.builder, callee.name());
        if !callee.is_declaration() {
            self.call_defined(callee, arguments, kinds)
        } else if let Some(intrinsic) = name.strip_prefix("llvm.") {
            self.intrinsic(call, intrinsic, arguments, kinds)
        } else if let Some(op) = stood_for(&name) {
            self.lanewise(arguments, |lane| match op {
                Op::Arith(arith) => builder.compute(arith, lane),
                _ => builder.float_to_integer(lane[0].value(), op == Op::Convert(Conversion::FToS), kinds[0]),
            })
        } else if name.contains(OPAQUE) {
            Ok(self.builder.regroup(&self.operands(arguments)?, kinds))
        } else if let Some(op) = lane_operation(&name).filter(|_| self.is_kernel) {
            let size = if op == LaneOp::Step { WARP_SIZE } else { self.module.sub_group_size };
            let (op, operands) = (Op::SubGroup(op, size), flatten(&self.operands(arguments)?));
            Ok(unflatten(kinds, &self.builder.append(op, &operands, &limb_types(kinds))))
        } else if name == FENCE {
            Ok(self.fence(call))
        } else if name == PRINTF && !arguments.is_empty() {
            self.printf(arguments)
        } else {
            self.primitive(&name, arguments, kinds)
        }
    }

    fn call_defined(
        &mut self,
        callee: llvm::Value<'m>,
        arguments: &[llvm::Value<'m>],
        kinds: &[Kind],
    ) -> Result<Numbers> {
        // Programs that are compiled apart can declare a function with the wrong types.
        let list = |values: &[llvm::Value]| {
            values.iter().map(|value| Kind::list(value.ty())).collect::<Result<Vec<_>>>()
        };
        if list(arguments)? != list(&callee.parameters().collect::<Vec<_>>())?
            || Kind::list(callee.value_type().result())?[..] != *kinds
        {
            return unsupported(format!("a call of `{}` with other types than it has", callee.name()));
        }
        let op = Op::Call(self.module.function_id(callee));
        Ok(unflatten(
            kinds,
            &self.builder.append(op, &flatten(&self.operands(arguments)?), &limb_types(kinds)),
        ))
    }

    fn primitive(&mut self, name: &str, arguments: &[llvm::Value<'m>], kinds: &[Kind]) -> Result<Numbers> {
        let builder = self.builder;
        let query = QUERIES.iter().find(|query| query.1 == name).map(|query| query.0);
        let dimension = arguments.first().map_or(Some(0), |dimension| dimension.as_signed());
        match (name, query, dimension) {
            (SIGNED_MUL_HI, ..) => self.lanewise(arguments, |lane| builder.compute(Arith::SMulHi, lane)),
            (UNSIGNED_MUL_HI, ..) => self.lanewise(arguments, |lane| builder.compute(Arith::UMulHi, lane)),
            (SPACE, ..) => self.lanewise(arguments, |lane| builder.number(builder.tag_of(lane[0].value()))),
            (UNWRITTEN, ..) => Ok(smallvec![builder.literal(kinds[0], &[])]),
            (BARRIER, ..) | (_, Some(_), _) if !self.is_kernel => unsupported(format!(
                "`{name}` in the function `{}`, which is not inlined,",
                self.source.name()
            )),
            (BARRIER, ..) => Ok(self.effect(Op::Barrier)),
            (MAY_EXIT_EARLY, ..) => Ok(unflatten(kinds, &[builder.op(Op::MayExitEarly, &[], Scalar::I1)])),
            (_, Some(query), Some(dimension @ 0..3)) => {
                Ok(unflatten(kinds, &[builder.op(Op::Query(query, dimension as u8), &[], Scalar::I64)]))
            }
            (_, Some(_), _) => {
                unsupported(format!("`{name}` of a dimension that is no constant from 0 to 2"))
            }
            _ => unsupported(format!("a call of the undefined function `{name}`")),
        }
    }

    fn printf(&mut self, arguments: &[llvm::Value<'m>]) -> Result<Numbers> {
        let builder = self.builder;
        let mut operands = Vec::new();
        for &argument in arguments {
            let values = flatten(&self.operand(argument)?).into_iter();
            let is_pointer = argument.ty().is_pointer();
            operands.extend(values.map(|value| if is_pointer { builder.without_tag(value) } else { value }));
        }
        for slot in &mut operands[1..] {
            if builder.scalar_of(*slot).is_float() {
                *slot = builder.convert(Conversion::FResize, *slot, Scalar::F64);
            }
            *slot = builder.fit(builder.bits_of(*slot), Scalar::I64);
        }
        Ok(smallvec![builder.number(builder.op(Op::Printf, &operands, Scalar::I32))])
    }
}

fn lane_operation(name: &str) -> Option<LaneOp> {
    let (words, _type) = name.strip_prefix(LANES)?.rsplit_once('_')?;
    LaneOp::from_words(&words.split('_').collect::<Vec<_>>())
}
