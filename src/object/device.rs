//! The root device and its sub-devices.

use std::sync::Arc;

use ferrocl_os::arch::CpuLevel;
use opencl_sys::cl_device_partition_property;

use super::handle::{Handle, Kind, Object};
use crate::cpu::{Workers, topology};
use crate::error::{ErrorCode, code};

pub struct Device {
    handle: Handle,
    pub level: CpuLevel,
    pub workers: Arc<Workers>,
    pub parent: Option<Arc<Device>>,
    /// The properties that made a sub-device.
    pub partition_type: Vec<cl_device_partition_property>,
}

/// One way to split a device.
pub struct Partition {
    pub properties: Vec<cl_device_partition_property>,
    pub parts: Vec<Arc<Workers>>,
}

impl Device {
    pub(super) fn root() -> Option<Arc<Self>> {
        let (level, workers) = (topology::level()?, Workers::all().clone());
        Some(Arc::new(Self {
            handle: Handle::default(),
            level,
            workers,
            parent: None,
            partition_type: Vec::new(),
        }))
    }

    pub fn split(self: &Arc<Self>, partition: Partition) -> impl ExactSizeIterator<Item = Arc<Self>> {
        partition.parts.into_iter().map(move |workers| {
            Arc::new(Self {
                handle: Handle::default(),
                level: self.level,
                workers,
                parent: Some(self.clone()),
                partition_type: partition.properties.clone(),
            })
        })
    }

    /// This device, its parent, and so on up to the root.
    pub fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |device| device.parent.as_deref())
    }

    pub fn position_in(&self, devices: &[Arc<Self>]) -> Option<usize> {
        devices.iter().position(|device| std::ptr::eq(&**device, self))
    }
}

impl Object for Device {
    fn handle(&self) -> &Handle {
        &self.handle
    }
}

impl Kind for Device {
    const NAME: &str = "device";
    const INVALID: ErrorCode = code!(CL_INVALID_DEVICE);

    fn is_counted(&self) -> bool {
        self.parent.is_some()
    }
}
