//! The checks on one function's blocks, edges, definitions and uses.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Check, Stage, VerifyError, ensure, signature};
use crate::analysis::cfg::Cfg;
use crate::analysis::dominators::Dominators;
use crate::text::Printer;
use crate::{Block, Definition, Function, FunctionId, Inst, Module, Scalar, Terminator, Value};

pub(super) fn check_function(module: &Module, id: FunctionId, stage: Stage) -> Result<(), VerifyError> {
    let function = &module.functions[id];
    let name = || format!("{id} \"{}\"", function.name);
    check_references(function).map_err(|fault| VerifyError { place: name(), fault })?;
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut checker = Checker { function, stage, dominators, homes: SecondaryMap::new() };
    for &block in &cfg.order {
        let quote = |line: &dyn Fn(&Printer) -> String, fault| {
            let printer = Printer::new(function, true);
            VerifyError {
                place: format!("{}, {}, `{}`", name(), printer.block(block), line(&printer)),
                fault,
            }
        };
        let data = &function.blocks[block];
        checker
            .define(block, &data.parameters, &Definition::Parameter(block))
            .map_err(|fault| quote(&|printer| printer.label(block), fault))?;
        for &inst in &data.insts {
            checker
                .inst(block, inst)
                .and_then(|()| signature::check(module, id, &function.insts[inst], stage))
                .map_err(|fault| quote(&|printer| printer.inst(inst), fault))?;
        }
        checker.terminator(block).map_err(|fault| quote(&|printer| printer.terminator(block), fault))?;
    }
    Ok(())
}

/// What the analyses and the printer need before they can run.
fn check_references(function: &Function) -> Check {
    let (mut seen, mut placed) = (EntitySet::<Block>::new(), EntitySet::<Inst>::new());
    let mut pending = vec![Function::ENTRY];
    while let Some(block) = pending.pop() {
        for &inst in &function.blocks[block].insts {
            ensure!(function.insts.is_valid(inst), "an instruction belongs to another function");
            ensure!(placed.insert(inst), "one `{}` stands in two places", function.insts[inst].op);
        }
        for target in function.successors(block) {
            ensure!(function.blocks.is_valid(target), "an edge leads to another function's block");
            ensure!(target != Function::ENTRY, "an edge leads to the entry block");
            if seen.insert(target) {
                pending.push(target);
            }
        }
    }
    Ok(())
}

/// Visits blocks in reverse postorder, so it meets each valid definition before its uses.
struct Checker<'a> {
    function: &'a Function,
    stage: Stage,
    dominators: Dominators,
    homes: SecondaryMap<Value, Option<Block>>,
}

impl Checker<'_> {
    fn inst(&mut self, block: Block, inst: Inst) -> Check {
        let data = &self.function.insts[inst];
        self.uses(block, data.operands.iter().copied())?;
        self.define(block, &data.results, &Definition::Result(inst))
    }

    fn terminator(&self, block: Block) -> Check {
        let function = self.function;
        let terminator = &function.blocks[block].terminator;
        self.uses(block, terminator.uses())?;
        match terminator {
            Terminator::Jump(_) => {}
            Terminator::Branch(condition, _) => {
                ensure!(function.type_of(*condition) == Scalar::I1.into(), "the condition is not an i1");
            }
            Terminator::Return(values) => {
                ensure!(
                    function.types_of(values)[..] == function.returns,
                    "the function returns other types"
                );
            }
        }
        for edge in terminator.edges() {
            let parameters = function.types_of(&function.blocks[edge.target].parameters);
            let found = function.types_of(&edge.arguments);
            ensure!(
                found == parameters,
                "an edge gives {} for {}",
                signature::list(&found),
                signature::list(&parameters)
            );
        }
        Ok(())
    }

    fn define(&mut self, block: Block, values: &[Value], definition: &Definition) -> Check {
        for &value in values {
            self.value(value)?;
            ensure!(self.function.definition(value) == definition, "a value has its definition elsewhere");
            ensure!(self.homes[value].replace(block).is_none(), "a value is defined twice");
        }
        Ok(())
    }

    fn uses(&self, block: Block, values: impl Iterator<Item = Value>) -> Check {
        for value in values {
            self.value(value)?;
            ensure!(
                self.function.is_literal(value)
                    || self.homes[value].is_some_and(|home| self.dominators.dominates(home, block)),
                "the definition of {} does not dominate this use",
                Printer::new(self.function, true).operand(value)
            );
        }
        Ok(())
    }

    fn value(&self, value: Value) -> Check {
        ensure!(
            (value.as_u32() as usize) < self.function.value_count(),
            "a value belongs to another function"
        );
        let ty = self.function.type_of(value);
        ensure!(ty.lanes > 0, "a type has no lanes");
        ensure!(self.stage == Stage::Vector || !ty.is_vector(), "a work-item module has no {ty}");
        Ok(())
    }
}
