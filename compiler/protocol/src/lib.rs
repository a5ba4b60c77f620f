//! What the driver and the compiler share: their messages, the container of program binaries, the disk cache, and
//! the settings.

pub mod cache;
pub mod container;
pub mod handshake;
pub mod journal;
pub mod language;
pub mod message;
pub mod options;
pub mod profile;
pub mod program;
pub mod settings;
pub mod spirv;
pub mod wire;
