//! Entry points of contexts.

use std::sync::Arc;

use opencl_sys::*;

use super::info::{Info, unknown_query};
use crate::error::Result;
use crate::object::callback::{ErrorCallback, ObjectCallback};
use crate::object::context::Context;
use crate::object::handle::Object;
use crate::validate;
use crate::validate::list::{List, Properties};

pub fn create(
    properties: Properties<cl_context_properties>,
    devices: List<cl_device_id>,
    on_error: Option<ErrorCallback>,
) -> Result<Arc<Context>> {
    let properties = validate::context::properties(properties)?;
    Ok(Context::new(validate::context::devices(&devices)?, properties, on_error))
}

pub fn create_from_type(
    properties: Properties<cl_context_properties>,
    device_type: cl_device_type,
    on_error: Option<ErrorCallback>,
) -> Result<Arc<Context>> {
    let properties = validate::context::properties(properties)?;
    Ok(Context::new(vec![validate::device::of_type(device_type)?.clone()], properties, on_error))
}

pub fn info(context: Arc<Context>, name: cl_context_info) -> Result<Info> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => Info::uint(context.handle().references()),
        CL_CONTEXT_NUM_DEVICES => Info::uint(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => Info::handles(&context.devices),
        CL_CONTEXT_PROPERTIES => Info::words(&context.properties),
        _ => return Err(unknown_query(name)),
    })
}

pub fn add_destructor(context: Arc<Context>, callback: Option<ObjectCallback>) -> Result<()> {
    context.destructors.push(validate::pointer::given(callback, "the callback")?);
    Ok(())
}
