//! The compiler of the ferrocl OpenCL driver: from OpenCL C to machine code.

mod calls;
pub mod front;
mod library;
mod llvm;
mod primitive;
pub mod simplify;

pub mod codegen;
pub mod emit;
pub mod import;
