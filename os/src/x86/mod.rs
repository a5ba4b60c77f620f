//! All that the driver knows of x86-64. The rest of it says `arch`.

mod call;
mod level;

use std::fs;
use std::sync::LazyLock;

pub use call::{ThreadMemory, run_groups};
pub use level::CpuLevel;

pub const CACHE_LINE_BYTES: u32 = 64;
/// Addresses that lie a multiple of this apart share a set of the nearest cache, and a load from one may wait for a
/// store to the other.
pub const CACHE_WAY_BYTES: usize = 4096;
/// The 32-bit lanes of the widest register that any level has.
pub const MAX_LANES: u64 = 16;

/// The instruction sets of the levels, as a literal for the manual.
#[macro_export]
macro_rules! instruction_sets {
    () => {
        "SSE 4.2, AVX2 or AVX-512"
    };
}

pub(crate) fn present_clock_mhz() -> Option<u32> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let (_, value) = info.lines().find(|line| line.starts_with("cpu MHz"))?.split_once(':')?;
    value.trim().parse::<f32>().ok().map(|mhz| mhz as u32)
}

/// The processor's name, as its maker gives it.
pub fn model_name() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let leaves = (0x8000_0002..=0x8000_0004).map(std::arch::x86_64::__cpuid);
        let words = leaves.flat_map(|leaf| [leaf.eax, leaf.ebx, leaf.ecx, leaf.edx]);
        let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).take_while(|&byte| byte != 0).collect();
        String::from_utf8_lossy(&bytes).trim().to_owned()
    });
    &NAME
}
