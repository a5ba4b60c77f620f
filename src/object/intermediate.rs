//! The SPIR-V module of a program, with the values that the application has given its constants.

use std::collections::HashMap;

use ferrocl_protocol::spirv::{Module, Setting};

use crate::lock::{Mutex, rank};

pub struct Intermediate {
    /// As the application gave them.
    pub bytes: Vec<u8>,
    /// By the id of their constant.
    pub settings: HashMap<u32, Vec<Setting>>,
    module: Mutex<rank::SpirvModule, Module>,
}

impl Intermediate {
    /// `module` is what `bytes` hold.
    pub fn new(bytes: &[u8], module: Module) -> Self {
        Self { bytes: bytes.to_vec(), settings: module.settings(), module: module.into() }
    }

    pub fn set(&self, id: u32, value: &[u8]) {
        self.settings[&id].iter().for_each(|setting| self.module.lock().specialize(setting, value));
    }

    pub(super) fn specialized(&self) -> Vec<u8> {
        self.module.lock().to_bytes()
    }
}
