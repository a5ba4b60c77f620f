//! `ferrocl compile`: shows what each stage makes of a file.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Instant;
use std::{env, fs};

use ferrocl_ir::spmd;
use ferrocl_protocol::cpu::CpuLevel;
use ferrocl_protocol::facts::{Effort, Facts};
use ferrocl_protocol::message::{Failure, Language, Source};
use ferrocl_protocol::signature::Signature;
use inkwell::context::Context;

use super::Outcome;
use crate::front;
use crate::pipeline::{self, Variant};

#[derive(clap::Args)]
pub struct Compile {
    /// A file of OpenCL C, or of SPIR-V if its name ends in .spv
    file: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t = Stage::Asm)]
    emit: Stage,
    /// The kernel to compile [default: all]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Options, as for clBuildProgram
    #[arg(long, allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    options: OsString,
    /// x86-64-v2, x86-64-v3 or x86-64-v4 [default: this machine's]
    #[arg(long, value_name = "LEVEL")]
    cpu: Option<CpuLevel>,
    /// Print each stage's time to standard error
    #[arg(long)]
    time: bool,
    #[command(flatten, next_help_heading = "Facts about the launch")]
    launch: Launch,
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

#[derive(clap::Args)]
struct Launch {
    /// Compile as for a kernel that has proved hot
    #[arg(long)]
    thorough: bool,
    /// Ids and buffers may need more than 31 bits
    #[arg(long)]
    huge: bool,
    /// The global offset is zero
    #[arg(long)]
    zero_offset: bool,
    /// No two buffers overlap
    #[arg(long)]
    disjoint: bool,
    /// The size of a work-group
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes::<u32>)]
    local_size: Option<[u32; 3]>,
    /// The number of work-items
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes::<u64>)]
    global_size: Option<[u64; 3]>,
    /// The value of an integer or sampler argument, or the layout bits of an image
    #[arg(long = "argument", value_name = "NAME=VALUE", value_parser = named_integer)]
    arguments: Vec<(String, i128)>,
}

impl Compile {
    pub fn run(&self) -> Outcome<()> {
        let cpu = self.cpu.or_else(CpuLevel::of_host).ok_or("this CPU is below x86-64-v2; give --cpu")?;
        let source = Source {
            language: if self.file.extension() == Some("spv".as_ref()) {
                Language::SpirV
            } else {
                Language::OpenCl
            },
            text: fs::read(&self.file)
                .map_err(|error| format!("cannot read {}: {error}", self.file.display()))?,
            options: self.options.as_bytes().to_vec(),
            headers: Vec::new(),
            directory: env::current_dir()?.into(),
        };
        let built = self.timed("front end", || front::build(&source))?;
        eprint!("{}", built.log);
        let program = &built.program;
        let chosen = |kernel: &&Signature| self.kernel.as_ref().is_none_or(|name| *name == kernel.name);
        let kernels: Vec<_> = program.kernels.iter().filter(chosen).collect();
        if let (Some(name), []) = (&self.kernel, &*kernels) {
            return Err(format!("the program has no kernel '{name}'").into());
        }
        for signature in kernels {
            let facts = self.launch.facts(signature)?;
            let text = self.show(&Variant { program, kernel: &signature.name, facts: &facts, cpu })?;
            let comment = if self.emit == Stage::Asm { '#' } else { ';' };
            writeln!(io::stdout(), "{comment} kernel {}\n{text}", signature.name)?;
        }
        Ok(())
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
        let lowered = self.timed("SPMD passes", || spmd::lower(work_item, variant.facts, variant.cpu));
        if self.emit == Stage::VectorIr {
            return Ok(lowered.module.to_string());
        }
        let emitted =
            self.timed("emit", || pipeline::prepare(&context, &lowered, variant.cpu, variant.facts.effort))?;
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

impl Launch {
    fn facts(&self, kernel: &Signature) -> Outcome<Facts> {
        let fact = |(name, value): &(String, i128)| {
            let mut arguments = (0..).zip(&kernel.arguments);
            let (position, argument) = arguments
                .find(|(_, argument)| argument.name == *name)
                .filter(|(_, argument)| argument.kind.can_be_fact())
                .ok_or_else(|| {
                    format!("kernel '{}' has no integer, sampler or image argument '{name}'", kernel.name)
                })?;
            Ok((position, *value as u64 & (u64::MAX >> (64 - 8 * argument.size))))
        };
        Ok(Facts {
            effort: if self.thorough { Effort::Thorough } else { Effort::Quick },
            compact: !self.huge,
            whole_groups: true,
            zero_offset: self.zero_offset,
            local_size: self.local_size.or(kernel.required_local_size).filter(|_| kernel.observes_groups),
            global_size: self.global_size,
            arguments: self.arguments.iter().map(fact).collect::<Outcome<_>>()?,
            disjoint: self.disjoint,
            ..Facts::default()
        })
    }
}

fn sizes<T: FromStr + From<u8> + PartialOrd + Copy>(text: &str) -> Result<[T; 3], &'static str> {
    let one = T::from(1);
    let given: Option<Vec<T>> =
        text.split(',').map(|size| size.parse().ok().filter(|size| *size >= one)).collect();
    let given = given.filter(|given| given.len() <= 3).ok_or("expected one to three positive numbers")?;
    Ok(std::array::from_fn(|dim| given.get(dim).copied().unwrap_or(one)))
}

fn named_integer(text: &str) -> Result<(String, i128), &'static str> {
    let parsed = text.split_once('=').and_then(|(name, value)| Some((name.to_owned(), value.parse().ok()?)));
    parsed.ok_or("expected a name, '=' and a decimal integer")
}
