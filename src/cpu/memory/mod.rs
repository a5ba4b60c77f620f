//! The memory that kernels work in: the application's objects, and each thread's own.

mod allocation;
mod arena;

pub use allocation::Allocation;
pub(super) use arena::Arena;
