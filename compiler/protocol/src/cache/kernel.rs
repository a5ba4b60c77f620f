//! The entries of one kernel: its machine code, and a record of its runs.

use std::time::Duration;

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::Facts;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Cache, EntryClaim, Key};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelCache {
    pub disk: Cache,
    /// Stands for the compiler's build, the program, the kernel and the CPU level.
    pub key: Key,
}

/// What a run leaves for later ones.
#[derive(Serialize, Deserialize)]
pub struct Record<History> {
    pub deferred: Vec<DeferredCompile>,
    /// Only the driver knows its type. It comes last, so that the compiler can read it as `()`.
    pub history: History,
}

/// Code that would not pay in the present run, but probably in the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeferredCompile {
    pub facts: Facts,
    /// The time that was spent without it.
    pub heat: Duration,
    /// The challengers that the code names are wanted too.
    pub with_challengers: bool,
}

impl KernelCache {
    pub fn code(&self, facts: &Facts) -> Option<Code> {
        self.disk.load(&self.key_of(Some(facts)))
    }

    pub fn store_code(&self, facts: &Facts, code: &Code) {
        self.disk.store(&self.key_of(Some(facts)), code);
    }

    pub fn claim(&self, facts: &Facts) -> Option<EntryClaim> {
        self.disk.claim(&self.key_of(Some(facts)))
    }

    pub fn record<History: DeserializeOwned>(&self) -> Option<Record<History>> {
        self.disk.load(&self.key_of(None))
    }

    /// Of several processes that run the kernel, the last to write has its way.
    pub fn store_record(&self, record: &Record<impl Serialize>) {
        self.disk.store(&self.key_of(None), record);
    }

    fn key_of(&self, facts: Option<&Facts>) -> Key {
        Key::of(&(self.key, facts))
    }
}
