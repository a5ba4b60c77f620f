//! Permutations by positions that are not constant, for which LLVM has only this architecture's own intrinsics.

use ferrocl_os::arch::CpuLevel;

/// Takes 16 bytes, and the position of each in the result.
pub const BYTE_PERMUTATION: &str = "llvm.x86.ssse3.pshuf.b.128";

/// The words in the smallest register that is worth permuting in, for a vector of so many.
pub fn permuted_words(cpu: CpuLevel, lanes: u32) -> u32 {
    lanes.max(8).min(cpu.register_bytes() / 4)
}

/// Takes a register of so many words, and positions that count modulo that.
pub fn word_permutation(words: u32) -> Option<&'static str> {
    match words {
        16 => Some("llvm.x86.avx512.permvar.si.512"),
        8 => Some("llvm.x86.avx2.permd"),
        _ => None,
    }
}

/// The same for a table of two registers. It takes the positions between those.
pub fn pair_permutation(cpu: CpuLevel, words: u32) -> Option<&'static str> {
    (cpu == CpuLevel::V4 && words == 32).then_some("llvm.x86.avx512.vpermi2var.d.512")
}
