//! What LLVM is told about x86-64, and what it makes of each level.

use std::ffi::CStr;

use ferrocl_os::arch::CpuLevel;
use llvm_sys::target::*;

use super::{masks, stores, ternary};
use crate::llvm::Unit;

pub const TRIPLE: &CStr = c"x86_64-unknown-linux-gnu";
pub const DATA_LAYOUT: &CStr =
    c"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// How current Zen and Core processors differ from LLVM's generic one. The SPMD passes have weighed
/// each gather already.
pub const TUNING: &CStr = c"+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle,\
    +fast-vector-fsqrt,-slow-3ops-lea,-idivq-to-divl";

pub const FUNCTION_LABELS: &[&str] = &[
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

/// Must come before the first target machine, and only once.
pub fn register() {
    // SAFETY: these have no preconditions.
    unsafe {
        LLVMInitializeX86TargetInfo();
        LLVMInitializeX86Target();
        LLVMInitializeX86TargetMC();
        LLVMInitializeX86AsmPrinter();
        LLVMInitializeX86AsmParser();
    }
}

/// The last rewrites before instruction selection.
pub fn prepare_selection(unit: &Unit, cpu: CpuLevel) {
    if cpu >= CpuLevel::V4 {
        ternary::keep_masks_apart(unit);
        stores::unmask_single_lanes(unit);
    } else {
        unit.definitions().for_each(masks::widen);
    }
}

/// Where LLVM 22 finds that part of a load's mask is constant, it may load that part whole, even if it is off.
pub fn misreads_constant_masks(cpu: CpuLevel) -> bool {
    cpu == CpuLevel::V3
}

/// Whether whole vectors convert between 64-bit integers and doubles.
pub fn converts_longs(cpu: CpuLevel) -> bool {
    cpu >= CpuLevel::V4
}

pub fn converts_halves(cpu: CpuLevel) -> bool {
    cpu >= CpuLevel::V3
}
