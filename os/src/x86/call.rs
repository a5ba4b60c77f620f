//! The step from Rust into a kernel, with the kernel's floating-point mode and stack.

use std::arch::asm;
use std::ops::Range;

use ferrocl_abi::{Entry, Launch};

/// Round to nearest, keep denormals, trap nothing.
const KERNEL_MXCSR: u32 = 0x1f80;
/// The bits of MXCSR that only record which exceptions have occurred.
const MXCSR_FLAGS: u32 = 0x3f;

/// What one thread gives a kernel to work in.
#[derive(Clone, Copy)]
pub struct ThreadMemory {
    pub local_arguments: *mut u8,
    pub scratch: *mut u8,
    /// Null if the kernel runs on the thread's own stack.
    pub stack_top: *mut u8,
}

/// Runs work-groups, and leaves the thread's floating-point mode and flags as they were.
///
/// # Safety
/// `launch` must be valid for the code behind `entry`, and the memory must have been made for both.
pub unsafe fn run_groups(entry: Entry, launch: &Launch, memory: ThreadMemory, groups: Range<u64>) {
    // The host's MXCSR, then the kernel's.
    let mut modes = [0u32; 2];
    // SAFETY: the caller vouches for the call. The stack top is aligned, and the stack pointer and MXCSR
    // are restored from r12 and r13, which the callee preserves.
    unsafe {
        asm!(
            "stmxcsr [r13]",
            "mov r10d, [r13]",
            "and r10d, {flags}",
            "or r10d, {mode}",
            "mov [r13 + 4], r10d",
            "ldmxcsr [r13 + 4]",
            "mov r12, rsp",
            "test r9, r9",
            "cmovnz rsp, r9",
            "call rax",
            "mov rsp, r12",
            "ldmxcsr [r13]",
            flags = const MXCSR_FLAGS,
            mode = const KERNEL_MXCSR,
            in("rax") entry,
            in("rdi") launch,
            in("rsi") memory.local_arguments,
            in("rdx") memory.scratch,
            in("rcx") groups.start,
            in("r8") groups.end,
            in("r9") memory.stack_top,
            in("r13") &mut modes,
            out("r12") _,
            clobber_abi("C"),
        );
    }
}
