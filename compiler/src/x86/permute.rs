//! Permutations by positions that are not constant, for which LLVM has only this architecture's own intrinsics.

use ferrocl_os::arch::CpuLevel;
use llvm_sys::LLVMOpcode::{LLVMAdd, LLVMAnd, LLVMMul};

use crate::emit::Emitter;
use crate::llvm::Value;

/// The words in the smallest register that is worth permuting in, for a vector of so many.
pub fn permuted_words(cpu: CpuLevel, lanes: u32) -> u32 {
    lanes.max(8).min(cpu.register_bytes() / 4)
}

/// Permutes a table of two registers, where one instruction does that.
pub fn permute_pair<'c>(emitter: &Emitter<'c>, words: Value<'c>, positions: Value<'c>) -> Option<Value<'c>> {
    (emitter.cpu == CpuLevel::V4 && words.ty().lanes() == 32).then(|| {
        let [low, high] = emitter.halves(words);
        emitter.intrinsic("llvm.x86.avx512.vpermi2var.d.512", &[], &[low, positions, high])
    })
}

/// Permutes one register of 32-bit words. Positions count modulo its lanes.
pub fn permute_register<'c>(emitter: &Emitter<'c>, words: Value<'c>, positions: Value<'c>) -> Value<'c> {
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
