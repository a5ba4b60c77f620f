//! Checks for creating contexts, and that objects belong together.

use std::sync::Arc;

use opencl_sys::{CL_CONTEXT_INTEROP_USER_SYNC, CL_CONTEXT_PLATFORM, cl_context_properties, cl_device_id};

use super::list::{List, Properties, resolve_all};
use crate::error::{Result, code, ensure};
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::handle::{self, Kind, RawHandle};
use crate::object::platform::Platform;

pub fn properties(properties: Properties<cl_context_properties>) -> Result<Vec<cl_context_properties>> {
    let names = [CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC];
    let [platform, user_sync] = properties.values(names, code!(CL_INVALID_PROPERTY))?;
    if let Some(platform) = platform {
        handle::resolve::<Platform>(platform as RawHandle)?;
    }
    if let Some(value) = user_sync {
        ensure!(matches!(value, 0 | 1), CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is {value}");
    }
    Ok(properties.0)
}

/// The devices of a new context, each once.
pub fn devices(list: &List<cl_device_id>) -> Result<Vec<Arc<Device>>> {
    let mut devices = Vec::new();
    for device in resolve_all::<Device, Vec<_>>(list.required("device list")?)? {
        if !devices.iter().any(|known| Arc::ptr_eq(known, &device)) {
            devices.push(device);
        }
    }
    Ok(devices)
}

/// Checks that `object` was made in `context`.
pub fn owns<T: Kind>(context: &Context, object: &T) -> Result<()> {
    let is_ours = object.context().is_some_and(|its| std::ptr::eq(its, context));
    ensure!(is_ours, CL_INVALID_CONTEXT, "{} {:?} is of another context", T::NAME, object.handle().raw());
    Ok(())
}
