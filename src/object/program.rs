//! Programs, and the state of their build for each device. One binary serves every device.

use std::sync::Arc;

use ferrocl_protocol::message::{Failure, Header, Language, Source};
use ferrocl_protocol::options::CompileOptions;
use ferrocl_protocol::profile::BuildStep;
use ferrocl_protocol::program::ProgramKind;
use opencl_sys::{CL_BUILD_ERROR, CL_BUILD_IN_PROGRESS, CL_BUILD_NONE, CL_BUILD_SUCCESS, cl_build_status};

use super::context::Context;
use super::device::Device;
use super::handle::{Handle, Kind, Object};
use super::intermediate::Intermediate;
use super::room;
use crate::compile::{self, Binary, FrontEndOutput};
use crate::cpu::{Executable, Variables};
use crate::error::{ErrorCode, Result, code, ensure, error};
use crate::lock::{Mutex, MutexGuard, rank};
use crate::settings;

pub struct Program {
    handle: Handle,
    pub context: Arc<Context>,
    pub devices: Vec<Arc<Device>>,
    pub input: ProgramInput,
    state: Mutex<rank::Program, State>,
}

pub enum ProgramInput {
    Source(Vec<u8>),
    Intermediate(Intermediate),
    Binaries,
    Linked,
}

pub(super) struct State {
    /// One for each of the program's devices.
    pub builds: Vec<Build>,
    /// The kernel objects that exist. They forbid another build.
    pub kernels: usize,
}

#[derive(Clone)]
pub struct Build {
    pub status: cl_build_status,
    pub options: Vec<u8>,
    pub log: String,
    pub binary: Option<Arc<Binary>>,
    /// Present once an executable has been built.
    pub executable: Option<Arc<Executable>>,
    pub variables: Option<Arc<Variables>>,
}

impl Build {
    fn new(binary: Option<Arc<Binary>>) -> Self {
        Self {
            status: CL_BUILD_NONE,
            options: Vec::new(),
            log: String::new(),
            binary,
            executable: None,
            variables: None,
        }
    }

    pub fn kind(&self) -> Option<ProgramKind> {
        self.binary.as_ref().map(|binary| binary.program().kind)
    }

    /// The binary, if kernels can be made from it.
    pub fn runnable(&self) -> Option<&Binary> {
        self.executable.as_ref().and(self.binary.as_deref())
    }
}

/// One of the three calls that run the compiler, and its error codes.
#[derive(Clone, Copy)]
struct Codes {
    step: BuildStep,
    options: ErrorCode,
    failure: ErrorCode,
}

const BUILD: Codes = Codes {
    step: BuildStep::Build,
    options: code!(CL_INVALID_BUILD_OPTIONS),
    failure: code!(CL_BUILD_PROGRAM_FAILURE),
};
const COMPILE: Codes = Codes {
    step: BuildStep::Compile,
    options: code!(CL_INVALID_COMPILER_OPTIONS),
    failure: code!(CL_COMPILE_PROGRAM_FAILURE),
};
const LINK: Codes = Codes {
    step: BuildStep::Link,
    options: code!(CL_INVALID_LINKER_OPTIONS),
    failure: code!(CL_LINK_PROGRAM_FAILURE),
};

impl Program {
    /// A program for all devices of its context.
    pub fn from_text(context: Arc<Context>, input: ProgramInput) -> Arc<Self> {
        let devices = context.devices.iter().map(|device| (device.clone(), None)).collect();
        Self::new(context, input, devices)
    }

    /// A program for the given devices, each with the binary that it starts with.
    pub fn new(
        context: Arc<Context>,
        input: ProgramInput,
        devices: Vec<(Arc<Device>, Option<Arc<Binary>>)>,
    ) -> Arc<Self> {
        let (devices, builds) =
            devices.into_iter().map(|(device, binary)| (device, Build::new(binary))).unzip();
        let state = Mutex::new(State { builds, kernels: 0 });
        Arc::new(Self { handle: Handle::default(), context, devices, input, state })
    }

    pub fn source(&self) -> Option<&[u8]> {
        match &self.input {
            ProgramInput::Source(text) => Some(text),
            ProgramInput::Intermediate(_) | ProgramInput::Binaries | ProgramInput::Linked => None,
        }
    }

    /// Whether it was made from source or from a module.
    pub fn has_text(&self) -> bool {
        matches!(self.input, ProgramInput::Source(_) | ProgramInput::Intermediate(_))
    }

    /// What the front end is given.
    fn request(&self, options: &[u8], headers: Vec<Header>) -> Result<Source> {
        let others = options.len() + headers.iter().map(|header| header.text.len()).sum::<usize>();
        let room_for = |text: &[u8]| room::for_copies_of(text.len() + others);
        let (language, text) = match &self.input {
            ProgramInput::Source(text) => (Language::OpenCl, room_for(text).map(|()| text.clone())?),
            ProgramInput::Intermediate(module) => {
                (Language::SpirV, room_for(&module.bytes).map(|()| module.specialized())?)
            }
            ProgramInput::Binaries | ProgramInput::Linked => {
                unreachable!("only a program with text is compiled")
            }
        };
        let directory = std::env::current_dir().unwrap_or_default().into();
        // Reports need lines and names.
        let debug: &[u8] = if settings::get().check.is_some() { b"-g " } else { b"" };
        Ok(Source { language, text, options: [debug, options].concat(), headers, directory })
    }

    /// One for each of the program's devices.
    pub fn builds(&self) -> Vec<Build> {
        self.state().builds.clone()
    }

    pub fn was_built_with(&self, option: &str) -> bool {
        let state = self.state();
        let mut words = state.builds.iter().flat_map(|build| build.options.split(u8::is_ascii_whitespace));
        words.any(|word| word == option.as_bytes())
    }

    /// The build that serves `device`. A sub-device with none of its own uses its parent's.
    pub fn build_for(&self, device: &Device) -> Build {
        let state = self.state();
        let mut builds =
            device.lineage().filter_map(|device| state.builds.get(device.position_in(&self.devices)?));
        let is_begun = |build: &&Build| build.status != CL_BUILD_NONE || build.binary.is_some();
        builds.find(is_begun).cloned().unwrap_or_else(|| Build::new(None))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, rank::Program, State> {
        self.state.lock()
    }

    /// Makes an executable for the devices with these positions.
    pub fn build(&self, targets: &[usize], options: &[u8]) -> Result<()> {
        if self.has_text() {
            let source = self.request(options, Vec::new())?;
            return self.run(targets, options, BUILD, || compile::build(source));
        }
        targets.iter().try_for_each(|&target| {
            let binary = self.state().builds[target].binary.clone();
            self.run(&[target], options, BUILD, || finish(binary.expect("it was made with one"), options))
        })
    }

    /// Makes an object for the devices with these positions.
    pub fn compile(&self, targets: &[usize], options: &[u8], headers: Vec<Header>) -> Result<()> {
        let source = self.request(options, headers)?;
        self.run(targets, options, COMPILE, || compile::compile(source))
    }

    /// Makes a library or an executable for the device with this position.
    pub fn link(&self, target: usize, options: &[u8], inputs: &[Arc<Binary>]) -> Result<()> {
        room::for_copies_of(inputs.iter().map(|input| input.size()).sum())?;
        self.run(&[target], options, LINK, || compile::link(inputs, options))
    }

    fn run(
        &self,
        targets: &[usize],
        options: &[u8],
        codes: Codes,
        step: impl FnOnce() -> Result<FrontEndOutput, Failure>,
    ) -> Result<()> {
        let mut state = self.state();
        ensure!(state.kernels == 0, CL_INVALID_OPERATION, "the program has {} kernel objects", state.kernels);
        let is_busy = targets.iter().any(|&target| state.builds[target].status == CL_BUILD_IN_PROGRESS);
        ensure!(!is_busy, CL_INVALID_OPERATION, "an earlier build has not ended");
        for &target in targets {
            let build = &mut state.builds[target];
            let given = build.binary.take().filter(|_| matches!(self.input, ProgramInput::Binaries));
            *build = Build { status: CL_BUILD_IN_PROGRESS, options: options.to_vec(), ..Build::new(given) };
        }
        drop(state);

        let result = super::timing::build(codes.step, options, step);
        let mut state = self.state();
        let outcomes: Vec<_> =
            targets.iter().map(|&target| record(&mut state.builds[target], &result)).collect();
        outcomes.into_iter().collect::<Result<(), _>>().map_err(|failure| match failure {
            Failure::InvalidOptions(reason) => error!({ codes.options }, "{reason}"),
            failure => error!({ codes.failure }, "{}", failure.to_string().trim_end()),
        })
    }
}

/// An executable from a binary of any kind. Its options took effect when it was made, so these are only checked.
fn finish(binary: Arc<Binary>, options: &[u8]) -> Result<FrontEndOutput, Failure> {
    CompileOptions::parse(options, Language::OpenCl)?;
    match binary.program().kind {
        ProgramKind::Executable => Ok(FrontEndOutput { binary, log: String::new() }),
        ProgramKind::Object | ProgramKind::Library => compile::link(&[binary], b""),
    }
}

fn record(build: &mut Build, result: &Result<FrontEndOutput, Failure>) -> Result<(), Failure> {
    let mut accept = |FrontEndOutput { binary, log }: &FrontEndOutput| {
        let executable = (binary.program().kind == ProgramKind::Executable).then(|| Executable::of(binary));
        build.variables = executable.as_ref().map_or(Ok(None), |executable| executable.variables())?;
        (build.status, build.log, build.binary, build.executable) =
            (CL_BUILD_SUCCESS, log.clone(), Some(binary.clone()), executable);
        Ok(())
    };
    let outcome = result.as_ref().map_err(Failure::clone).and_then(&mut accept);
    outcome.inspect_err(|failure| (build.status, build.log) = (CL_BUILD_ERROR, failure.to_string()))
}

impl Object for Program {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

impl Kind for Program {
    const NAME: &str = "program";
    const INVALID: ErrorCode = code!(CL_INVALID_PROGRAM);
}
