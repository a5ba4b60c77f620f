//! The one platform.

use std::sync::{Arc, LazyLock};

use super::device::Device;
use super::handle::{self, Handle, Kind, Object};
use crate::compile;
use crate::error::{ErrorCode, code};

pub struct Platform {
    handle: Handle,
    /// Missing on a CPU that is too old for the compiler.
    device: LazyLock<Option<Arc<Device>>>,
}

impl Platform {
    pub fn get() -> &'static Arc<Self> {
        static PLATFORM: LazyLock<Arc<Platform>> = LazyLock::new(|| {
            compile::keep_compiler();
            let device = LazyLock::new((|| Device::root().map(published)) as fn() -> _);
            published(Arc::new(Platform { handle: Handle::default(), device }))
        });
        &PLATFORM
    }

    pub fn device(&self) -> Option<&Arc<Device>> {
        self.device.as_ref()
    }
}

fn published<T: Kind>(object: Arc<T>) -> Arc<T> {
    handle::retain(&object);
    object
}

impl Object for Platform {
    fn handle(&self) -> &Handle {
        &self.handle
    }
}

impl Kind for Platform {
    const NAME: &str = "platform";
    const INVALID: ErrorCode = code!(CL_INVALID_PLATFORM);

    fn is_counted(&self) -> bool {
        false
    }
}
