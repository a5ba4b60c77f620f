//! The arguments of the commands that compile a file: which kernels, and for what launch.

use std::ffi::OsString;
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::str::FromStr;
use std::{env, fs};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ferrocl_abi::facts::{Effort, Facts, MAX_ALIGNMENT};
use ferrocl_abi::signature::Signature;
use ferrocl_ir::target::Prices;
use ferrocl_ir::{Module, Stage, verify};
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::message::{Language, Source};
use ferrocl_protocol::program::Program;

use super::Outcome;
use crate::cpu::{self, Cpu};
use crate::front;
use crate::pipeline::Compilation;

#[derive(clap::Args)]
pub struct Input {
    /// A file of OpenCL C, of SPIR-V if its name ends in .spv, or for `compile` of the small IR if it ends in .ir
    pub file: PathBuf,
    /// The kernel to compile [default: all]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Options, as for clBuildProgram
    #[arg(long, allow_hyphen_values = true, default_value = "", hide_default_value = true)]
    options: OsString,
    /// The instruction set [default: this machine's]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(CpuLevel::all().map(|level| (level.into(), level))))]
    cpu: Option<CpuLevel>,
    /// The family of CPUs whose prices choose the gangs [default: this machine's]
    #[arg(long, value_name = "FAMILY", value_parser = one_of(cpu::families()))]
    tune: Option<&'static Prices>,
    #[command(flatten, next_help_heading = "Facts about the launch")]
    launch: Launch,
}

#[derive(clap::Args)]
struct Launch {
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

impl Input {
    /// Prints the build log.
    pub fn build(&self, own_options: &str) -> Outcome<Program> {
        let source = Source {
            language: if self.file.extension() == Some("spv".as_ref()) {
                Language::SpirV
            } else {
                Language::OpenCl
            },
            text: self.read()?,
            options: [own_options.as_bytes(), b" ", self.options.as_bytes()].concat(),
            headers: Vec::new(),
            directory: env::current_dir()?.into(),
        };
        let built = front::build(&source)?;
        eprint!("{}", built.log);
        Ok(built.program)
    }

    pub fn is_ir(&self) -> bool {
        self.file.extension() == Some("ir".as_ref())
    }

    /// A work-item module, and the facts for it.
    pub fn read_ir(&self, effort: Effort) -> Outcome<(Module, Facts)> {
        let in_file = |fault: &dyn Display| format!("{}: {fault}", self.file.display());
        let module: Module =
            String::from_utf8_lossy(&self.read()?).parse().map_err(|error| in_file(&error))?;
        verify(&module, Stage::WorkItem).map_err(|error| in_file(&error))?;
        if !self.launch.arguments.is_empty() {
            return Err("the arguments of the small IR have no names; write their values into it".into());
        }
        if let Some(name) = self.kernel.as_ref().filter(|&name| *name != module.entry().name) {
            return Err(no_kernel(name).into());
        }
        Ok((module, self.launch.facts(effort)))
    }

    fn read(&self) -> Outcome<Vec<u8>> {
        Ok(fs::read(&self.file).map_err(|error| format!("cannot read {}: {error}", self.file.display()))?)
    }

    pub fn cpu(&self) -> Outcome<Cpu> {
        let too_old = || format!("this CPU is below {}; give --cpu", CpuLevel::LOWEST);
        let level = self.cpu.or_else(CpuLevel::of_host).ok_or_else(too_old)?;
        Ok(self.tune.map_or_else(|| Cpu::tuned_for_host(level), |prices| Cpu { level, prices }))
    }

    pub fn for_each_kernel(
        &self,
        program: &Program,
        effort: Effort,
        mut show: impl FnMut(&Compilation) -> Outcome<()>,
    ) -> Outcome<()> {
        let cpu = self.cpu()?;
        let chosen = |kernel: &&Signature| self.kernel.as_ref().is_none_or(|name| *name == kernel.name);
        let kernels: Vec<_> = program.kernels.iter().filter(chosen).collect();
        if let (Some(name), []) = (&self.kernel, &*kernels) {
            return Err(no_kernel(name).into());
        }
        kernels.into_iter().try_for_each(|signature| {
            show(&Compilation {
                program,
                kernel: &signature.name,
                facts: &self.launch.facts_for(signature, effort)?,
                cpu,
            })
        })
    }
}

fn no_kernel(name: &str) -> String {
    format!("the program has no kernel '{name}'")
}

impl Launch {
    fn facts_for(&self, kernel: &Signature, effort: Effort) -> Outcome<Facts> {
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
            local_size: self.local_size.or(kernel.required_local_size).filter(|_| kernel.observes_groups),
            arguments: self.arguments.iter().map(fact).collect::<Outcome<_>>()?,
            ..self.facts(effort)
        })
    }

    fn facts(&self, effort: Effort) -> Facts {
        Facts {
            effort,
            compact: !self.huge,
            whole_groups: true,
            zero_offset: self.zero_offset,
            local_size: self.local_size,
            global_size: self.global_size,
            disjoint: self.disjoint,
            alignment: MAX_ALIGNMENT,
            near_words: if self.huge { 0 } else { u64::MAX },
            ..Facts::default()
        }
    }
}

/// Takes one of some names, which the help lists.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    named: impl Iterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let (names, values): (Vec<_>, Vec<_>) = named.unzip();
    PossibleValuesParser::new(&names)
        .map(move |given| values[names.iter().position(|name| *name == given).expect("it is listed")])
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
