//! What LLVM is told about x86-64, and the operations that need that architecture's own intrinsics.

use std::ffi::CStr;

use ferrocl_os::arch::CpuLevel;
use inkwell::llvm_sys::LLVMOpcode::{LLVMAdd, LLVMAnd, LLVMMul};

use super::Emitter;
use crate::llvm::Value;

pub const TRIPLE: &CStr = c"x86_64-unknown-linux-gnu";
pub(super) const DATA_LAYOUT: &CStr =
    c"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// How current Zen and Core processors differ from LLVM's generic one. The SPMD passes have weighed
/// each gather already.
pub const TUNING: &str = "+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle,\
    +fast-vector-fsqrt,-slow-3ops-lea,-idivq-to-divl";

pub(super) const FUNCTION_LABELS: &[&str] = &[
    "tune-cpu=generic",
    "prefer-vector-width=512",
    "min-legal-vector-width=512",
    // Only with this can LLVM align the stack. Otherwise every spilled vector straddles two cache lines.
    "frame-pointer=all",
    // A large frame must not step over the guard page of the thread's stack.
    "probe-stack=inline-asm",
    // Keeps LLVM from making calls of library functions that the driver does not supply.
    "no-builtins",
];

/// Passes of the code generator for things that our code never has, and one that passes arguments with
/// pushes, which the recorded size of a frame leaves out.
pub const UNWANTED_PASSES: &str = "x86-lower-amx-intrinsics x86-lower-amx-type tilepreconfig x86-tile-config \
    x86-lower-tile-copy x86-fp-stackifier x86-slh x86-lvi-load x86-lvi-ret x86-seses x86-return-thunks \
    x86-dyn-alloca-expander x86-suppress-apx-for-relocation x86-cf-opt";

/// In LLVM 22 this pass, which shortens encodings, drops a mask that a gather or scatter still needs.
pub const FAULTY_PASSES: &str = "x86-compress-evex";

/// Those that only a hot kernel pays back.
pub const POLISHING_PASSES: &str = "x86-partial-reduction x86-domain-reassignment x86-cmov-conversion \
    x86-optimize-leas x86-avoid-sfb x86-execution-domain-fix x86-fixup-bw-insts x86-fixup-leas \
    x86-fixup-inst-tuning x86-fixup-vector-constants";

pub fn has_mask_registers(cpu: CpuLevel) -> bool {
    cpu >= CpuLevel::V4
}

/// Where LLVM 22 finds that part of a load's mask is constant, it may load that part whole, even if it is off.
pub(super) fn misreads_constant_masks(cpu: CpuLevel) -> bool {
    cpu == CpuLevel::V3
}

/// Whether whole vectors convert between 64-bit integers and doubles.
pub(super) fn converts_longs(cpu: CpuLevel) -> bool {
    cpu >= CpuLevel::V4
}

pub(super) fn converts_halves(cpu: CpuLevel) -> bool {
    cpu >= CpuLevel::V3
}

/// The words in the smallest register that is worth permuting in, for a vector of so many.
pub(super) fn permuted_words(cpu: CpuLevel, lanes: u32) -> u32 {
    lanes.max(8).min(cpu.register_bytes() / 4)
}

/// Permutes a table of two registers, where one instruction does that.
pub(super) fn permute_pair<'c>(
    emitter: &Emitter<'c>,
    words: Value<'c>,
    positions: Value<'c>,
) -> Option<Value<'c>> {
    (emitter.cpu == CpuLevel::V4 && words.ty().lanes() == 32).then(|| {
        let [low, high] = emitter.halves(words);
        emitter.intrinsic("llvm.x86.avx512.vpermi2var.d.512", &[], &[low, positions, high])
    })
}

/// Permutes one register of 32-bit words. Positions count modulo its lanes.
pub(super) fn permute_register<'c>(
    emitter: &Emitter<'c>,
    words: Value<'c>,
    positions: Value<'c>,
) -> Value<'c> {
    match words.ty().lanes() {
        16 => emitter.intrinsic("llvm.x86.avx512.permvar.si.512", &[], &[words, positions]),
        8 => emitter.intrinsic("llvm.x86.avx2.permd", &[], &[words, positions]),
        _ => {
            let firsts =
                emitter.binary_with(LLVMMul, emitter.binary_with(LLVMAnd, positions, 3), 0x0404_0404);
            let bytes = [words, emitter.binary_with(LLVMAdd, firsts, 0x0302_0100)]
                .map(|words| emitter.reinterpret(words, words.ty().integers(8).by(16)));
            emitter.reinterpret(emitter.intrinsic("llvm.x86.ssse3.pshuf.b.128", &[], &bytes), words.ty())
        }
    }
}
