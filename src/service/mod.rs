//! The compile service: which machine code each kernel has, and when it gets more.
//!
//! Every decision is made in [`policy`], which reads no clock and starts no thread.

mod kernel_code;
mod loader;
mod perf_map;
mod policy;
mod quick;
mod scheduler;
mod selector;
mod variant;

use ferrocl_protocol::message::Failure;

pub use kernel_code::KernelCode;
pub use loader::{Candidate, CodeLoader};
pub use policy::WARM;
pub use scheduler::note_running_kernel;
pub use selector::{Selection, Selector, Timing};
pub use variant::Variant;

#[derive(Debug, thiserror::Error)]
pub enum CodeError {
    #[error(transparent)]
    Compiler(#[from] Failure),
    #[error("cannot map the kernel's machine code: {0}")]
    Mapping(std::io::Error),
}
