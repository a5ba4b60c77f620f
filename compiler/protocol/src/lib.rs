//! What the driver and the compiler share: their messages, the container of program binaries, the disk cache, and
//! the settings.

pub mod cache;
pub mod clock;
pub mod container;
pub mod cpu;
pub mod handshake;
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
pub mod spirv;
pub mod wire;
