//! What Linux tells of the machine, within the process's cgroup.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::{arch, page_bytes};

/// Something that several CPUs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Numa,
    /// The data cache of this level.
    Cache(u8),
}

/// The highest clock rate of a CPU, or the present one where the system hides that.
pub fn clock_mhz(cpu: usize) -> Option<u32> {
    let highest = read_number(&cpu_folder(cpu).join("cpufreq/cpuinfo_max_freq"));
    highest.map(|khz| (khz / 1000) as u32).or_else(arch::present_clock_mhz)
}

/// The size of the largest cache.
pub fn cache_bytes() -> u64 {
    let levels = [libc::_SC_LEVEL1_DCACHE_SIZE, libc::_SC_LEVEL2_CACHE_SIZE, libc::_SC_LEVEL3_CACHE_SIZE];
    levels.into_iter().map(system_value).fold(0, u64::max)
}

/// The machine's memory, or the cgroup's limit if that is lower.
pub fn memory_bytes() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let limits = memory_limit_files(&groups).into_iter().filter_map(|file| read_number(&file));
        limits.fold(system_value(libc::_SC_PHYS_PAGES) * page_bytes() as u64, u64::min)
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
pub fn instance(cpu: usize, domain: Domain) -> Option<String> {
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
