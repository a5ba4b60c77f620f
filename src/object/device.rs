//! The root device and its sub-devices.

use std::sync::Arc;

use ferrocl_os::arch::CpuLevel;
use ferrocl_os::machine::Domain;
use opencl_sys::*;

use super::handle::{Handle, Kind, Object};
use crate::cpu::{Workers, topology};
use crate::error::{ErrorCode, code};
use crate::settings::{self, DeviceType};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct DeviceTypes: cl_device_type {
        const DEFAULT = CL_DEVICE_TYPE_DEFAULT;
        const CPU = CL_DEVICE_TYPE_CPU;
        const GPU = CL_DEVICE_TYPE_GPU;
        const ACCELERATOR = CL_DEVICE_TYPE_ACCELERATOR;
        const CUSTOM = CL_DEVICE_TYPE_CUSTOM;
    }

    #[derive(Clone, Copy, PartialEq)]
    pub struct AffinityDomains: cl_device_affinity_domain {
        const NUMA = CL_DEVICE_AFFINITY_DOMAIN_NUMA;
        const L4_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE;
        const L3_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE;
        const L2_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE;
        const L1_CACHE = CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE;
        const NEXT_PARTITIONABLE = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    }
}

impl DeviceTypes {
    /// What every device says it is.
    pub fn reported() -> Self {
        match settings::get().device_type {
            DeviceType::Cpu => Self::CPU,
            DeviceType::Gpu => Self::GPU,
        }
    }
}

/// From the outermost to the innermost.
const DOMAINS: [(AffinityDomains, Domain); 5] = [
    (AffinityDomains::NUMA, Domain::Numa),
    (AffinityDomains::L4_CACHE, Domain::Cache(4)),
    (AffinityDomains::L3_CACHE, Domain::Cache(3)),
    (AffinityDomains::L2_CACHE, Domain::Cache(2)),
    (AffinityDomains::L1_CACHE, Domain::Cache(1)),
];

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
    /// The compute units of each sub-device.
    pub parts: Vec<Vec<usize>>,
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
        partition.parts.into_iter().map(move |units| {
            Arc::new(Self {
                handle: Handle::default(),
                level: self.level,
                workers: Workers::confined_to(units),
                parent: Some(self.clone()),
                partition_type: partition.properties.clone(),
            })
        })
    }

    /// The domains along which it falls into several parts, with the compute units of those parts.
    pub fn affinity_splits(&self) -> impl Iterator<Item = (AffinityDomains, Vec<Vec<usize>>)> {
        let splits = DOMAINS.into_iter().map(|(flag, domain)| (flag, self.workers.units_by(domain)));
        splits.filter(|(_, parts)| parts.len() > 1)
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
