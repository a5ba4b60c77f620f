//! Takes a case's kernel through the compiler, and verifies it after every pass.

use std::fs;
use std::process::Command;

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::{Argument, ArgumentKind, Signature};
use ferrocl_compiler::cpu::Cpu;
use ferrocl_compiler::{front, pipeline};
use ferrocl_ir::{Module, Op, Query, Space, Stage, spmd, verify};
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::message::{self, Source};
use ferrocl_protocol::program::{Program, Segment};

use super::case::{self, Case, Language};
use super::isolate::{Failure, Kind};
use super::translate;
use super::variant::Variant;

/// Each argument of an IR kernel has this much of the argument block.
const SLOT: u32 = 8;

pub struct Kernel {
    pub signature: Signature,
    pub segment: Segment,
    body: Body,
}

enum Body {
    Program(Program),
    Ir(Module),
}

pub struct Compiled {
    pub work_item: Module,
    pub vector: Module,
    pub code: Code,
}

impl Kernel {
    pub fn build(case: &Case) -> Result<Self, Failure> {
        if case.language == Language::Ir {
            let reference = case.text.parse().map_err(|error| Kind::BadCase.because(error))?;
            verify(&reference, Stage::WorkItem).map_err(|error| Kind::BadCase.because(error))?;
            return Ok(Self {
                signature: signature_of(&reference, &case.launches[0].arguments),
                segment: Segment::default(),
                body: Body::Ir(reference),
            });
        }
        let (language, text) = match case.language {
            Language::SpirV => (
                message::Language::SpirV,
                translate::to_spirv(case.text, &case.options)
                    .map_err(|log| Kind::Untranslated.because(log))?,
            ),
            _ => (message::Language::OpenCl, case.text.into()),
        };
        let source = Source {
            language,
            text,
            options: case.options.join(" ").into(),
            headers: Vec::new(),
            directory: ".".into(),
        };
        let blame = || match language == message::Language::SpirV && is_invalid(&source.text) {
            true => Kind::Untranslated,
            false => Kind::BadCase,
        };
        let program = front::build(&source).map_err(|error| blame().because(error))?.program;
        let signature = program.kernels.first().ok_or(Kind::BadCase.because("there is no kernel"))?.clone();
        Ok(Self {
            signature,
            segment: program.segment.clone().unwrap_or_default(),
            body: Body::Program(program),
        })
    }

    /// Without facts, it is the reference: the module before any optimization.
    pub fn work_item(&self, facts: Option<&Facts>, cpu: CpuLevel) -> Result<Module, Failure> {
        let program = match &self.body {
            Body::Program(program) => program,
            Body::Ir(module) => return Ok(module.clone()),
        };
        let (kernel, none) = (&self.signature.name, Facts::default());
        let request = pipeline::Compilation {
            program,
            kernel,
            facts: facts.unwrap_or(&none),
            cpu: Cpu::tuned_for_host(cpu),
        };
        let module = if facts.is_some() { request.work_item_ir() } else { request.reference() };
        let module = module.map_err(bad_compile)?;
        verify(&module, Stage::WorkItem)
            .map_err(|error| bad_compile(format!("after the import: {error}")))?;
        Ok(module)
    }

    pub fn compile(&self, facts: &Facts, variant: &Variant) -> Result<Compiled, Failure> {
        let cpu = variant.cpu;
        let work_item = self.work_item(Some(facts), cpu)?;
        let (target, mut verdict) = (Cpu::tuned_for_host(cpu).target(), Ok(()));
        let lowered =
            spmd::lower_with(work_item.clone(), facts, target, variant.gang, &mut |pass, snapshot| {
                if verdict.is_ok() {
                    verdict =
                        snapshot.verify().map_err(|error| bad_compile(format!("after `{pass}`: {error}")));
                }
            });
        verdict?;
        super::coverage::report([&work_item, &lowered.module], &lowered.report.transformations);
        let code = pipeline::machine_code(&lowered, cpu, facts.effort).map_err(bad_compile)?;
        Ok(Compiled { work_item, vector: lowered.module, code })
    }
}

/// Whether Khronos's validator is installed and finds a fault.
fn is_invalid(module: &[u8]) -> bool {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    fs::write(&file, module).expect("the file is writable");
    Command::new("spirv-val").arg(file.path()).output().is_ok_and(|output| !output.status.success())
}

fn bad_compile(error: impl ToString) -> Failure {
    Kind::BadCompile.because(error)
}

/// As much of a signature as the harness reads.
fn signature_of(module: &Module, given: &[case::Argument]) -> Signature {
    let argument = |(given, position): (&case::Argument, u32)| Argument {
        name: given.name.clone(),
        type_name: String::new(),
        kind: ArgumentKind::Value,
        offset: position * SLOT,
        size: if given.kind == case::Kind::Value { given.bytes.len() as u32 } else { SLOT },
        is_const: false,
        is_restrict: false,
        is_volatile: false,
    };
    let observes = |op| match op {
        Op::Query(query, _) => {
            matches!(
                query,
                Query::LocalId | Query::LinearId | Query::GroupId | Query::LocalSize | Query::GroupCount
            )
        }
        Op::Address(variable) => module.variables[variable].space == Space::Local,
        _ => matches!(op, Op::Barrier | Op::SubGroup(..) | Op::LocalArgument(_)),
    };
    Signature {
        name: module.entry().name.clone(),
        arguments: given.iter().zip(0..).map(argument).collect(),
        argument_bytes: given.len() as u32 * SLOT,
        attributes: String::new(),
        required_local_size: None,
        local_bytes: 0,
        private_bytes: 0,
        observes_groups: module
            .functions
            .values()
            .flat_map(|function| function.insts.values())
            .any(|inst| observes(inst.op)),
        allows_partial_groups: false,
        required_sub_group_size: None,
        required_sub_groups: None,
    }
}
