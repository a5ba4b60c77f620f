//! Instructions and constant expressions, by opcode.

use std::ops::Range;

use ferrocl_ir::{Arith, Conversion, FloatCondition, IntCondition, Op, Scalar};
use llvm_sys::LLVMIntPredicate::{self, *};
use llvm_sys::LLVMOpcode::{self, *};
use llvm_sys::LLVMRealPredicate::{self, *};
use smallvec::smallvec;

use super::function::FunctionImporter;
use super::number::{Kind, Number, Numbers};
use super::{Result, unsupported};
use crate::llvm;

impl<'m> FunctionImporter<'_, 'm> {
    pub fn instruction(&mut self, instruction: llvm::Value<'m>, opcode: LLVMOpcode) -> Result<Numbers> {
        let builder = self.builder;
        let operands = instruction.operands().collect::<Vec<_>>();
        if let Some(arith) = arithmetic(opcode) {
            // LLVM turns sums without carries into `or`, which hides that an index is affine.
            let arith = if opcode == LLVMOr && instruction.is_disjoint() { Arith::Add } else { arith };
            return self.lanewise(&operands, |lane| builder.compute(arith, lane));
        }
        let kinds = Kind::list(instruction.ty())?;
        match opcode {
            LLVMICmp => {
                let condition = int_condition(instruction.int_predicate());
                self.lanewise(&operands, |lane| {
                    builder.number(builder.compare_numbers(condition, lane[0], lane[1]))
                })
            }
            LLVMFCmp => self.lanewise(&operands, |lane| {
                builder.number(match float_condition(instruction.float_predicate()) {
                    Ok(condition) => builder.compare_floats(condition, lane[0].value(), lane[1].value()),
                    Err(always) => builder.constant(Scalar::I1, always.into()),
                })
            }),
            LLVMSelect => {
                self.lanewise(&operands, |lane| builder.select_number(lane[0].value(), lane[1], lane[2]))
            }
            LLVMFreeze | LLVMAddrSpaceCast => self.operand(operands[0]),
            LLVMIntToPtr => {
                let (integers, space) = (self.operand(operands[0])?, instruction.ty().scalar().space());
                let pointer = |integer| self.pointer_from(builder.resize(integer, 64, false).value(), space);
                Ok(integers.iter().map(|integer| builder.number(pointer(integer))).collect())
            }
            LLVMBitCast => Ok(builder.regroup(&self.operand(operands[0])?, &kinds)),
            LLVMTrunc | LLVMZExt | LLVMPtrToInt | LLVMPtrToAddr => {
                self.lanewise(&operands, |lane| builder.slice(std::slice::from_ref(lane[0]), 0, kinds[0]))
            }
            LLVMSExt => self.lanewise(&operands, |lane| builder.resize(lane[0], kinds[0].bits, true)),
            LLVMFPTrunc | LLVMFPExt => self.lanewise(&operands, |lane| {
                builder.number(builder.convert(Conversion::FResize, lane[0].value(), kinds[0].scalar))
            }),
            LLVMFPToSI | LLVMFPToUI => self.lanewise(&operands, |lane| {
                builder.float_to_integer(lane[0].value(), opcode == LLVMFPToSI, kinds[0])
            }),
            LLVMSIToFP | LLVMUIToFP => self.lanewise(&operands, |lane| {
                builder.number(builder.integer_to_float(lane[0], opcode == LLVMSIToFP, kinds[0].scalar))
            }),

            LLVMExtractElement => self.extract_element(operands[0], operands[1]),
            LLVMInsertElement => self.insert_element(operands[0], operands[1], operands[2]),
            LLVMShuffleVector => {
                let joined = self.operands(&operands)?;
                let lane = |from: Option<usize>| {
                    from.map_or_else(|| builder.literal(kinds[0], &[]), |from| joined[from].clone())
                };
                Ok(instruction.shuffle_pattern().map(lane).collect())
            }
            LLVMExtractValue => Ok(self.operand(operands[0])?[self.member_range(instruction)?].into()),
            LLVMInsertValue => {
                let mut aggregate = self.operand(operands[0])?;
                aggregate[self.member_range(instruction)?].clone_from_slice(&self.operand(operands[1])?);
                Ok(aggregate)
            }

            LLVMAlloca => self.alloca(instruction),
            LLVMGetElementPtr => self.element_address(instruction),
            LLVMLoad => self.load(instruction),
            LLVMStore => self.store(instruction),
            LLVMAtomicRMW => self.atomic_update(instruction),
            LLVMAtomicCmpXchg => self.compare_swap(instruction),
            LLVMFence => Ok(self.fence(instruction)),
            LLVMCall => self.call(instruction, &kinds),
            _ => unsupported(format!("`{instruction}`")),
        }
    }

    /// An operation with neither operands nor results.
    pub fn effect(&self, op: Op) -> Numbers {
        self.builder.append(op, &[], &[]);
        Numbers::new()
    }

    /// `if_equal` if the index is this lane, and `otherwise` if not.
    fn at_lane(&self, index: &Number, lane: usize, if_equal: &Number, otherwise: &Number) -> Number {
        let builder = self.builder;
        match builder.as_constant(index.value()) {
            Some(index) => if index == lane as u64 { if_equal } else { otherwise }.clone(),
            None if lane.unbounded_shr(index.kind.bits) != 0 => otherwise.clone(),
            None => {
                let equal = builder.compare_numbers(
                    IntCondition::Eq,
                    index,
                    &builder.literal(index.kind, &[lane as u64]),
                );
                builder.select_number(equal, if_equal, otherwise)
            }
        }
    }

    fn extract_element(&mut self, vector: llvm::Value<'m>, index: llvm::Value<'m>) -> Result<Numbers> {
        let (vector, index) = (self.operand(vector)?, self.scalar(index)?);
        let choose = |chosen, lane| self.at_lane(&index, lane, &vector[lane], &chosen);
        Ok(smallvec![(1..vector.len()).fold(vector[0].clone(), choose)])
    }

    fn insert_element(
        &mut self,
        vector: llvm::Value<'m>,
        element: llvm::Value<'m>,
        index: llvm::Value<'m>,
    ) -> Result<Numbers> {
        let (vector, element, index) = (self.operand(vector)?, self.scalar(element)?, self.scalar(index)?);
        Ok(vector.iter().enumerate().map(|(lane, old)| self.at_lane(&index, lane, &element, old)).collect())
    }

    /// Where, among an aggregate's scalars, the member lies that the instruction extracts or inserts.
    fn member_range(&self, instruction: llvm::Value<'m>) -> Result<Range<usize>> {
        let (mut start, mut ty) = (0, instruction.operand(0).ty());
        for index in instruction.member_path() {
            let members = self.module.unit.members(ty);
            for &(_, earlier) in &members[..index as usize] {
                start += Kind::list(earlier)?.len();
            }
            ty = members[index as usize].1;
        }
        Ok(start..start + Kind::list(ty)?.len())
    }
}

fn arithmetic(opcode: LLVMOpcode) -> Option<Arith> {
    Some(match opcode {
        LLVMAdd => Arith::Add,
        LLVMSub => Arith::Sub,
        LLVMMul => Arith::Mul,
        LLVMSDiv => Arith::SDiv,
        LLVMUDiv => Arith::UDiv,
        LLVMSRem => Arith::SRem,
        LLVMURem => Arith::URem,
        LLVMAnd => Arith::And,
        LLVMOr => Arith::Or,
        LLVMXor => Arith::Xor,
        LLVMShl => Arith::Shl,
        LLVMLShr => Arith::LShr,
        LLVMAShr => Arith::AShr,
        LLVMFAdd => Arith::FAdd,
        LLVMFSub => Arith::FSub,
        LLVMFMul => Arith::FMul,
        LLVMFDiv => Arith::FDiv,
        LLVMFNeg => Arith::FNeg,
        _ => return None,
    })
}

fn int_condition(predicate: LLVMIntPredicate) -> IntCondition {
    match predicate {
        LLVMIntEQ => IntCondition::Eq,
        LLVMIntNE => IntCondition::Ne,
        LLVMIntSLT => IntCondition::Slt,
        LLVMIntSLE => IntCondition::Sle,
        LLVMIntSGT => IntCondition::Sgt,
        LLVMIntSGE => IntCondition::Sge,
        LLVMIntULT => IntCondition::Ult,
        LLVMIntULE => IntCondition::Ule,
        LLVMIntUGT => IntCondition::Ugt,
        LLVMIntUGE => IntCondition::Uge,
    }
}

/// The condition, or the answer of a predicate that ignores its operands.
fn float_condition(predicate: LLVMRealPredicate) -> std::result::Result<FloatCondition, bool> {
    Ok(match predicate {
        LLVMRealOEQ => FloatCondition::Oeq,
        LLVMRealONE => FloatCondition::One,
        LLVMRealOLT => FloatCondition::Olt,
        LLVMRealOLE => FloatCondition::Ole,
        LLVMRealOGT => FloatCondition::Ogt,
        LLVMRealOGE => FloatCondition::Oge,
        LLVMRealORD => FloatCondition::Ord,
        LLVMRealUEQ => FloatCondition::Ueq,
        LLVMRealUNE => FloatCondition::Une,
        LLVMRealULT => FloatCondition::Ult,
        LLVMRealULE => FloatCondition::Ule,
        LLVMRealUGT => FloatCondition::Ugt,
        LLVMRealUGE => FloatCondition::Uge,
        LLVMRealUNO => FloatCondition::Uno,
        LLVMRealPredicateTrue => return Err(true),
        LLVMRealPredicateFalse => return Err(false),
    })
}
