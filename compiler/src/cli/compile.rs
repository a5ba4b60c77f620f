//! `ferrocl compile`: shows what each stage makes of a file.

use std::io::{self, Write};
use std::time::Instant;

use ferrocl_abi::facts::Effort;
use ferrocl_ir::spmd;
use ferrocl_protocol::message::Failure;

use super::Outcome;
use super::input::Input;
use crate::llvm::Context;
use crate::pipeline::{self, Variant};

#[derive(clap::Args)]
pub struct Compile {
    /// What to print
    #[arg(long, value_enum, default_value_t = Stage::Asm)]
    emit: Stage,
    /// Compile as for a kernel that has proved hot
    #[arg(long)]
    thorough: bool,
    /// Print each stage's time to standard error
    #[arg(long)]
    time: bool,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Stage {
    /// LLVM IR of one work-item, optimized
    Simplified,
    /// The small IR of one work-item
    Ir,
    /// The small IR of a range of work-groups
    VectorIr,
    /// LLVM IR of a range of work-groups
    Llvm,
    /// Assembly
    Asm,
}

impl Compile {
    pub fn run(&self) -> Outcome<()> {
        let program = self.timed("front end", || self.input.build(""))?;
        let comment = if self.emit == Stage::Asm { '#' } else { ';' };
        self.input.for_each_kernel(
            &program,
            if self.thorough { Effort::Thorough } else { Effort::Quick },
            |variant| {
                Ok(writeln!(io::stdout(), "{comment} kernel {}\n{}", variant.kernel, self.show(variant)?)?)
            },
        )
    }

    fn show(&self, variant: &Variant) -> Result<String, Failure> {
        let context = Context::create();
        let simplified = self.timed("simplify", || variant.simplify(&context))?;
        if self.emit == Stage::Simplified {
            return Ok(simplified.to_string());
        }
        let work_item = self.timed("import", || variant.import(&simplified))?;
        if self.emit == Stage::Ir {
            return Ok(work_item.to_string());
        }
        let lowered =
            self.timed("SPMD passes", || spmd::lower(work_item, variant.facts, variant.cpu.target()));
        if self.emit == Stage::VectorIr {
            return Ok(lowered.module.to_string());
        }
        let emitted = self.timed("emit", || {
            pipeline::prepare(&context, &lowered, variant.cpu.level, variant.facts.effort)
        })?;
        if self.emit == Stage::Llvm {
            return Ok(emitted.unit.to_string());
        }
        Ok(self.timed("code generation", || emitted.assembly()))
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
