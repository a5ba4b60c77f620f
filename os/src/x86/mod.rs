//! All that the driver knows of x86-64. The rest of it says `arch`.

mod call;
mod level;

use std::sync::LazyLock;

pub use call::run_groups;
pub use level::CpuLevel;

pub const CACHE_LINE_BYTES: u32 = 64;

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
