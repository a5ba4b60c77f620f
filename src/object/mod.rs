//! The object model. It trusts its arguments, which `validate` has checked.

pub mod callback;
pub mod command_buffer;
pub mod context;
pub mod device;
pub mod event;
pub mod format;
pub mod handle;
pub mod image;
pub mod intermediate;
pub mod kernel;
pub mod limits;
pub mod memory;
pub mod platform;
pub mod program;
pub mod queue;
pub mod region;
pub mod room;
pub mod sampler;
pub mod schedule;
pub mod shared;
mod timing;
pub mod work;

use crate::error::{Result, bail};
use crate::os::panic;

/// Turns a panic into an error, so that a fault of the driver does not end the host.
pub fn contain_panic<T>(function: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch(function).unwrap_or_else(|text| bail!(CL_OUT_OF_RESOURCES, "internal error: {text}"))
}
