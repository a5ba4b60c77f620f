//! How much a program may ask of the compiler. `docs/reliability.md` lists these for users.

use ferrocl_os::process_limit;

/// Of the source or the SPIR-V module.
pub const SOURCE_BYTES: usize = 64 << 20;

/// Of all that the preprocessor reads: each file as often as it is included, and each macro as often as it is used.
pub const EXPANDED_BYTES: usize = 128 << 20;

/// Of one work-item. The frames of a register's lanes are addressed with 31 bits.
pub const PRIVATE_BYTES: u64 = 16 << 20;

/// Of a program's constants, which become part of each kernel's code.
pub const CONSTANT_BYTES: u64 = 256 << 20;

/// Of a kernel, once the functions are inlined that must be.
pub const OPERATIONS: u64 = 2_000_000;

/// Of the copies that take the place of a program's recursion, and of the calls among them.
pub const RECURSION_OPERATIONS: u64 = 100_000;
pub const RECURSION_DEPTH: u32 = 500;

/// Of a private variable. Its padding is paid for each work-item.
pub const PRIVATE_ALIGNMENT: u32 = 1 << 20;

/// Of the compiler's process, without its stack.
pub const MEMORY_BYTES: u64 = 4 << 30;

/// Clang and LLVM recurse as deep as a program nests. Only the pages that they touch cost anything.
const STACK_BYTES: u64 = 512 << 20;

/// A stack counts against the host's limits on memory, so under those it takes only a third.
pub fn stack_bytes() -> u64 {
    STACK_BYTES.min(process_limit::memory_bytes() / 3)
}

/// Fails with the reason if `amount` bytes of `what` are more than `limit`.
pub fn within(what: &str, amount: u64, limit: u64) -> Result<(), String> {
    match amount <= limit {
        true => Ok(()),
        false => Err(format!("{what} takes {amount} bytes, and the limit is {} MiB", limit >> 20)),
    }
}

pub fn private_memory(kernel: &str, bytes: u64) -> Result<(), String> {
    within(&format!("the private memory of kernel '{kernel}'"), bytes, PRIVATE_BYTES)
}
