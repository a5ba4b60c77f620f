//! What the machine has, within the process's affinity mask and cgroup. Each fact is found on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ferrocl_os::arch::CpuLevel;

use crate::os::{self, PAGE_BYTES};
use crate::settings;

/// Something that several CPUs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Numa,
    /// The data cache of this level.
    Cache(u8),
}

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

/// The highest clock rate, or the present one where the system hides that. 0 if it hides both.
pub fn clock_mhz() -> u32 {
    static MHZ: LazyLock<u32> = LazyLock::new(|| {
        let highest = read_number(&cpu_folder(cpus()[0]).join("cpufreq/cpuinfo_max_freq"));
        let present = || {
            let info = fs::read_to_string("/proc/cpuinfo").ok()?;
            let (_, value) = info.lines().find(|line| line.starts_with("cpu MHz"))?.split_once(':')?;
            value.trim().parse::<f32>().ok().map(|mhz| mhz as u32)
        };
        highest.map(|khz| (khz / 1000) as u32).or_else(present).unwrap_or(0)
    });
    *MHZ
}

/// The size of the largest cache.
pub fn cache_bytes() -> u64 {
    let levels = [libc::_SC_LEVEL1_DCACHE_SIZE, libc::_SC_LEVEL2_CACHE_SIZE, libc::_SC_LEVEL3_CACHE_SIZE];
    levels.into_iter().map(system_value).fold(0, u64::max)
}

/// The system's memory, or the user's limit if that is lower.
pub fn memory_bytes() -> u64 {
    system_memory_bytes().min(settings::get().memory_bytes().unwrap_or(u64::MAX))
}

/// The machine's memory, or the cgroup's limit if that is lower.
pub(super) fn system_memory_bytes() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let limits = memory_limit_files(&groups).into_iter().filter_map(|file| read_number(&file));
        limits.fold(system_value(libc::_SC_PHYS_PAGES) * PAGE_BYTES as u64, u64::min)
    });
    *BYTES
}

/// The files that limit the memory of the cgroups in `groups` and of their ancestors.
fn memory_limit_files(groups: &str) -> Vec<PathBuf> {
    let hierarchies = groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(':')? {
        ("", group) => Some(("/sys/fs/cgroup", group, "memory.max")),
        ("memory", group) => Some(("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes")),
        _ => None,
    });
    hierarchies
        .flat_map(|(root, group, file)| {
            let ancestors = Path::new(group.trim_start_matches('/')).ancestors();
            ancestors.map(move |ancestor| Path::new(root).join(ancestor).join(file))
        })
        .collect()
}

/// A name that is the same for exactly the CPUs that share one instance of `domain`.
pub(super) fn instance(cpu: usize, domain: Domain) -> Option<String> {
    match domain {
        Domain::Numa => {
            let entries = fs::read_dir(cpu_folder(cpu)).ok()?.flatten();
            entries
                .filter_map(|entry| entry.file_name().into_string().ok())
                .find(|name| name.starts_with("node"))
        }
        Domain::Cache(level) => {
            let caches = fs::read_dir(cpu_folder(cpu).join("cache")).ok()?.flatten();
            let cache = caches.map(|entry| entry.path()).find(|cache| {
                read_number(&cache.join("level")) == Some(level.into())
                    && fs::read_to_string(cache.join("type")).is_ok_and(|kind| kind.trim() != "Instruction")
            })?;
            fs::read_to_string(cache.join("shared_cpu_list")).ok()
        }
    }
}

fn cpu_folder(cpu: usize) -> PathBuf {
    format!("/sys/devices/system/cpu/cpu{cpu}").into()
}

fn read_number(path: &Path) -> Option<u64> {
    fs::read_to_string(path).ok()?.trim().parse().ok()
}

fn system_value(name: libc::c_int) -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(name) }.try_into().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_limits_come_from_every_ancestor_in_both_cgroup_versions() {
        let expected = [
            "/sys/fs/cgroup/memory/memory.limit_in_bytes",
            "/sys/fs/cgroup/a/b/memory.max",
            "/sys/fs/cgroup/a/memory.max",
            "/sys/fs/cgroup/memory.max",
        ];
        assert_eq!(memory_limit_files("5:cpu:/x\n4:memory:/\n0::/a/b\n"), expected.map(PathBuf::from));
    }
}
