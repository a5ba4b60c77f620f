//! What the device has of the machine, within the affinity mask and the settings. Each fact is found on first use.

use std::sync::LazyLock;

use ferrocl_os::arch::CpuLevel;

use crate::os::{self, machine};
use crate::settings;

/// The instruction set of kernels. `None` on a CPU that is too old to be a device.
pub fn level() -> Option<CpuLevel> {
    let host = CpuLevel::of_host()?;
    Some(settings::get().cpu.map_or(host, |wanted| wanted.min(host)))
}

/// The CPUs that workers may run on.
pub(super) fn cpus() -> &'static [usize] {
    static CPUS: LazyLock<Vec<usize>> = LazyLock::new(|| {
        let allowed = os::thread::allowed_cpus();
        if allowed.is_empty() { vec![0] } else { allowed }
    });
    &CPUS
}

pub(super) fn compute_units() -> usize {
    match settings::get().threads {
        Some(threads) => threads.get().into(),
        None => os::thread::usable_cores(),
    }
}

/// 0 if the system hides it.
pub fn clock_mhz() -> u32 {
    static MHZ: LazyLock<u32> = LazyLock::new(|| machine::clock_mhz(cpus()[0]).unwrap_or(0));
    *MHZ
}

/// The system's memory, or the user's limit if that is lower.
pub fn memory_bytes() -> u64 {
    machine::memory_bytes().min(settings::get().memory_bytes().unwrap_or(u64::MAX))
}
