//! Entry points that list and partition devices, and read their clock.

use std::sync::Arc;

use opencl_sys::*;

use super::argument::{Argument, Out, OutList, read_terminated};
use crate::error::Result;
use crate::object::device::Device;
use crate::object::handle::{self, Object};
use crate::object::platform::Platform;
use crate::os::now;
use crate::validate;

pub fn list(
    _: Option<Arc<Platform>>,
    device_type: cl_device_type,
    devices: OutList<cl_device_id>,
) -> Result<()> {
    devices.check_wanted()?;
    // Many programs read the count without looking at the error code.
    devices.fill([].into_iter());
    devices.fill([validate::device::of_type(device_type)?.handle().raw()].into_iter());
    Ok(())
}

/// A partition's properties, up to and including their first zero.
pub struct Scheme(Vec<cl_device_partition_property>);

impl Argument<*const cl_device_partition_property> for Scheme {
    unsafe fn from_raw(raw: *const cl_device_partition_property) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { read_terminated(raw, 1) }))
    }
}

pub fn partition(device: Arc<Device>, scheme: Scheme, devices: OutList<cl_device_id>) -> Result<()> {
    let parts = device.split(validate::device::partition(&device, scheme.0)?);
    devices.check_room(parts.len())?;
    devices.fill(parts.map(|part| handle::retain(&part)));
    Ok(())
}

pub fn host_timer(_: Arc<Device>, time: Out<cl_ulong>) -> Result<()> {
    tell_time(&[time])
}

pub fn both_timers(_: Arc<Device>, device_time: Out<cl_ulong>, host_time: Out<cl_ulong>) -> Result<()> {
    tell_time(&[device_time, host_time])
}

fn tell_time(places: &[Out<cl_ulong>]) -> Result<()> {
    places.iter().try_for_each(|place| place.require("the place for a time"))?;
    let time = now();
    places.iter().for_each(|place| place.set(time));
    Ok(())
}
