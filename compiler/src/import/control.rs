//! Blocks and their terminators. Phis become block parameters, and switches become branches.

use ferrocl_ir::{Edge, IntCondition, Terminator};
use llvm_sys::LLVMOpcode::{LLVMBr, LLVMPHI, LLVMRet, LLVMSwitch, LLVMUnreachable};

use super::Result;
use super::builder::SharedBuilder;
use super::function::FunctionImporter;
use super::number::{Number, flatten};
use crate::llvm;

/// A switch with more cases than this is split in two.
const LINEAR_CASES: usize = 4;

impl<'m> FunctionImporter<'_, 'm> {
    pub fn block(&mut self, block: llvm::Block<'m>) -> Result<()> {
        let builder = self.builder;
        for instruction in block.instructions() {
            builder.locate(self.module.location(instruction));
            match instruction.opcode() {
                LLVMPHI => {}
                LLVMRet => builder.terminate(Terminator::Return(flatten(
                    &self.operands(&instruction.operands().collect::<Vec<_>>())?,
                ))),
                LLVMUnreachable => {
                    builder.terminate(Terminator::Return(flatten(
                        &self.zeros(self.source.value_type().result())?,
                    )));
                }
                LLVMBr => builder.terminate(self.branch(block, instruction)?),
                LLVMSwitch => self.switch(block, instruction)?,
                opcode => {
                    let numbers = self.in_each_space(instruction, opcode)?;
                    self.values.insert(instruction, numbers);
                }
            }
        }
        Ok(())
    }

    fn edge(&mut self, from: llvm::Block<'m>, to: llvm::Block<'m>) -> Result<Edge> {
        let phis: Vec<_> = to.instructions().take_while(|phi| phi.is(LLVMPHI)).collect();
        if !self.blocks.contains_key(&to) {
            let block = self.builder.add_block();
            for &phi in &phis {
                self.values.insert(phi, self.block_parameter(block, phi)?);
            }
            self.blocks.insert(to, block);
            self.pending.push((to, block));
        }
        let incoming: Vec<_> = phis.iter().map(|phi| phi.incoming(from)).collect();
        Ok(Edge { target: self.blocks[&to], arguments: flatten(&self.operands(&incoming)?) })
    }

    fn branch(&mut self, block: llvm::Block<'m>, branch: llvm::Value<'m>) -> Result<Terminator> {
        let successors: Vec<_> = block.successors().collect();
        let first = self.edge(block, successors[0])?;
        let Some(&second) = successors.get(1) else { return Ok(Terminator::Jump(first)) };
        let condition = self.scalar(branch.operand(0))?.value();
        Ok(Terminator::Branch(condition, [first, self.edge(block, second)?]))
    }

    fn switch(&mut self, block: llvm::Block<'m>, switch: llvm::Value<'m>) -> Result<()> {
        let successors: Vec<_> = block.successors().collect();
        let mut sorted: Vec<_> =
            (1..).zip(&successors[1..]).map(|(index, target)| (switch.case(index), target)).collect();
        sorted.sort_by_cached_key(|(value, _)| value.words().into_iter().flatten().rev().collect::<Vec<_>>());
        // If the cases cover all values, the last needs no test.
        let mut default = successors[0];
        if default.instructions().next().and_then(llvm::Value::operation) == Some(LLVMUnreachable) {
            default = sorted.pop().map_or(default, |(_, &target)| target);
        }
        let case = |(value, &target)| Ok((self.scalar(value)?, self.edge(block, target)?));
        let cases = sorted.into_iter().map(case).collect::<Result<Vec<_>>>()?;
        search(self.builder, &self.scalar(switch.operand(0))?, &cases, &self.edge(block, default)?);
        Ok(())
    }
}

/// Ends the current block with a search for the key among cases in ascending order.
fn search(builder: &SharedBuilder, key: &Number, cases: &[(Number, Edge)], default: &Edge) {
    if cases.len() <= LINEAR_CASES {
        for (value, edge) in cases {
            builder.leave_if(builder.compare_numbers(IntCondition::Eq, key, value), edge.clone());
        }
        return builder.terminate(Terminator::Jump(default.clone()));
    }
    let (lower, upper) = cases.split_at(cases.len() / 2);
    let lower_block = builder.add_block();
    builder.leave_if(builder.compare_numbers(IntCondition::Ult, key, &upper[0].0), Edge::to(lower_block));
    search(builder, key, upper, default);
    builder.move_to(lower_block);
    search(builder, key, lower, default);
}
