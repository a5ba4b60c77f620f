//! One kernel of a binary, as the cache and the compiler know it.

use std::borrow::Cow;
use std::sync::Arc;

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::Signature;
use ferrocl_os::arch::CpuLevel;
use ferrocl_protocol::cache::{Cache, KernelCache, Record};
use ferrocl_protocol::message::{self, Failure, Reply, Request};
use ferrocl_protocol::profile::Activity;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Binary, client, key, wrong_reply};
use crate::profile;

pub struct Kernel {
    pub binary: Arc<Binary>,
    /// Its position among the binary's signatures.
    pub index: usize,
    pub cpu: CpuLevel,
}

impl Kernel {
    pub fn signature(&self) -> &Signature {
        self.binary.program().entries().nth(self.index).expect("the binary has this kernel")
    }

    pub fn cached(&self, facts: &Facts) -> Option<Code> {
        self.cache()?.code(facts)
    }

    /// Whether some compiler is making this code.
    pub fn is_claimed(&self, facts: &Facts) -> bool {
        self.cache().is_some_and(|cache| cache.claim(facts).is_none())
    }

    /// Asks the compiler, which stores the code too.
    pub fn generate(&self, facts: &Facts) -> Result<Code, Failure> {
        let _timer = profile::time(|| Activity::Generation {
            kernel: self.signature().name.clone(),
            effort: facts.effort,
        });
        match client::ask(&Request::Generate(self.describe(), facts.clone()))? {
            Reply::Code(code) => Ok(code),
            _ => Err(wrong_reply()),
        }
    }

    /// What the last run has recorded.
    pub fn history<History: DeserializeOwned>(&self) -> Option<History> {
        Some(self.cache()?.record()?.history)
    }

    pub fn store(&self, record: &Record<impl Serialize>) {
        self.writable_cache().inspect(|cache| cache.store_record(record));
    }

    /// Leaves the deferred compiles that the record will have in the end to a compiler, if there is such a record.
    pub fn hand_over_deferred(&self) -> Result<(), Failure> {
        match self.history::<()>() {
            Some(()) => client::ask(&Request::Defer(self.describe())).map(drop),
            None => Ok(()),
        }
    }

    fn describe(&self) -> message::Kernel<'_> {
        let (program, name) = (Cow::Borrowed(self.binary.program()), self.signature().name.clone());
        message::Kernel { program, name, cpu: self.cpu, cache: self.writable_cache() }
    }

    fn cache(&self) -> Option<KernelCache> {
        let key = key("kernel", &(self.binary.checksum(), &self.signature().name, self.cpu)).ok()?;
        Some(KernelCache { disk: Cache::configured()?, key })
    }

    fn writable_cache(&self) -> Option<KernelCache> {
        self.cache().inspect(|cache| cache.disk.create())
    }
}
