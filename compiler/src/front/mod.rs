//! The front end: from OpenCL C and SPIR-V to objects, libraries and executables, all of them LLVM bitcode.
//!
//! Every error that a program's author can cause is reported here.

mod assembly;
mod check;
mod clang;
mod recursion;
mod segment;
mod signature;
mod spirv;

use std::ffi::CStr;

use ferrocl_protocol::message::{Built, Failure, Language, Source};
use ferrocl_protocol::options::{self, CompileOptions};
use ferrocl_protocol::program::{Program, ProgramKind};
use llvm_sys::LLVMCallConv;

use crate::limits;
use crate::llvm::Context;
use crate::llvm::{Linkage, Unit, Value};
pub(crate) use clang::{SOURCE, without_memory_folder};

pub(crate) use segment::offset_in_segment;

/// Lists of named metadata, which linking joins. An object that lacks an option adds a node to its list.
const STRICT_MATH: &CStr = c"ferrocl.strict_math";
const OPTIMIZE: &CStr = c"ferrocl.optimize";
const WHOLE_GROUPS: &CStr = c"ferrocl.whole_groups";

/// The build options that matter after the front end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mode {
    /// Built-in functions may be less accurate.
    pub relaxed_math: bool,
    pub unoptimized: bool,
    /// The local size need not divide the range.
    pub partial_groups: bool,
}

impl From<&CompileOptions> for Mode {
    fn from(&CompileOptions { relaxed_math, unoptimized, partial_groups, .. }: &CompileOptions) -> Self {
        Self { relaxed_math, unoptimized, partial_groups }
    }
}

impl Mode {
    /// An option holds for a linked program if all of its objects had it.
    pub fn of(unit: &Unit) -> Self {
        let holds = |list| unit.note_count(list) == 0;
        Self {
            relaxed_math: holds(STRICT_MATH),
            unoptimized: holds(OPTIMIZE),
            partial_groups: holds(WHOLE_GROUPS),
        }
    }

    fn record(self, unit: &Unit) {
        for (list, holds) in [
            (STRICT_MATH, self.relaxed_math),
            (OPTIMIZE, self.unoptimized),
            (WHOLE_GROUPS, self.partial_groups),
        ] {
            if !holds {
                unit.add_note(list, unit.node(None, &[]));
            }
        }
    }
}

/// Source to an executable.
pub fn build(source: &Source) -> Result<Built, Failure> {
    translate(source, ProgramKind::Executable)
}

/// Source to an object.
pub fn compile(source: &Source) -> Result<Built, Failure> {
    translate(source, ProgramKind::Object)
}

/// Objects and libraries to an executable or a library.
pub fn link(inputs: &[Program], options: &[u8]) -> Result<Built, Failure> {
    let kind = options::link_result(options).map_err(Failure::InvalidOptions)?;
    let context = Context::create();
    let units = inputs.iter().map(|input| Unit::read(&context, &input.bitcode));
    let linked = units.reduce(|linked, next| linked.and_then(|linked| linked.link(next?).map(|()| linked)));
    let linked = linked.unwrap_or_else(|| Err("there is nothing to link".into()));
    let program = linked.and_then(|unit| finish(&unit, kind)).map_err(|reason| rejected("", &reason))?;
    Ok(Built { program, log: String::new(), repeatable: true })
}

fn translate(source: &Source, kind: ProgramKind) -> Result<Built, Failure> {
    let options = CompileOptions::parse(&source.options, source.language)?;
    limits::within("the source", source.text.len() as u64, limits::SOURCE_BYTES as u64)
        .map_err(|reason| rejected("", &reason))?;
    let context = Context::create();
    let clang::Outcome { unit, log, repeatable } = match source.language {
        Language::OpenCl => clang::run(&context, source, &options.for_clang),
        Language::SpirV => {
            let unit = spirv::read(&context, &source.text, options.unsafe_math)
                .and_then(|unit| check::built_in_types(&unit).map(|()| unit))
                .map_err(|reason| rejected("", &reason))?;
            clang::Outcome { unit: Some(unit), log: String::new(), repeatable: true }
        }
    };
    let Some(unit) = unit else { return Err(Failure::Rejected(log)) };
    Mode::from(&options).record(&unit);
    // By C99, `inline` alone promises a definition elsewhere. Kernels never have one.
    for function in
        unit.functions().filter(|function| function.linkage() == Linkage::LLVMAvailableExternallyLinkage)
    {
        function.set_linkage(Linkage::LLVMInternalLinkage);
    }
    let program = finish(&unit, kind).map_err(|reason| rejected(&log, &reason))?;
    Ok(Built { program, log, repeatable })
}

fn rejected(log: &str, reason: &str) -> Failure {
    let errors: String = reason.lines().map(|line| format!("error: {line}\n")).collect();
    Failure::Rejected(format!("{log}{errors}"))
}

fn finish(unit: &Unit, kind: ProgramKind) -> Result<Program, String> {
    if kind != ProgramKind::Executable {
        return Ok(Program {
            kind,
            bitcode: unit.bitcode(),
            kernels: Vec::new(),
            segment: None,
            size_limits: [].into(),
        });
    }
    segment::gather_constructors(unit);
    keep_only_kernels(unit);
    assembly::remove_empty(unit);
    check::definitions(unit)?;
    check::constants(unit)?;
    check::alignments(unit)?;
    recursion::remove(unit)?;
    let kernels: Vec<_> = unit.definitions().filter(is_kernel).collect();
    let mut signatures = signature::of_all(unit, &kernels)?;
    let constructor = signatures.pop_if(|last| last.name == segment::CONSTRUCTOR);
    let segment = segment::lay_out(unit, constructor)?;
    // Now a link takes only the kernel that it asks for, and reads no other.
    kernels.iter().for_each(|kernel| kernel.set_linkage(Linkage::LLVMLinkOnceODRLinkage));
    let size_limits = kernels.iter().filter_map(signature::size_limits).collect();
    Ok(Program { kind, bitcode: unit.bitcode(), kernels: signatures, segment, size_limits })
}

fn keep_only_kernels(unit: &Unit) {
    let symbols = unit.functions().filter(|function| !is_kernel(function)).chain(unit.variables());
    for symbol in symbols.filter(|symbol| !symbol.is_declaration()) {
        symbol.set_linkage(Linkage::LLVMInternalLinkage);
    }
    unit.run("globaldce");
}

fn is_kernel(function: &Value) -> bool {
    function.convention() == LLVMCallConv::LLVMSPIRKERNELCallConv as u32
}

/// A function's name in the source. Clang moves each kernel's body to a function of its own.
fn source_name(function: Value) -> String {
    function.name().trim_start_matches("__clang_ocl_kern_imp_").to_owned()
}
