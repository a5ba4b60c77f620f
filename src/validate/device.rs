//! Checks for choosing and partitioning devices.

use std::sync::Arc;

use opencl_sys::*;

use crate::error::{Result, bail, ensure, error};
use crate::object::device::{AffinityDomains, Device, DeviceTypes, Partition};
use crate::object::handle::Object;
use crate::object::platform::Platform;
use crate::settings;

/// The platform's device, if `device_type` asks for it.
pub fn of_type(device_type: cl_device_type) -> Result<&'static Arc<Device>> {
    let types = match device_type {
        CL_DEVICE_TYPE_ALL => DeviceTypes::all(),
        bits => DeviceTypes::from_bits(bits).unwrap_or(DeviceTypes::empty()),
    };
    ensure!(!types.is_empty(), CL_INVALID_DEVICE_TYPE, "{device_type:#x} is not a set of device types");
    ensure!(
        types.intersects(DeviceTypes::DEFAULT | DeviceTypes::reported()),
        CL_DEVICE_NOT_FOUND,
        "the device is a {}, not of type {device_type:#x}; see FERROCL_DEVICE_TYPE",
        settings::get().device_type
    );
    Platform::get().device().ok_or_else(|| {
        error!(CL_DEVICE_NOT_FOUND, "the CPU is older than {}", crate::os::arch::CpuLevel::LOWEST)
    })
}

/// The position of `device` among those of a context or a program.
pub fn among(devices: &[Arc<Device>], device: &Device) -> Result<usize> {
    let foreign =
        || error!(CL_INVALID_DEVICE, "device {:?} is not one of the object's", device.handle().raw());
    device.position_in(devices).ok_or_else(foreign)
}

/// `properties` ends with its zero.
pub fn partition(device: &Device, properties: Vec<cl_device_partition_property>) -> Result<Partition> {
    let units = device.workers.count();
    let counts = match properties[..] {
        [CL_DEVICE_PARTITION_EQUALLY, each, 0] => vec![each; (units / each.unsigned_abs()).max(1)],
        [CL_DEVICE_PARTITION_BY_COUNTS, ref counts @ .., 0] if !counts.is_empty() => counts.to_vec(),
        [CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain, 0] => {
            return by_affinity(device, AffinityDomains::from_bits_retain(domain as u64));
        }
        _ => bail!(CL_INVALID_VALUE, "{properties:x?} is not one scheme of partition with its values"),
    };
    let total = counts.iter().try_fold(0usize, |total, &count| total.checked_add(count.try_into().ok()?));
    let fits = total.is_some_and(|total| total <= units);
    ensure!(fits, CL_INVALID_DEVICE_PARTITION_COUNT, "{units} compute units cannot be split into {counts:?}");
    ensure!(units > 1, CL_DEVICE_PARTITION_FAILED, "the device has only one compute unit");
    // Equal parts are smaller than their parent, whereas a count may name all of it.
    let is_whole = properties == [CL_DEVICE_PARTITION_EQUALLY, units as isize, 0];
    ensure!(!is_whole, CL_DEVICE_PARTITION_FAILED, "equal parts need fewer than all {units} compute units");

    let mut end = 0;
    let parts = counts.iter().map(|&count| {
        end += count as usize;
        device.workers.units()[end - count as usize..end].to_vec()
    });
    let mut partition = Partition { parts: parts.collect(), properties };
    if partition.properties[0] == CL_DEVICE_PARTITION_BY_COUNTS {
        // The zero that was read ends the counts, and one more ends the properties.
        partition.properties.push(0);
    }
    Ok(partition)
}

fn by_affinity(device: &Device, wanted: AffinityDomains) -> Result<Partition> {
    let takes_any = wanted == AffinityDomains::NEXT_PARTITIONABLE;
    match device.affinity_splits().find(|&(domain, _)| takes_any || domain == wanted) {
        Some((domain, parts)) => {
            let properties = vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain.bits() as isize, 0];
            Ok(Partition { properties, parts })
        }
        None => bail!(CL_INVALID_VALUE, "the device cannot be split along affinity domain {wanted:#x}"),
    }
}
