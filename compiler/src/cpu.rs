//! The processor that code is made for.

use std::sync::LazyLock;

use ferrocl_ir::target::{Prices, Target};
use ferrocl_os::arch::CpuLevel;

use crate::{arch, llvm};

/// The level decides what code may do. The prices decide only what is chosen, so no result depends on them.
#[derive(Clone, Copy)]
pub struct Cpu {
    pub level: CpuLevel,
    pub prices: &'static Prices,
}

impl Cpu {
    /// The same on every machine.
    pub fn generic(level: CpuLevel) -> Self {
        Self { level, prices: arch::GENERIC }
    }

    /// With the prices of this machine's family.
    pub fn tuned_for_host(level: CpuLevel) -> Self {
        static PRICES: LazyLock<&Prices> =
            LazyLock::new(|| prices_of(&host_family()).unwrap_or(arch::GENERIC));
        Self { level, prices: *PRICES }
    }

    pub fn target(self) -> Target {
        arch::target(self.level, self.prices)
    }
}

/// As LLVM names it.
pub fn host_family() -> String {
    llvm::host_cpu_name()
}

/// Each family that has prices of its own, and `generic`.
pub fn families() -> impl Iterator<Item = (&'static str, &'static Prices)> {
    arch::FAMILIES.iter().copied().chain([("generic", arch::GENERIC)])
}

pub fn prices_of(family: &str) -> Option<&'static Prices> {
    families().find_map(|(name, prices)| (name == family).then_some(prices))
}
