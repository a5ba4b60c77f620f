//! Every setting, with its environment variable and default. They are read once, on first use.

use std::env;
use std::io::{self, Write};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use ferrocl_protocol::cpu::CpuLevel;

pub struct Settings {
    /// `FERROCL_LOG`: anything but `0` prints the reason for each error on standard error.
    pub log: bool,
    /// `FERROCL_CPU`: the highest instruction set that kernels use.
    pub cpu: Option<CpuLevel>,
    /// `FERROCL_THREADS`: the number of compute units. By default, the cores that the process may use.
    pub threads: Option<NonZeroU16>,
    /// `FERROCL_MEMORY_MIB`: the most memory that the device reports. Programs size their work by it.
    pub memory_bytes: Option<u64>,
    /// `FERROCL_VARIANTS`
    pub variants: Variants,
    /// `FERROCL_CACHE_MIB`: the size to which the disk cache is trimmed. 0 turns the cache off.
    pub cache_bytes: u64,
    /// `$XDG_CACHE_HOME/ferrocl`, or else `~/.cache/ferrocl`.
    pub cache_folder: Option<PathBuf>,
}

/// Which variants of a kernel are compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Variants {
    /// A quick one at first, and thorough ones in the background once the kernel is hot.
    #[default]
    Adaptive,
    /// Only quick ones.
    Quick,
    /// A thorough one with all the facts of a launch, before that launch runs.
    Thorough,
}

pub fn get() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
        log: read::<String>("FERROCL_LOG").is_some_and(|value| value != "0"),
        cpu: read("FERROCL_CPU"),
        threads: read("FERROCL_THREADS"),
        memory_bytes: read::<NonZeroU32>("FERROCL_MEMORY_MIB").map(|mib| u64::from(mib.get()) << 20),
        variants: read("FERROCL_VARIANTS").unwrap_or_default(),
        cache_bytes: u64::from(read::<u32>("FERROCL_CACHE_MIB").unwrap_or(1024)) << 20,
        cache_folder: folder("XDG_CACHE_HOME")
            .or_else(|| Some(folder("HOME")?.join(".cache")))
            .map(|base| base.join("ferrocl")),
    });
    &SETTINGS
}

fn read<T: FromStr>(name: &str) -> Option<T> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    let parsed = value.to_string_lossy().parse().ok();
    if parsed.is_none() {
        // A closed standard error must not fail the host's call.
        let _ = writeln!(io::stderr(), "ferrocl: ignoring {name}={value:?}, which is not a valid value");
    }
    parsed
}

fn folder(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}
