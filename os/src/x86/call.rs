//! The step from Rust into a kernel, with the kernel's floating-point mode and stack.

use std::arch::asm;
use std::ops::Range;

use ferrocl_abi::{Entry, Launch};

/// Round to nearest, keep denormals, trap nothing.
const KERNEL_MXCSR: u32 = 0x1f80;
/// The bits of MXCSR that only record which exceptions have occurred.
const MXCSR_FLAGS: u32 = 0x3f;

/// Runs work-groups, and leaves the thread's floating-point mode and flags as they were.
///
/// # Safety
/// `launch` must be valid for the code behind `entry`, and the memory must have been made for both. If `stack_top` is
/// null, the kernel runs on the thread's own stack.
pub unsafe fn run_groups(
    entry: Entry,
    launch: &Launch,
    [local_arguments, scratch, stack_top]: [*mut u8; 3],
    groups: Range<u64>,
) {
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
            in("rsi") local_arguments,
            in("rdx") scratch,
            in("rcx") groups.start,
            in("r8") groups.end,
            in("r9") stack_top,
            in("r13") &mut modes,
            out("r12") _,
            clobber_abi("C"),
        );
    }
}
