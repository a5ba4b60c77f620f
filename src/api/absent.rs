//! Entry points of the optional features and extensions that the device does not have.
//!
//! Each checks its first handle, and then answers as the specification says for a device without it.

use std::ffi::c_void;
use std::sync::Arc;

use super::argument::Unused;
use crate::error::{Result, bail};
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::handle::Kind;
use crate::object::memory::Memory;

/// A call that would return an error code.
pub fn call<T: Kind>(_: Arc<T>, _: Unused) -> Result<()> {
    bail!(CL_INVALID_OPERATION, "the device does not have the feature that this call belongs to")
}

/// A call that would return an object or an address.
pub fn creation(context: Arc<Context>, rest: Unused) -> Result<*mut c_void> {
    call(context, rest).map(|()| std::ptr::null_mut())
}

pub fn default_device_queue(context: Arc<Context>, _: Arc<Device>, queue: Unused) -> Result<()> {
    call(context, queue)
}

pub fn pipe_info(_: Unused) -> Result<()> {
    bail!(CL_INVALID_MEM_OBJECT, "the object is not a pipe: the device has none")
}

pub fn graphics_object(_: Unused) -> Result<*mut c_void> {
    bail!(CL_INVALID_CONTEXT, "no context shares objects with a graphics API")
}

pub fn graphics_call(rest: Unused) -> Result<()> {
    graphics_object(rest).map(drop)
}

pub fn gl_object_info(_: Arc<Memory>, _: Unused) -> Result<()> {
    bail!(CL_INVALID_GL_OBJECT, "the memory object was not made from an OpenGL object")
}

pub fn gl_context_info(_: Unused) -> Result<()> {
    bail!(CL_INVALID_OPERATION, "the platform shares no objects with OpenGL")
}
