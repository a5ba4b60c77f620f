//! `ferrocl compile`: shows what each stage makes of a file.

use std::io::{self, Write};
use std::time::Instant;

use clap::builder::{PossibleValue, PossibleValuesParser};
use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_ir::Module;
use ferrocl_ir::spmd::{self, Pass, Snapshot};
use ferrocl_protocol::message::Failure;
use strum::{EnumMessage, VariantArray};

use super::Outcome;
use super::input::Input;
use crate::cpu::Cpu;
use crate::llvm::Context;
use crate::pipeline::{self, Compilation};

const EXAMPLES: &str = "\
Examples:
  ferrocl compile kernels.cl --thorough --emit plan
  ferrocl compile kernels.cl --thorough --options -g --emit shapes
  ferrocl compile kernels.cl --kernel blur --emit ir > blur.ir
  ferrocl compile blur.ir --thorough --after regions,peel";

const ALL: &str = "all";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Compile {
    /// What to print
    #[arg(long, value_enum, default_value_t = Stage::Asm)]
    emit: Stage,
    /// Print the small IR after these passes instead
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = passes(), conflicts_with = "emit")]
    after: Vec<String>,
    /// Compile as for a kernel that has proved hot
    #[arg(long)]
    thorough: bool,
    /// Print each stage's time to standard error
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
enum Stage {
    /// LLVM IR of one work-item, optimized
    Simplified,
    /// The small IR of one work-item
    Ir,
    /// The same, cut at its barriers
    Regions,
    /// The gangs that were chosen, and the price of each that was not
    Plan,
    /// The regions, with the shape of each value and the mask of each block
    Shapes,
    /// The small IR of a range of work-groups
    VectorIr,
    /// LLVM IR of a range of work-groups
    Llvm,
    /// Assembly
    Asm,
}

fn passes() -> PossibleValuesParser {
    let pass = |&pass: &Pass| PossibleValue::new(<&str>::from(pass)).help(pass.get_documentation());
    Pass::VARIANTS.iter().map(pass).chain([PossibleValue::new(ALL).help("Each pass that runs")]).into()
}

impl Compile {
    pub fn run(&self) -> Outcome<()> {
        let effort = if self.thorough { Effort::Thorough } else { Effort::Quick };
        if self.input.is_ir() {
            if self.emit == Stage::Simplified {
                return Err("a file of the small IR is past that stage".into());
            }
            let (module, facts) = self.input.read_ir(effort)?;
            let name = module.entry().name.clone();
            return self.print(&name, &self.show_ir(module, &facts, self.input.cpu()?)?);
        }
        let program = self.timed("front end", || self.input.build(""))?;
        self.input.for_each_kernel(&program, effort, |compilation| {
            self.print(compilation.kernel, &self.show(compilation)?)
        })
    }

    fn print(&self, kernel: &str, text: &str) -> Outcome<()> {
        let comment = if self.emit == Stage::Asm && self.after.is_empty() { '#' } else { ';' };
        Ok(writeln!(io::stdout(), "{comment} kernel {kernel}\n{text}")?)
    }

    fn show(&self, compilation: &Compilation) -> Result<String, Failure> {
        let context = Context::create();
        let simplified = self.timed("simplify", || compilation.simplify(&context))?;
        if self.emit == Stage::Simplified {
            return Ok(simplified.to_string());
        }
        self.show_ir(
            self.timed("import", || compilation.import(&simplified))?,
            compilation.facts,
            compilation.cpu,
        )
    }

    fn show_ir(&self, work_item: Module, facts: &Facts, cpu: Cpu) -> Result<String, Failure> {
        if self.emit == Stage::Ir {
            return Ok(work_item.to_string());
        }
        let mut shown = Vec::new();
        let mut inspect = |pass, snapshot: Snapshot| shown.extend(self.show_pass(pass, snapshot));
        let lowered = self
            .timed("SPMD passes", || spmd::lower_with(work_item, facts, cpu.target(), None, &mut inspect));
        if self.emit < Stage::Llvm || !self.after.is_empty() {
            return Ok(shown.join("\n"));
        }
        let context = Context::create();
        let emitted =
            self.timed("emit", || pipeline::prepare(&context, &lowered, cpu.level, facts.effort))?;
        if self.emit == Stage::Llvm {
            return Ok(emitted.unit.to_string());
        }
        Ok(self.timed("code generation", || emitted.assembly()))
    }

    fn show_pass(&self, pass: Pass, snapshot: Snapshot) -> Option<String> {
        let is_named = self.after.iter().any(|name| [pass.into(), ALL].contains(&name.as_str()));
        match (self.emit, pass) {
            _ if is_named => Some(format!("; after {pass}\n{snapshot}")),
            (Stage::Regions, Pass::Regions)
            | (Stage::Plan, Pass::Plan)
            | (Stage::VectorIr, Pass::Simplify) => Some(snapshot.to_string()),
            (Stage::Shapes, _) => snapshot.shapes(),
            _ => None,
        }
    }

    fn timed<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        if self.time {
            eprintln!("{stage:<16}{:9.2} ms", start.elapsed().as_secs_f64() * 1e3);
        }
        result
    }
}
