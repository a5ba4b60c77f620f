//! What LLVM is told about x86-64, and the operations that need that architecture's own intrinsics.

use ferrocl_protocol::cpu::CpuLevel;
use inkwell::llvm_sys::LLVMOpcode::{LLVMAdd, LLVMAnd, LLVMMul};
use inkwell::module::Module;
use inkwell::targets::{TargetData, TargetTriple};

use super::Emitter;
use super::llvm::Value;

pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";
const DATA_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// How current Zen and Core processors differ from LLVM's generic one. The SPMD passes have weighed
/// each gather already.
pub const TUNING: &str = "+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle,\
    +fast-vector-fsqrt,-slow-3ops-lea,-idivq-to-divl";

pub(super) const FUNCTION_ATTRIBUTES: &[(&str, &str)] = &[
    ("tune-cpu", "generic"),
    ("prefer-vector-width", "512"),
    ("min-legal-vector-width", "512"),
    // A large frame must not step over the guard page of the thread's stack.
    ("probe-stack", "inline-asm"),
    // Keeps LLVM from making calls of library functions that the driver does not supply.
    ("no-builtins", ""),
];

pub(super) fn describe_target(module: &Module) {
    module.set_triple(&TargetTriple::create(TRIPLE));
    module.set_data_layout(&TargetData::create(DATA_LAYOUT).get_data_layout());
}

pub(super) fn converts_halves(cpu: CpuLevel) -> bool {
    cpu >= CpuLevel::V3
}

/// Permutes one register of 32-bit words. Positions count modulo its lanes.
pub(super) fn permute_register<'c>(
    emitter: &Emitter<'_, 'c>,
    words: Value<'c>,
    positions: Value<'c>,
) -> Value<'c> {
    match emitter.cpu {
        CpuLevel::V4 => emitter.intrinsic(c"llvm.x86.avx512.permvar.si.512", &[], &[words, positions]),
        CpuLevel::V3 => emitter.intrinsic(c"llvm.x86.avx2.permd", &[], &[words, positions]),
        CpuLevel::V2 => {
            let firsts =
                emitter.binary_with(LLVMMul, emitter.binary_with(LLVMAnd, positions, 3), 0x0404_0404);
            let bytes = [words, emitter.binary_with(LLVMAdd, firsts, 0x0302_0100)]
                .map(|words| emitter.reinterpret(words, words.ty().integers(8).by(16)));
            emitter.reinterpret(emitter.intrinsic(c"llvm.x86.ssse3.pshuf.b.128", &[], &bytes), words.ty())
        }
    }
}
