//! The contract between the driver and the code of a kernel: its signature, the facts that it may assume, and how it
//! is launched. It is plain data, for any system and any architecture.

#![forbid(unsafe_code)]

pub mod check;
pub mod code;
pub mod facts;
pub mod frame;
pub mod image;
mod launch;
pub mod signature;

pub use launch::*;
