//! All that the compiler knows of x86-64. The rest of it says `arch`.

mod llvm;
mod masks;
mod permute;
mod prices;
mod relocation;
mod stores;
mod ternary;

use ferrocl_ir::target::{Moves, Prices, Target};
use ferrocl_os::arch::CpuLevel;

pub(crate) use self::llvm::*;
pub(crate) use self::permute::*;
pub use self::prices::{FAMILIES, GENERIC};
pub(crate) use self::relocation::*;

pub fn target(level: CpuLevel, prices: &'static Prices) -> Target {
    let sse = Target {
        register_bytes: level.register_bytes(),
        free_registers: 13,
        free_masks: 4,
        has_fma: level.has_fma(),
        masked_moves: Moves::NONE,
        indexed_moves: Moves::NONE,
        permutes_words: false,
        table_registers: 1,
        // Loads keep their order, and each atomic store is a locked swap.
        orders_loads: true,
        // A third one comes back in an x87 register, which changes a signalling NaN.
        returns_floats: false,
        page_bytes: 4096,
        cache_span: 4096,
        cache_ways: 8,
        prices,
    };
    // AVX2 has masked stores too, but they are very slow on Zen.
    let word_loads = Moves { loads: Some(4), stores: None };
    let avx2 = Target {
        masked_moves: word_loads,
        indexed_moves: word_loads,
        permutes_words: true,
        table_registers: 4,
        ..sse
    };
    match level {
        CpuLevel::V2 => sse,
        CpuLevel::V3 => avx2,
        CpuLevel::V4 => Target {
            free_registers: 28,
            masked_moves: Moves { loads: Some(1), stores: Some(1) },
            indexed_moves: Moves { loads: Some(4), stores: Some(4) },
            table_registers: 16,
            ..avx2
        },
    }
}
