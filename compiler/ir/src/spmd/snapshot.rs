//! A kernel after some pass, to be printed or verified.

use std::fmt::{self, Display, Formatter};

use super::kernel::CutKernel;
use super::plan::Plan;
use super::schedule::Step;
use super::uniformity::{Scope, Speculation, Uniformity};
use crate::text::{Annotated, Notes, Printer};
use crate::verify::verify_entry_part;
use crate::{Block, Function, Module, Stage, Value, VerifyError, verify};

#[derive(Clone, Copy)]
pub struct Snapshot<'a>(State<'a>);

#[derive(Clone, Copy)]
enum State<'a> {
    Module(&'a Module, Stage),
    Regions(&'a CutKernel),
    Plan(&'a CutKernel, &'a Plan),
}

impl<'a> Snapshot<'a> {
    pub(super) fn module(module: &'a Module, stage: Stage) -> Self {
        Self(State::Module(module, stage))
    }

    pub(super) fn regions(kernel: &'a CutKernel) -> Self {
        Self(State::Regions(kernel))
    }

    pub(super) fn plan(kernel: &'a CutKernel, plan: &'a Plan) -> Self {
        Self(State::Plan(kernel, plan))
    }

    pub fn verify(self) -> Result<(), VerifyError> {
        let kernel = match self.0 {
            State::Module(module, stage) => return verify(module, stage),
            State::Regions(kernel) | State::Plan(kernel, _) => kernel,
        };
        let callees = kernel.callees.values().map(|flow| flow.function.clone());
        let functions = [Function::new("")].into_iter().chain(callees).collect();
        let mut module =
            Module { functions, variables: kernel.module.variables.clone(), ..Module::default() };
        verify(&module, Stage::Lowering)?;
        kernel.regions.regions.iter().try_for_each(|region| verify_entry_part(&mut module, &region.flow))
    }

    /// Each region with the shapes and the schedule of its usual gang, once there is a plan.
    pub fn shapes(self) -> Option<String> {
        let State::Plan(kernel, plan) = self.0 else { return None };
        let regions = kernel.regions.regions.iter().enumerate().map(|(number, region)| {
            let gang = plan.usual_gang(number);
            let speculation =
                if plan.wide[number].is_some() { Speculation::Checkable } else { Speculation::None };
            let notes = &ShapeNotes(Uniformity::new(&region.flow, &Scope::gang(gang, speculation)));
            format!(
                "; region {number}, for a gang of {gang}\n{}",
                Annotated { function: &region.flow.function, notes }
            )
        });
        Some(regions.collect::<Vec<_>>().join("\n"))
    }
}

impl Display for Snapshot<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            State::Module(module, _) => write!(f, "{module}"),
            State::Regions(kernel) => write_regions(f, kernel),
            State::Plan(_, plan) => write_plan(f, plan),
        }
    }
}

fn write_regions(f: &mut Formatter, kernel: &CutKernel) -> fmt::Result {
    for (number, region) in kernel.regions.regions.iter().enumerate() {
        let gap = if number > 0 { "\n" } else { "" };
        let parked = if number >= kernel.regions.first_parked { ", for parked work-items" } else { "" };
        let successors: String = region.successors.iter().map(|next| format!(", leads to {next}")).collect();
        write!(f, "{gap}; region {number}{parked}{successors}\n{}", region.flow.function)?;
    }
    kernel.callees.iter().try_for_each(|(id, flow)| write!(f, "\n; callee {id}\n{}", flow.function))
}

fn write_plan(f: &mut Formatter, plan: &Plan) -> fmt::Result {
    writeln!(f, "narrow gang: {}", plan.narrow)?;
    for (region, wide) in plan.wide.iter().enumerate() {
        wide.iter().try_for_each(|gang| writeln!(f, "wide gang of region {region}: {gang}"))?;
    }
    if plan.keeps_order {
        writeln!(f, "rows take turns, instruction by instruction")?;
    }
    if !plan.candidates.is_empty() {
        writeln!(f, "\nrank  region  cycles  gang")?;
    }
    for (rank, candidate) in plan.candidates.iter().enumerate() {
        for (region, priced) in candidate.regions.iter().enumerate() {
            for &(wide, cycles) in priced {
                let is_chosen = (candidate.narrow, wide) == (plan.narrow, plan.wide[region]);
                let (kind, mark) =
                    (if wide.is_some() { "wide" } else { "narrow" }, if is_chosen { '*' } else { ' ' });
                writeln!(
                    f,
                    "{rank:4}{region:8}{cycles:8.2}{mark} {kind}, {}",
                    wide.unwrap_or(candidate.narrow)
                )?;
            }
        }
    }
    Ok(())
}

struct ShapeNotes(Uniformity);

impl Notes for ShapeNotes {
    fn on_block(&self, printer: &Printer, block: Block) -> Vec<String> {
        let Step { waiting, merges, own_mask, is_guarded, .. } = &self.0.steps[block];
        let flags = [(own_mask, "own mask"), (merges, "lanes merge"), (is_guarded, "skipped if empty")];
        let flags = flags.into_iter().filter(|(holds, _)| **holds).map(|(_, words)| words.into());
        let others = waiting.iter().map(|&other| format!("lanes wait at {}", printer.block(other)));
        flags.chain(others).collect()
    }

    fn on_value(&self, value: Value) -> String {
        let is_assumed = self.0.assumptions.iter().any(|&(assumed, _)| assumed == value);
        format!("{}{}", if is_assumed { "assumed " } else { "" }, self.0.shape(value))
    }
}
