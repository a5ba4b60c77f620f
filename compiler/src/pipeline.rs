//! The stages from one kernel of an executable to its machine code.

use std::fmt::Display;

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_abi::signature::Signature;
use ferrocl_ir::Space;
use ferrocl_ir::check::insert_checks;
use ferrocl_ir::spmd::{self, Lowered};
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::message::Failure;
use ferrocl_protocol::program::Program;

use crate::codegen::Prepared;
use crate::cpu::Cpu;
use crate::llvm::Context;
use crate::llvm::Unit;
use crate::{emit, import, limits, simplify};

/// One kernel, for the launches of which `facts` are true.
#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub program: &'a Program,
    pub kernel: &'a str,
    pub facts: &'a Facts,
    pub cpu: Cpu,
}

impl Compilation<'_> {
    /// All the stages.
    pub fn code(&self) -> Result<Code, Failure> {
        let mut module = self.work_item_ir()?;
        let signature = self.signature()?;
        let checks = self.facts.checked.then(|| insert_checks(&mut module, signature));
        let lowered = spmd::lower(module, self.facts, self.cpu.target());
        Ok(Code { checks, ..machine_code(&lowered, self.cpu.level, self.facts.effort)? })
    }

    /// The stages up to the SPMD passes, and those too.
    pub fn vector_ir(&self) -> Result<Lowered, Failure> {
        Ok(spmd::lower(self.work_item_ir()?, self.facts, self.cpu.target()))
    }

    /// The stages before the SPMD passes.
    pub fn work_item_ir(&self) -> Result<ferrocl_ir::Module, Failure> {
        self.import(&self.simplify(&Context::create())?)
    }

    /// The kernel as it was written, with no fact and no optimization: what every variant must agree with.
    pub fn reference(&self) -> Result<ferrocl_ir::Module, Failure> {
        self.import(&self.load(&Context::create(), None)?)
    }

    pub fn simplify<'c>(&self, context: &'c Context) -> Result<Unit<'c>, Failure> {
        self.load(context, Some(self.facts))
    }

    pub fn import(&self, simplified: &Unit) -> Result<ferrocl_ir::Module, Failure> {
        let module = import::import(simplified, self.signature()?).map_err(internal)?;
        // Each inlined copy of a function has variables of its own.
        let private = module.variables.values().filter(|variable| variable.space == Space::Private);
        let bytes = private.map(|variable| variable.size).fold(0, u64::saturating_add);
        limits::private_memory(self.kernel, bytes).map_err(Failure::Rejected)?;
        Ok(module)
    }

    fn load<'c>(&self, context: &'c Context, facts: Option<&Facts>) -> Result<Unit<'c>, Failure> {
        simplify::simplify(context, &self.program.bitcode, self.signature()?, facts, &self.cpu.target())
    }

    fn signature(&self) -> Result<&Signature, Failure> {
        let found = self.program.entries().find(|signature| signature.name == self.kernel);
        found.ok_or_else(|| Failure::Rejected(format!("the program has no kernel '{}'", self.kernel)))
    }
}

/// The stages after the SPMD passes.
pub fn machine_code(lowered: &Lowered, cpu: CpuLevel, effort: Effort) -> Result<Code, Failure> {
    let code = prepare(&Context::create(), lowered, cpu, effort)?.code(lowered.scratch).map_err(internal)?;
    Ok(Code {
        runtime: lowered.runtime,
        workload: lowered.workload.clone(),
        challengers: lowered.challengers.clone(),
        ..code
    })
}

/// Takes a vector module back to LLVM, as far as instruction selection.
pub fn prepare<'c>(
    context: &'c Context,
    lowered: &Lowered,
    cpu: CpuLevel,
    effort: Effort,
) -> Result<Prepared<'c>, Failure> {
    Prepared::new(emit::emit(context, &lowered.module, cpu), cpu, effort, lowered.keeps_order)
        .map_err(internal)
}

fn internal(error: impl Display) -> Failure {
    Failure::Internal(error.to_string())
}
