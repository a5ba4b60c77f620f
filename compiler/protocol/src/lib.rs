//! What the driver and the compiler share: their messages, kernel signatures, the launch ABI and
//! the container of program binaries.

pub mod abi;
pub mod code;
pub mod container;
pub mod cpu;
pub mod facts;
pub mod handshake;
pub mod image;
pub mod language;
pub mod mapping;
pub mod message;
pub mod program;
pub mod signature;
pub mod spirv;
pub mod wire;
