//! LLVM's code generator for one CPU.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use llvm_sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef};
use llvm_sys::target_machine::LLVMCodeGenOptLevel::{LLVMCodeGenLevelDefault, LLVMCodeGenLevelNone};
use llvm_sys::target_machine::*;

use super::Unit;
use super::module::take_buffer;
use super::text::take_message;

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
pub struct Machine(LLVMTargetMachineRef);

impl Machine {
    /// The triple's target must have been registered.
    pub fn new(triple: &CStr, cpu: &str, features: &CStr, optimizes: bool) -> Self {
        let cpu = CString::new(cpu).expect("the name of a CPU is text");
        let level = if optimizes { LLVMCodeGenLevelDefault } else { LLVMCodeGenLevelNone };
        let (relocations, model) = (LLVMRelocMode::LLVMRelocPIC, LLVMCodeModel::LLVMCodeModelSmall);
        let mut target = ptr::null_mut();
        // SAFETY: the strings end in zero, and the target is used only if it was found.
        unsafe {
            assert_eq!(
                LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, ptr::null_mut()),
                0,
                "no such target"
            );
            Self(LLVMCreateTargetMachine(
                target,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                level,
                relocations,
                model,
            ))
        }
    }

    /// As [`Unit::run`], with this machine's costs.
    pub fn run(&self, unit: &Unit, passes: &str) {
        unit.run_for(self.0, passes);
    }

    /// Leaves out the `skipped` passes, which are named as `llc -debug-pass=Arguments` lists them.
    pub fn generate(&self, unit: Unit, skipped: &[&str], output: Output) -> Vec<u8> {
        let skipped = CString::new(skipped.join(" ")).expect("the names of passes are text");
        // SAFETY: all are live during the call, and the buffer that it gives is ours.
        unsafe {
            let buffer = ferrocl_generate(self.0, unit.0, skipped.as_ptr(), output == Output::Assembly);
            assert!(!buffer.is_null(), "the target writes both kinds of output");
            take_buffer(buffer)
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: the machine is ours.
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}

pub fn host_cpu_name() -> String {
    // SAFETY: the string is ours.
    unsafe { take_message(LLVMGetHostCPUName()) }
}
