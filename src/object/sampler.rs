//! Samplers.

use std::sync::Arc;

use opencl_sys::*;

use super::context::Context;
use super::handle::{Handle, Kind, Object};
use crate::error::{ErrorCode, code};

/// Each mode with its `CLK_*` constant in OpenCL C.
pub const ADDRESSING_MODES: [(cl_addressing_mode, u64); 5] = [
    (CL_ADDRESS_NONE, 0),
    (CL_ADDRESS_CLAMP_TO_EDGE, 2),
    (CL_ADDRESS_CLAMP, 4),
    (CL_ADDRESS_REPEAT, 6),
    (CL_ADDRESS_MIRRORED_REPEAT, 8),
];
pub const FILTER_MODES: [(cl_filter_mode, u64); 2] = [(CL_FILTER_NEAREST, 0x10), (CL_FILTER_LINEAR, 0x20)];

#[derive(Clone, Copy, Debug)]
pub struct Modes {
    pub normalized: bool,
    pub addressing: cl_addressing_mode,
    pub filter: cl_filter_mode,
    /// All three as a kernel sees them.
    pub bits: u64,
}

pub struct Sampler {
    handle: Handle,
    pub context: Arc<Context>,
    pub modes: Modes,
    /// As the application gave them.
    pub properties: Vec<cl_sampler_properties>,
}

impl Sampler {
    pub fn new(context: Arc<Context>, modes: Modes, properties: Vec<cl_sampler_properties>) -> Arc<Self> {
        Arc::new(Self { handle: Handle::default(), context, modes, properties })
    }
}

impl Object for Sampler {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

impl Kind for Sampler {
    const NAME: &str = "sampler";
    const INVALID: ErrorCode = code!(CL_INVALID_SAMPLER);
}
