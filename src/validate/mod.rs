//! The specification's checks of arguments. They return checked values, which the object model trusts.

pub mod command_buffer;
pub mod context;
pub mod device;
pub mod image;
pub mod kernel;
pub mod launch;
pub mod list;
pub mod memory;
pub mod program;
pub mod queue;
pub mod sampler;
pub mod shared;
pub mod transfer;
