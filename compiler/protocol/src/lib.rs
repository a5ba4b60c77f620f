//! What the driver and the compiler share: their messages, kernel signatures, the launch ABI, the
//! container of program binaries, the disk cache, and the settings.

pub mod abi;
pub mod cache;
pub mod check;
pub mod clock;
pub mod code;
pub mod container;
pub mod cpu;
pub mod facts;
pub mod frame;
pub mod handshake;
pub mod image;
pub mod journal;
pub mod language;
pub mod mapping;
pub mod memory_file;
pub mod message;
pub mod options;
pub mod process_limit;
pub mod profile;
pub mod program;
pub mod settings;
pub mod signature;
pub mod spirv;
pub mod wire;
