//! What an atomic or a fence promises of the accesses around it, as in C11 and OpenCL C.

use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ordering {
    pub order: Order,
    pub scope: MemoryScope,
}

impl Ordering {
    /// It serves wherever another is asked for.
    pub const STRONGEST: Self = Self { order: Order::Sequential, scope: MemoryScope::System };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// To whom the promise is made. A work-group runs on one thread, and the device shares its memory with the host, so
/// OpenCL's scopes come down to two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum MemoryScope {
    WorkGroup,
    System,
}
