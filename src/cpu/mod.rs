//! The device: its workers and memory, copies, and launches of kernels.
//!
//! Copies and launches are synchronous. The calling thread does the work, and workers join it if
//! there is enough to share.

mod kernel;
mod launch;
mod memory;
mod printf;
pub mod topology;
pub mod transfer;
mod variables;
mod workers;

pub use kernel::{Executable, Kernel};
pub use launch::{Launch, MemorySpan, NdRange, Value};
pub use memory::Allocation;
pub use printf::PRINTF_BUFFER_BYTES;
pub use variables::Variables;
pub use workers::Workers;

use crate::service::CodeError;

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error(transparent)]
    Code(#[from] CodeError),
    #[error("cannot map {0} bytes for a work-group's local and private memory")]
    Scratch(u64),
}
