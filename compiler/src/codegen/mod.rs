//! From the LLVM form of a vector module to machine code: a short clean-up, then instruction selection.

mod link;
mod ternary;

use std::sync::Once;

use ferrocl_protocol::code::{Code, Scratch};
use ferrocl_protocol::cpu::CpuLevel;
use ferrocl_protocol::facts::Effort;
use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::support::LLVMString;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};

use crate::emit::x86;
use crate::llvm::Unit;

/// The SPMD passes have folded, numbered values and dropped dead code already. LLVM's vectorizers never run.
const THOROUGH_PASSES: &str = "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(loop-rotate,licm),early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)";

unsafe extern "C" {
    fn ferrocl_record_stack_sizes(machine: LLVMTargetMachineRef);
}

/// Each of these is a fault of the compiler.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("LLVM failed: {0}")]
    Llvm(String),
    #[error("LLVM's object file is unreadable: {0}")]
    Object(#[from] object::Error),
    #[error("the code cannot be linked: {0}")]
    Link(String),
}

impl From<LLVMString> for Error {
    fn from(message: LLVMString) -> Self {
        Self::Llvm(message.to_string())
    }
}

pub struct Generator {
    machine: TargetMachine,
    cpu: CpuLevel,
    effort: Effort,
}

impl Generator {
    pub fn new(cpu: CpuLevel, effort: Effort) -> Self {
        static TARGET: Once = Once::new();
        TARGET.call_once(|| Target::initialize_x86(&InitializationConfig::default()));
        let triple = TargetTriple::create(&x86::TRIPLE.to_string_lossy());
        let level = match effort {
            Effort::Quick => OptimizationLevel::Less,
            Effort::Thorough => OptimizationLevel::Default,
        };
        let machine = Target::from_triple(&triple)
            .expect("LLVM is linked with this target")
            .create_target_machine(
                &triple,
                &cpu.to_string(),
                x86::TUNING,
                level,
                RelocMode::PIC,
                CodeModel::Small,
            )
            .expect("the target has a code generator");
        // SAFETY: the machine is alive and not in use.
        unsafe { ferrocl_record_stack_sizes(machine.as_mut_ptr()) };
        Self { machine, cpu, effort }
    }

    pub fn clean_up<'c>(&self, context: &'c Context, module: &Module<'c>) -> Result<(), Error> {
        module.verify()?;
        if self.effort == Effort::Thorough {
            module.run_passes(THOROUGH_PASSES, &self.machine, PassBuilderOptions::create())?;
        }
        if self.cpu == CpuLevel::V4 {
            ternary::keep_masks_apart(&Unit::borrow(context, module));
        }
        Ok(())
    }

    /// Selecting instructions changes the module, so it serves for this or [`Self::assembly`] only once.
    pub fn code(&self, module: &Module, scratch: Scratch) -> Result<Code, Error> {
        link::link(self.machine.write_to_memory_buffer(module, FileType::Object)?.as_slice(), scratch)
    }

    pub fn assembly(&self, module: &Module) -> Result<String, Error> {
        self.machine.set_asm_verbosity(true);
        let text = self.machine.write_to_memory_buffer(module, FileType::Assembly)?;
        Ok(String::from_utf8_lossy(text.as_slice()).trim_end_matches('\0').to_owned())
    }
}
