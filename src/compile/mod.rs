//! Source to program binaries and kernels to machine code, from the disk cache or the compiler process.

mod binary;
mod cache;
mod client;
mod connection;
mod executable;
mod progress;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ferrocl_protocol::code::Code;
use ferrocl_protocol::cpu::CpuLevel;
use ferrocl_protocol::facts::Facts;
use ferrocl_protocol::message::{Failure, Reply, Request, Source};
use ferrocl_protocol::profile::Activity;
use serde::{Deserialize, Serialize};

pub use binary::Binary;
use cache::Key;
use executable::Executable;

use crate::profile;

/// The result of the front end.
pub struct Built {
    pub binary: Arc<Binary>,
    /// Empty after a clean build.
    pub log: String,
}

/// Finds the compiler and keeps its file, without starting it.
pub fn keep_compiler() {
    // The first build tries again, and reports the failure.
    let _ = Executable::get();
}

/// Starts a compiler in the background, if there is no cache that could spare the need for one.
pub fn warm_up() {
    if Executable::get().is_ok() && !cache::exists() {
        client::start_early();
    }
}

/// Source to an executable.
pub fn build(source: Source) -> Result<Built, Failure> {
    front_end(source_key("build", &source)?, || Request::Build(source))
}

/// Source to an object.
pub fn compile(source: Source) -> Result<Built, Failure> {
    front_end(source_key("compile", &source)?, || Request::Compile(source))
}

/// Objects and libraries to an executable or a library.
pub fn link(inputs: &[Arc<Binary>], options: &[u8]) -> Result<Built, Failure> {
    let checksums: Vec<_> = inputs.iter().map(|input| input.checksum()).collect();
    front_end(key("link", &(checksums, options))?, || Request::Link {
        inputs: inputs.iter().map(|input| input.program().clone()).collect(),
        options: options.to_vec(),
    })
}

fn front_end(key: Key, request: impl FnOnce() -> Request<'static>) -> Result<Built, Failure> {
    let open =
        |(program, log)| Ok(Built { binary: Binary::new(program).map_err(Failure::Rejected)?.into(), log });
    if let Some(Ok(hit)) = cache::load(&key).map(open) {
        return Ok(hit);
    }
    let Reply::Program(built) = client::ask(&request())? else { return Err(wrong_reply()) };
    let result = (built.program, built.log);
    if built.repeatable {
        cache::store(&key, &result);
    }
    open(result)
}

/// One variant of one kernel.
#[derive(Clone, Copy)]
pub struct Variant<'a> {
    pub binary: &'a Binary,
    pub kernel: &'a str,
    pub facts: &'a Facts,
    pub cpu: CpuLevel,
}

#[derive(Serialize, Deserialize)]
pub struct Generated {
    pub code: Code,
    /// How long the compiler took, even if the code now comes from the cache.
    pub compile_time: Duration,
}

impl Variant<'_> {
    /// The code, if it can be had without the compiler.
    pub fn cached(self) -> Option<Generated> {
        cache::load(&self.key().ok()?)
    }

    pub fn generate(self) -> Result<Generated, Failure> {
        if let Some(hit) = self.cached() {
            return Ok(hit);
        }
        let _timer =
            profile::time(|| Activity::Generation { kernel: self.kernel.into(), effort: self.facts.effort });
        let start = Instant::now();
        let reply = client::ask(&Request::Generate {
            program: Cow::Borrowed(self.binary.program()),
            kernel: self.kernel.to_owned(),
            facts: self.facts.clone(),
            cpu: self.cpu,
        })?;
        let Reply::Code(code) = reply else { return Err(wrong_reply()) };
        let generated = Generated { code, compile_time: start.elapsed() };
        cache::store(&self.key()?, &generated);
        Ok(generated)
    }

    fn key(self) -> Result<Key, Failure> {
        key("generate", &(self.binary.checksum(), self.kernel, self.facts, self.cpu))
    }
}

/// The directory is no part of the key: it matters only to results that are not repeatable.
fn source_key(step: &str, source: &Source) -> Result<Key, Failure> {
    let Source { language, text, options, headers, directory: _ } = source;
    key(step, &(language, blake3::hash(text).as_bytes(), options, headers))
}

fn key(step: &str, inputs: &impl Serialize) -> Result<Key, Failure> {
    Ok(Key::of(&(Executable::get()?.id.0, step, inputs)))
}

fn wrong_reply() -> Failure {
    Failure::Internal("the compiler answered another kind of request".into())
}
