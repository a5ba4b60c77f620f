//! Source to program binaries and kernels to machine code, from the disk cache or the compiler process.

mod binary;
mod client;
mod compiler_file;
mod connection;
mod kernel;
mod progress;

use std::sync::Arc;

use ferrocl_protocol::cache::{Cache, Key};
use ferrocl_protocol::message::{Failure, Reply, Request, Source};
use serde::Serialize;

pub use binary::Binary;
pub use client::{has_compiler, most_at_once};
use compiler_file::CompilerFile;
pub use kernel::Kernel;

/// The result of the front end.
pub struct FrontEndOutput {
    pub binary: Arc<Binary>,
    /// Empty after a clean build.
    pub log: String,
}

/// Finds the compiler and keeps its file, without starting it.
pub fn keep_compiler() {
    // The first build tries again, and reports the failure.
    let _ = CompilerFile::get();
}

/// Starts a compiler in the background, if there is no cache that could spare the need for one.
pub fn warm_up() {
    if CompilerFile::get().is_ok() && !Cache::configured().is_some_and(|cache| cache.exists()) {
        client::start_early();
    }
}

/// Source to an executable.
pub fn build(source: Source) -> Result<FrontEndOutput, Failure> {
    front_end(source_key("build", &source)?, || Request::Build(source))
}

/// Source to an object.
pub fn compile(source: Source) -> Result<FrontEndOutput, Failure> {
    front_end(source_key("compile", &source)?, || Request::Compile(source))
}

/// Objects and libraries to an executable or a library.
pub fn link(inputs: &[Arc<Binary>], options: &[u8]) -> Result<FrontEndOutput, Failure> {
    let checksums: Vec<_> = inputs.iter().map(|input| input.checksum()).collect();
    front_end(key("link", &(checksums, options))?, || Request::Link {
        inputs: inputs.iter().map(|input| input.program().clone()).collect(),
        options: options.to_vec(),
    })
}

fn front_end(key: Key, request: impl FnOnce() -> Request<'static>) -> Result<FrontEndOutput, Failure> {
    let open = |(program, log)| {
        Ok(FrontEndOutput { binary: Binary::new(program).map_err(Failure::Rejected)?.into(), log })
    };
    let cache = Cache::configured();
    if let Some(Ok(hit)) = cache.as_ref().and_then(|cache| cache.load(&key)).map(open) {
        return Ok(hit);
    }
    let Reply::Program(built) = client::ask(&request())? else { return Err(wrong_reply()) };
    let result = (built.program, built.log);
    if let Some(cache) = cache.filter(|_| built.repeatable) {
        cache.create();
        cache.store(&key, &result);
    }
    open(result)
}

/// The directory is no part of the key: it matters only to results that are not repeatable.
fn source_key(step: &str, source: &Source) -> Result<Key, Failure> {
    let Source { language, text, options, headers, directory: _ } = source;
    key(step, &(language, blake3::hash(text).as_bytes(), options, headers))
}

fn key(step: &str, inputs: &impl Serialize) -> Result<Key, Failure> {
    Ok(Key::of(&(CompilerFile::get()?.id.0, step, inputs)))
}

fn wrong_reply() -> Failure {
    Failure::Internal("the compiler answered another kind of request".into())
}
