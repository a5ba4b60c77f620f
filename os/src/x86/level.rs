//! The instruction sets that kernels are compiled for.

use serde::{Deserialize, Serialize};

/// A level of the x86-64 psABI.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
pub enum CpuLevel {
    /// SSE 4.2.
    #[strum(serialize = "x86-64-v2")]
    V2,
    /// AVX2, FMA and F16C.
    #[strum(serialize = "x86-64-v3")]
    V3,
    /// AVX-512.
    #[strum(serialize = "x86-64-v4")]
    V4,
}

impl CpuLevel {
    pub const LOWEST: Self = Self::V2;

    /// Lowest first.
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::VariantArray>::VARIANTS.iter().copied()
    }

    /// The highest level that this CPU has, if it has one.
    pub fn of_host() -> Option<Self> {
        macro_rules! has {
            ($($feature:tt),*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
        }
        let v2 = has!("sse4.2", "ssse3", "popcnt", "cmpxchg16b");
        let v3 = v2 && has!("avx2", "fma", "f16c", "bmi1", "bmi2", "lzcnt", "movbe");
        let v4 = v3 && has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl");
        [(v4, Self::V4), (v3, Self::V3), (v2, Self::V2)]
            .into_iter()
            .find_map(|(has, level)| has.then_some(level))
    }

    /// Every level that this CPU can run, lowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::all().filter(|&level| Some(level) <= Self::of_host())
    }

    pub fn register_bytes(self) -> u32 {
        match self {
            Self::V2 => 16,
            Self::V3 => 32,
            Self::V4 => 64,
        }
    }

    pub fn has_fma(self) -> bool {
        self >= Self::V3
    }
}
