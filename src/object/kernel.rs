//! Kernel objects: a function of a program, and the arguments that have been set for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use ferrocl_abi::signature::Signature;
use ferrocl_protocol::program::SizeLimits;
use smallvec::SmallVec;

use super::context::Context;
use super::device::Device;
use super::handle::{Handle, Kind, Object};
use super::limits::LOCAL_BYTES;
use super::memory::Memory;
use super::program::{Build, Program};
use super::work::Work;
use crate::cpu::{self, MemorySpan, NdRange, Value};
use crate::error::{ErrorCode, Result, bail, code, ensure, error};
use crate::lock::{Mutex, rank};

pub struct Kernel {
    handle: Handle,
    pub program: Arc<Program>,
    /// For each of the program's devices that it is built for, of which there is at least one.
    functions: Vec<Option<Arc<cpu::Kernel>>>,
    /// For each of the program's devices.
    variables: Vec<Option<Arc<cpu::Variables>>>,
    pub size_limits: SizeLimits,
    bindings: Mutex<rank::KernelArguments, Vec<Option<Binding>>>,
    /// The application has said that the kernel reaches memory that its arguments do not point to.
    is_indirect: AtomicBool,
}

/// The value of an argument, of the kind and size that the kernel declares.
#[derive(Clone)]
pub enum Binding {
    Bytes(SmallVec<[u8; 16]>),
    /// Weak, because setting an argument does not retain it.
    Memory(Weak<Memory>),
    Null,
    /// Shared memory, or any memory of the host.
    Address(usize),
    /// This many bytes of local memory.
    Local(u64),
}

/// What matters in a statement about a kernel's execution.
#[derive(Clone, Copy)]
pub struct ExecutionInfo {
    pub is_indirect: bool,
}

impl Kernel {
    pub fn new(program: Arc<Program>, name: &[u8]) -> Result<Arc<Self>> {
        let mut state = program.state();
        let functions = find_functions(&state.builds, name)?;
        let variables = state.builds.iter().map(|build| build.variables.clone()).collect();
        let mut binaries = state.builds.iter().filter_map(Build::runnable);
        let size_limits =
            binaries.find_map(|it| it.program().size_limits.get(&any_signature(&functions).name));
        let size_limits = size_limits.cloned().unwrap_or_default();
        state.kernels += 1;
        drop(state);
        let bindings = vec![None; any_signature(&functions).arguments.len()].into();
        Ok(Arc::new(Self {
            handle: Handle::default(),
            program,
            functions,
            variables,
            size_limits,
            bindings,
            is_indirect: false.into(),
        }))
    }

    /// One that the application asks for by name, and so probably means to launch.
    pub fn named(program: Arc<Program>, name: &[u8]) -> Result<Arc<Self>> {
        let kernel = Self::new(program, name)?;
        kernel.functions.iter().flatten().for_each(|function| function.code.note_name());
        Ok(kernel)
    }

    /// Another kernel object with the same arguments.
    pub fn duplicate(&self) -> Arc<Self> {
        self.program.state().kernels += 1;
        Arc::new(Self {
            handle: Handle::default(),
            program: self.program.clone(),
            functions: self.functions.clone(),
            variables: self.variables.clone(),
            size_limits: self.size_limits.clone(),
            bindings: self.bindings.lock().clone().into(),
            is_indirect: self.is_indirect.load(Ordering::Relaxed).into(),
        })
    }

    /// The name and the arguments are the same on every device.
    pub fn signature(&self) -> &Signature {
        any_signature(&self.functions)
    }

    /// A sub-device with no executable of its own uses its parent's.
    fn position_for(&self, device: &Device) -> Option<usize> {
        let mut positions = device.lineage().filter_map(|device| device.position_in(&self.program.devices));
        positions.find(|&position| self.functions[position].is_some())
    }

    pub fn function_for(&self, device: &Device) -> Option<&Arc<cpu::Kernel>> {
        self.functions[self.position_for(device)?].as_ref()
    }

    /// Attributes may differ from device to device.
    pub fn signature_for(&self, device: &Device) -> &Signature {
        self.function_for(device).map_or(self.signature(), |function| function.signature())
    }

    pub fn bind(&self, index: usize, binding: Binding) {
        self.bindings.lock()[index] = Some(binding);
        self.functions.iter().flatten().for_each(|function| function.code.note_argument());
    }

    pub fn declare(&self, info: ExecutionInfo) {
        self.is_indirect.fetch_or(info.is_indirect, Ordering::Relaxed);
    }

    pub fn has_all_arguments(&self) -> bool {
        self.bindings.lock().iter().all(Option::is_some)
    }

    /// The local memory of a work-group, with that of the arguments set so far.
    pub fn local_bytes(&self, signature: &Signature) -> u64 {
        local_bytes(signature, &self.bindings.lock())
    }

    /// A launch of `function`, which is one of this kernel's, with the present arguments.
    pub fn launch(&self, function: &Arc<cpu::Kernel>, device: &Device, range: NdRange) -> Result<Work> {
        let signature = function.signature();
        let mut held = SmallVec::new();
        let bindings = self.bindings.lock();
        let mut values = SmallVec::<[Value; 16]>::new();
        for (index, binding) in bindings.iter().enumerate() {
            let name = &signature.arguments[index].name;
            let invalid = |fault| error!(CL_INVALID_KERNEL_ARGS, "argument {index}, `{name}`, {fault}");
            values.push(match binding.as_ref().ok_or_else(|| invalid("has not been set"))? {
                Binding::Bytes(bytes) => Value::Bytes(bytes),
                Binding::Null => Value::Buffer { span: MemorySpan::default(), is_read_only: false },
                Binding::Address(address) => {
                    Value::Buffer { span: self.program.context.shared.span_at(*address), is_read_only: false }
                }
                Binding::Local(size) => Value::Local(*size),
                Binding::Memory(memory) => {
                    let memory = memory.upgrade().ok_or_else(|| invalid("has been released"))?;
                    let value = memory.as_argument();
                    held.push(memory);
                    value
                }
            });
        }
        let local = local_bytes(signature, &bindings);
        ensure!(
            local <= LOCAL_BYTES,
            CL_OUT_OF_RESOURCES,
            "{local} bytes of local memory exceed {LOCAL_BYTES}"
        );
        let variables = self.position_for(device).and_then(|position| self.variables[position].clone());
        let launch = cpu::Launch::new(function, variables, &device.workers, range, values.iter().copied());
        Ok(Work::Launch { launch, is_indirect: self.is_indirect.load(Ordering::Relaxed), _arguments: held })
    }
}

fn find_functions(builds: &[Build], name: &[u8]) -> Result<Vec<Option<Arc<cpu::Kernel>>>> {
    let functions: Vec<_> = builds.iter().map(|build| build.executable.as_ref()?.find(name)).collect();
    let executables = builds.iter().filter_map(Build::runnable).count();
    ensure!(executables > 0, CL_INVALID_PROGRAM_EXECUTABLE, "the program has no executable");
    let name = name.escape_ascii();
    let Some(first) = functions.iter().flatten().next() else {
        bail!(CL_INVALID_KERNEL_NAME, "the program has no kernel `{name}`");
    };
    let is_alike = |other: &&Arc<cpu::Kernel>| parameters(other).eq(parameters(first));
    let alike = functions.iter().flatten().filter(is_alike).count();
    ensure!(alike == executables, CL_INVALID_KERNEL_DEFINITION, "kernel `{name}` differs between devices");
    Ok(functions)
}

fn parameters(function: &cpu::Kernel) -> impl Iterator<Item = impl PartialEq> {
    function.signature().arguments.iter().map(|argument| (argument.kind, argument.size, &argument.type_name))
}

fn any_signature(functions: &[Option<Arc<cpu::Kernel>>]) -> &Signature {
    functions.iter().flatten().next().expect("a kernel is built for some device").signature()
}

fn local_bytes(signature: &Signature, bindings: &[Option<Binding>]) -> u64 {
    let sizes =
        bindings.iter().map(|binding| if let Some(Binding::Local(size)) = binding { *size } else { 0 });
    sizes.fold(signature.local_bytes, u64::saturating_add)
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.state().kernels -= 1;
    }
}

impl Object for Kernel {
    fn handle(&self) -> &Handle {
        &self.handle
    }

    fn context(&self) -> Option<&Context> {
        Some(&self.program.context)
    }
}

impl Kind for Kernel {
    const NAME: &str = "kernel";
    const INVALID: ErrorCode = code!(CL_INVALID_KERNEL);
}
