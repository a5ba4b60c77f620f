//! The specification's checks of arguments. They return checked values, which the object model trusts, and make
//! nothing. A rule that holds only under an object's lock is that object's to check.

pub mod command_buffer;
pub mod context;
pub mod device;
pub mod event;
mod flags;
pub mod image;
pub mod kernel;
pub mod launch;
pub mod list;
pub mod memory;
pub mod mutable_dispatch;
pub mod pointer;
pub mod program;
pub mod queue;
pub mod sampler;
pub mod shared;
pub mod transfer;
