//! The entries of one kernel: its machine code, and a record of its runs.

use std::time::Duration;

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::Facts;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Cache, Claim, Key};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shelf {
    pub cache: Cache,
    /// Stands for the compiler's build, the program, the kernel and the CPU level.
    pub key: Key,
}

/// What a run leaves for later ones.
#[derive(Serialize, Deserialize)]
pub struct Record<History> {
    pub wishes: Vec<Wish>,
    /// Only the driver knows its type. It comes last, so that the compiler can read it as `()`.
    pub history: History,
}

/// Code that would not pay in the present run, but probably in the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wish {
    pub facts: Facts,
    /// The time that was spent without it.
    pub heat: Duration,
    /// The challengers that the code names are wanted too.
    pub with_challengers: bool,
}

impl Shelf {
    pub fn code(&self, facts: &Facts) -> Option<Code> {
        self.cache.load(&self.key_of(Some(facts)))
    }

    pub fn store_code(&self, facts: &Facts, code: &Code) {
        self.cache.store(&self.key_of(Some(facts)), code);
    }

    pub fn claim(&self, facts: &Facts) -> Option<Claim> {
        self.cache.claim(&self.key_of(Some(facts)))
    }

    pub fn record<History: DeserializeOwned>(&self) -> Option<Record<History>> {
        self.cache.load(&self.key_of(None))
    }

    /// Of several processes that run the kernel, the last to write has its way.
    pub fn store_record(&self, record: &Record<impl Serialize>) {
        self.cache.store(&self.key_of(None), record);
    }

    fn key_of(&self, facts: Option<&Facts>) -> Key {
        Key::of(&(self.key, facts))
    }
}
