//! LLVM's code generator for one CPU.

use std::ffi::{CStr, CString, c_char};
use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::llvm_sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef};
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};

use super::Unit;
use super::module::take_buffer;

unsafe extern "C" {
    fn ferrocl_generate(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        skipped: *const c_char,
        as_text: bool,
    ) -> LLVMMemoryBufferRef;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// It lists the size of each function's frame in `.stack_sizes`.
    Object,
    Assembly,
}

/// Makes code that runs at any address.
pub struct Machine(TargetMachine);

impl Machine {
    pub fn new(triple: &CStr, cpu: &str, features: &str, optimizes: bool) -> Self {
        static TARGET: Once = Once::new();
        TARGET.call_once(|| Target::initialize_x86(&InitializationConfig::default()));
        let triple = TargetTriple::create(&triple.to_string_lossy());
        let target = Target::from_triple(&triple).expect("LLVM is linked with this target");
        let level = if optimizes { OptimizationLevel::Default } else { OptimizationLevel::None };
        let machine =
            target.create_target_machine(&triple, cpu, features, level, RelocMode::PIC, CodeModel::Small);
        Self(machine.expect("the target has a code generator"))
    }

    /// As [`Unit::run`], with this machine's costs.
    pub fn run(&self, unit: &Unit, passes: &str) {
        unit.run_for(self.0.as_mut_ptr(), passes);
    }

    /// Leaves out the `skipped` passes, which are named as `llc -debug-pass=Arguments` lists them.
    pub fn generate(&self, unit: Unit, skipped: &[&str], output: Output) -> Vec<u8> {
        let skipped = CString::new(skipped.join(" ")).expect("the names of passes are text");
        // SAFETY: all are live during the call, and the buffer that it gives is ours.
        unsafe {
            let buffer =
                ferrocl_generate(self.0.as_mut_ptr(), unit.0, skipped.as_ptr(), output == Output::Assembly);
            assert!(!buffer.is_null(), "the target writes both kinds of output");
            take_buffer(buffer)
        }
    }
}
