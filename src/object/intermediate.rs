//! The SPIR-V module of a program, with the values that the application has given its constants.

use std::collections::HashMap;
use std::sync::Mutex;

use ferrocl_protocol::spirv::{Module, Setting};

use super::room;
use crate::error::{Result, bail, ensure, error};
use crate::os::lock;

pub struct Intermediate {
    /// As the application gave them.
    pub bytes: Vec<u8>,
    settings: HashMap<u32, Vec<Setting>>,
    module: Mutex<Module>,
}

impl Intermediate {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        room::for_copies_of(bytes.len())?;
        let module = Module::parse(bytes).map_err(|fault| error!(CL_INVALID_VALUE, "{fault}"))?;
        Ok(Self { bytes: bytes.to_vec(), settings: module.settings(), module: module.into() })
    }

    pub fn set(&self, id: u32, value: Option<&[u8]>) -> Result<()> {
        let Some(settings) = self.settings.get(&id) else {
            bail!(CL_INVALID_SPEC_ID, "the module has no specialization constant {id}")
        };
        let Some(value) = value else { bail!(CL_INVALID_VALUE, "the value is null") };
        for Setting { bytes, .. } in settings {
            ensure!(
                value.len() == *bytes,
                CL_INVALID_VALUE,
                "constant {id} takes {bytes} bytes, not {}",
                value.len()
            );
        }
        settings.iter().for_each(|setting| lock(&self.module).specialize(setting, value));
        Ok(())
    }

    pub(super) fn specialized(&self) -> Vec<u8> {
        lock(&self.module).to_bytes()
    }
}
