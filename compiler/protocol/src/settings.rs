//! Every setting, declared once. The driver, `ferrocl settings` and the manual's table all come from here.

use std::env;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::{self, PathBuf};
use std::sync::LazyLock;

use ferrocl_os::arch::CpuLevel;
use strum::VariantArray;

/// Each entry is the meaning, then `VARIABLE, "default in words" => field: type = default;`.
macro_rules! settings {
    ($($(#[doc = $meaning:expr])+ $variable:ident, $words:literal => $field:ident: $type:ty = $default:expr;)+) => {
        pub struct Settings {
            $($(#[doc = $meaning])+ pub $field: $type,)+
        }

        impl Settings {
            fn read() -> Self {
                Self { $($field: read(stringify!($variable)).unwrap_or($default),)+ }
            }
        }

        pub const DECLARATIONS: &[Declaration] = &[$(Declaration {
            variable: stringify!($variable),
            values: <$type>::described,
            default: $words,
            meaning: concat!($($meaning),+).trim_ascii(),
        },)+];
    };
}

settings! {
    /// The number of compute units. The default follows the affinity mask and the cgroup.
    FERROCL_THREADS, "the usable cores" => threads: Option<NonZeroU16> = None;

    #[doc = concat!("The highest instruction set for kernels: ", ferrocl_os::instruction_sets!(), ".")]
    FERROCL_CPU, "the CPU's own" => cpu: Option<CpuLevel> = None;

    /// The most memory that the device reports, in MiB. The default follows the cgroup.
    FERROCL_MEMORY_MIB, "the usable memory" => memory_mib: Option<NonZeroU32> = None;

    /// What the device says it is. `gpu` is for programs that ignore CPUs, and changes nothing else.
    FERROCL_DEVICE_TYPE, "`cpu`" => device_type: DeviceType = DeviceType::Cpu;

    /// The cache is the folder `ferrocl` in this one. It may be deleted at any time.
    FERROCL_CACHE_DIR, "`$XDG_CACHE_HOME`, or else `~/.cache`" => cache_parent: Option<PathBuf>
        = user_folder("XDG_CACHE_HOME", ".cache");

    /// The size to which the cache is trimmed, in MiB. `0` turns it off.
    FERROCL_CACHE_MIB, "`1024`" => cache_mib: u32 = 1024;

    /// `adaptive` compiles and tunes kernels in the background. `quick` does neither. `thorough` tunes for
    /// each new set of launch facts before the launch runs, which is for testing.
    FERROCL_VARIANTS, "`adaptive`" => variants: Variants = Variants::Adaptive;

    /// The processor time after which a build, or the code generation for a kernel, fails.
    FERROCL_COMPILE_SECONDS, "`300`" => compile_seconds: NonZeroU32 = const { NonZeroU32::new(300).unwrap() };

    /// The file to which checked kernels report. `ferrocl check` sets it.
    FERROCL_CHECK, "no checks" => check: Option<PathBuf> = None;
    /// Prints the reason for each error on standard error.
    FERROCL_LOG, "`0`" => log: bool = false;

    /// Names kernels for `perf`, in `/tmp/perf-PID.map`.
    FERROCL_PERF_MAP, "`0`" => perf_map: bool = false;

    /// The file in which `ferrocl profile` collects times. That command sets it.
    FERROCL_PROFILE_JOURNAL, "none" => profile_journal: Option<PathBuf> = None;
}

/// What users are told about a setting.
pub struct Declaration {
    pub variable: &'static str,
    pub values: fn() -> String,
    pub default: &'static str,
    pub meaning: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum DeviceType {
    Cpu,
    Gpu,
}

/// Which variants of a kernel are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Variants {
    /// A quick one at first, and thorough ones in the background once the kernel is hot.
    Adaptive,
    /// Only quick ones.
    Quick,
    /// A thorough one with all the facts of a launch, before that launch runs.
    Thorough,
}

impl Settings {
    pub fn memory_bytes(&self) -> Option<u64> {
        self.memory_mib.map(|mib| u64::from(mib.get()) << 20)
    }

    pub fn cache_bytes(&self) -> u64 {
        u64::from(self.cache_mib) << 20
    }

    /// A folder of its own, so that trimming can never meet a file of the user's.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        self.cache_parent.as_ref().map(|parent| parent.join("ferrocl"))
    }
}

/// The first call reads the environment, and reports what it cannot use.
pub fn get() -> &'static Settings {
    static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
        env::vars_os().for_each(|(name, _)| report_if_misspelt(&name.to_string_lossy()));
        let settings = Settings::read();
        // Checked code is never tuned.
        Settings {
            variants: if settings.check.is_some() { Variants::Quick } else { settings.variants },
            ..settings
        }
    });
    &SETTINGS
}

/// One of the user's base folders: what `variable` names, or else `in_home`.
pub fn user_folder(variable: &str, in_home: &str) -> Option<PathBuf> {
    let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    named(variable).or_else(|| Some(named("HOME")?.join(in_home)))
}

fn read<T: Value>(variable: &str) -> Option<T> {
    let text = env::var_os(variable).filter(|text| !text.is_empty())?;
    let value = T::parse(&text);
    if value.is_none() {
        report(&format!("{variable}={text:?}: expected {}", T::described()));
    }
    value
}

/// Only near misses, since scripts may have variables of their own with this prefix.
fn report_if_misspelt(name: &str) {
    if !name.starts_with("FERROCL_") {
        return;
    }
    let variables = DECLARATIONS.iter().map(|declaration| declaration.variable);
    let nearest = variables.map(|variable| (strsim::osa_distance(name, variable), variable)).min();
    if let Some((1..=2, variable)) = nearest {
        report(&format!("{name:?}: did you mean {variable}?"));
    }
}

fn report(ignored: &str) {
    // A closed standard error must not fail the host's call.
    let _ = io::stderr().write_all(format!("ferrocl: ignoring {ignored}\n").as_bytes());
}

/// The type of a setting.
trait Value: Sized {
    fn parse(text: &OsStr) -> Option<Self>;

    /// The texts that `parse` takes.
    fn described() -> String;
}

impl<T: Value> Value for Option<T> {
    fn parse(text: &OsStr) -> Option<Self> {
        T::parse(text).map(Some)
    }

    fn described() -> String {
        T::described()
    }
}

impl Value for bool {
    fn parse(text: &OsStr) -> Option<Self> {
        Some(text != "0")
    }

    fn described() -> String {
        "`0`, or anything else for on".into()
    }
}

impl Value for PathBuf {
    /// Absolute, because the host may change its working directory.
    fn parse(text: &OsStr) -> Option<Self> {
        path::absolute(text).ok()
    }

    fn described() -> String {
        "a path".into()
    }
}

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Value for $type {
            fn parse(text: &OsStr) -> Option<Self> {
                text.to_str()?.parse().ok()
            }

            fn described() -> String {
                format!("{} to {}", Self::MIN, Self::MAX)
            }
        }
    )+};
}
numbers!(NonZeroU16, NonZeroU32, u32);

macro_rules! choices {
    ($($type:ty),+) => {$(
        impl Value for $type {
            fn parse(text: &OsStr) -> Option<Self> {
                Self::VARIANTS.iter().copied().find(|choice| text == &*choice.to_string())
            }

            fn described() -> String {
                Self::VARIANTS.iter().map(|choice| format!("`{choice}`")).collect::<Vec<_>>().join(" or ")
            }
        }
    )+};
}
choices!(CpuLevel, DeviceType, Variants);
