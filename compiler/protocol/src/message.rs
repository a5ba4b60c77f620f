//! Requests to the compiler process and its replies. Each request stands alone.

use std::borrow::Cow;
use std::ffi::OsString;

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::Facts;
use ferrocl_os::arch::CpuLevel;
use serde::{Deserialize, Serialize};

use crate::cache::KernelCache;
use crate::program::Program;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request<'a> {
    /// Source to an executable, as `clBuildProgram`.
    Build(Source),
    /// Source to an object, as `clCompileProgram`.
    Compile(Source),
    /// Objects and libraries to an executable or, with `-create-library`, a library.
    Link { inputs: Vec<Program>, options: Vec<u8> },
    /// One kernel of an executable to machine code.
    Generate(Kernel<'a>, Facts),
    /// Once the host has gone, the [deferred compiles](crate::cache::DeferredCompile) in this kernel's record.
    Defer(Kernel<'a>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel<'a> {
    pub program: Cow<'a, Program>,
    pub name: String,
    pub cpu: CpuLevel,
    /// Where the compiler stores the code, as the host may not wait for it.
    pub cache: Option<KernelCache>,
}

/// Text stays bytes, because comments and paths may be in any encoding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub language: Language,
    #[serde(with = "serde_bytes")]
    pub text: Vec<u8>,
    pub options: Vec<u8>,
    pub headers: Vec<Header>,
    /// Where relative include paths start.
    pub directory: OsString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// OpenCL C or C++ for OpenCL, as the options say.
    OpenCl,
    /// A module whose specialization constants have their final values.
    SpirV,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub name: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub text: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Program(Built),
    Code(Code),
    Noted,
    Failure(Failure),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Built {
    pub program: Program,
    /// Empty after a clean build.
    pub log: String,
    /// The request alone decides the result: no file was read or looked for, and no date was used.
    pub repeatable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    InvalidOptions(String),
    /// The program is at fault; the text is its build log.
    #[error("{0}")]
    Rejected(String),
    /// The compiler is at fault.
    #[error("internal compiler error: {0}")]
    Internal(String),
}
