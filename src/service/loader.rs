//! Where a kernel's machine code comes from, and that code once it can run.

use std::time::Duration;

use ferrocl_abi::Printf;
use ferrocl_abi::check::Checks;
use ferrocl_abi::code::{Code, Runtime, Scratch, Workload};
use ferrocl_abi::facts::{Bias, Facts};
use ferrocl_os::LoadedCode;

use super::{CodeError, perf_map};
use crate::{compile, log, settings};

pub struct CodeLoader {
    pub kernel: compile::Kernel,
    pub printf: Printf,
}

/// The code for one set of facts and one bias.
pub struct Candidate {
    pub mapping: LoadedCode,
    pub scratch: Scratch,
    pub stack_bytes: u64,
    pub runtime: Runtime,
    pub workload: Workload,
    pub checks: Option<Checks>,
    pub(super) compile_time: Duration,
    pub(super) challengers: Vec<Bias>,
}

impl CodeLoader {
    /// The code, if it can be had without the compiler.
    pub(super) fn load(&self, facts: &Facts) -> Option<Candidate> {
        self.map(facts, self.kernel.cached(&with_checks(facts))?).ok()
    }

    pub(super) fn compile(&self, facts: &Facts) -> Result<Candidate, CodeError> {
        self.map(facts, self.kernel.generate(&with_checks(facts))?)
    }

    /// Loads or compiles code that a kernel can do without.
    pub(super) fn try_to_get(&self, facts: &Facts) -> Option<Candidate> {
        let name = &self.kernel.signature().name;
        let report = |error: &CodeError| log::line(format_args!("cannot tune {name}: {error}"));
        self.load(facts).or_else(|| self.compile(facts).inspect_err(report).ok())
    }

    fn map(&self, facts: &Facts, code: Code) -> Result<Candidate, CodeError> {
        let mut mapping = LoadedCode::new(&code, self.printf).map_err(CodeError::Mapping)?;
        perf_map::add(&mut mapping, &self.kernel.signature().name, facts.effort);
        let Code { scratch, stack_bytes, runtime, workload, checks, compile_time, challengers, .. } = code;
        Ok(Candidate { mapping, scratch, stack_bytes, runtime, workload, checks, compile_time, challengers })
    }
}

fn with_checks(facts: &Facts) -> Facts {
    Facts { checked: settings::get().check.is_some(), ..facts.clone() }
}
