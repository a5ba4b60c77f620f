//! The device: its workers and memory, copies, and launches of kernels.
//!
//! Copies and launches are synchronous. The calling thread does the work, and workers join it if
//! there is enough to share.

mod arena;
mod arguments;
mod background;
mod call;
mod chunks;
mod contest;
mod history;
mod kernel;
mod launch;
mod ledger;
mod memory;
mod perf_map;
mod printf;
mod range;
mod run;
mod share;
pub mod topology;
pub mod transfer;
mod variables;
mod variant;
mod workers;

use ferrocl_protocol::message::Failure;

pub use arguments::{Span, Value};
pub use kernel::{Executable, Kernel};
pub use launch::Launch;
pub use memory::Allocation;
pub use printf::PRINTF_BUFFER_BYTES;
pub use range::NdRange;
pub use variables::Variables;
pub use workers::Workers;

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error(transparent)]
    Compiler(#[from] Failure),
    #[error("cannot map the kernel's machine code: {0}")]
    Code(std::io::Error),
    #[error("cannot map {0} bytes for a work-group's local and private memory")]
    Scratch(u64),
}
