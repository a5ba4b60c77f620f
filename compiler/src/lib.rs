//! The compiler of the ferrocl OpenCL driver: from OpenCL C to machine code.
//!
//! [`front`] makes programs, and [`pipeline`] takes one kernel of a program through the other stages.

mod calls;
pub mod cli;
mod codegen;
pub mod cpu;
mod data;
mod emit;
mod fatal;
pub mod front;
mod growth;
mod import;
mod library;
pub mod limits;
mod llvm;
mod ordering;
pub mod pipeline;
mod primitive;
pub mod server;
mod simplify;
mod unsupported;
mod x86;

pub use llvm::Context;
use x86 as arch;
