//! Checks for creating, compiling and linking programs.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use ferrocl_protocol::message::Header;
use ferrocl_protocol::program::ProgramKind;
use ferrocl_protocol::spirv::{Module, Setting};
use opencl_sys::{CL_BUILD_IN_PROGRESS, cl_device_id, cl_program};

use super::context::owns;
use super::device::among;
use super::list::{List, resolve_all};
use super::pointer;
use crate::compile::Binary;
use crate::error::{Result, bail, code, ensure, error};
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::intermediate::Intermediate;
use crate::object::program::{Build, Program, ProgramInput};
use crate::object::{handle, room};

/// The positions in `devices` of those in `list`, which stands for all of them if it is empty.
pub fn targets(devices: &[Arc<Device>], list: &List<cl_device_id>) -> Result<Vec<usize>> {
    match list.optional("device list", code!(CL_INVALID_VALUE))? {
        [] => Ok((0..devices.len()).collect()),
        handles => handles.iter().map(|&raw| among(devices, &*handle::resolve(raw)?)).collect(),
    }
}

/// The devices in a list that must not be empty.
pub fn devices(context: &Context, list: &List<cl_device_id>) -> Result<Vec<Arc<Device>>> {
    list.required("device list")?;
    Ok(targets(&context.devices, list)?.into_iter().map(|target| context.devices[target].clone()).collect())
}

pub fn string(index: usize, string: *const c_char) -> Result<()> {
    ensure!(!string.is_null(), CL_INVALID_VALUE, "string {index} is null");
    Ok(())
}

pub fn module(bytes: &List<u8>) -> Result<(&[u8], Module)> {
    let bytes = bytes.required("module")?;
    room::for_copies_of(bytes.len())?;
    Ok((bytes, Module::parse(bytes).map_err(|fault| error!(CL_INVALID_VALUE, "{fault}"))?))
}

/// The module that has the constant `id`, and a value that suits it.
pub fn specialization<'a>(
    program: &'a Program,
    id: u32,
    value: &'a List<u8>,
) -> Result<(&'a Intermediate, &'a [u8])> {
    let ProgramInput::Intermediate(module) = &program.input else {
        bail!(CL_INVALID_PROGRAM, "the program was not made from SPIR-V")
    };
    let Some(settings) = module.settings.get(&id) else {
        bail!(CL_INVALID_SPEC_ID, "the module has no specialization constant {id}")
    };
    let value = pointer::given(value.items(), "the value")?;
    for Setting { bytes, .. } in settings {
        ensure!(
            value.len() == *bytes,
            CL_INVALID_VALUE,
            "constant {id} takes {bytes} bytes, not {}",
            value.len()
        );
    }
    Ok((module, value))
}

pub fn can_be_built(program: &Program) -> Result<()> {
    let is_linked = matches!(program.input, ProgramInput::Linked);
    ensure!(!is_linked, CL_INVALID_OPERATION, "a linked program cannot be built again");
    Ok(())
}

pub fn can_be_compiled(program: &Program) -> Result<()> {
    ensure!(program.has_text(), CL_INVALID_OPERATION, "the program has no source");
    Ok(())
}

/// The kernels that are in every executable of a program.
pub fn kernel_names(builds: &[Build]) -> Result<Vec<&str>> {
    let mut executables = builds.iter().filter_map(|build| build.executable.as_deref());
    let missing = || error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program has no executable");
    let names = executables.next().ok_or_else(missing)?.kernel_names();
    let is_in_all = |name: &&str| executables.clone().all(|other| other.find(name.as_bytes()).is_some());
    Ok(names.filter(is_in_all).collect())
}

pub fn binary(bytes: &List<u8>) -> Result<Arc<Binary>> {
    let bytes = bytes.required("binary")?;
    room::for_copies_of(bytes.len())?;
    Binary::open(bytes).map(Arc::new).map_err(|cause| error!(CL_INVALID_BINARY, "{cause}"))
}

pub fn header(context: &Context, program: cl_program, name: Option<&CStr>) -> Result<Header> {
    let program = handle::resolve::<Program>(program)?;
    owns(context, &*program)?;
    let name = pointer::given(name, "the name of a header")?;
    let Some(text) = program.source() else { bail!(CL_INVALID_OPERATION, "header {name:?} has no source") };
    room::for_copies_of(text.len())?;
    Ok(Header { name: name.to_bytes().to_vec(), text: text.to_vec() })
}

/// For each of `devices`, the objects and libraries to link: one from every program, or none at all.
pub fn link_inputs(
    context: &Context,
    devices: &[Arc<Device>],
    list: &List<cl_program>,
) -> Result<Vec<Vec<Arc<Binary>>>> {
    let programs: Vec<Arc<Program>> = resolve_all(list.required("list of programs")?)?;
    programs.iter().try_for_each(|program| owns(context, &**program))?;
    let for_device = |device: &Arc<Device>| {
        let inputs: Vec<_> = programs.iter().filter_map(|program| linkable(program, device)).collect();
        let (some, all) = (inputs.len(), programs.len());
        ensure!(
            some == 0 || some == all,
            CL_INVALID_OPERATION,
            "{some} of {all} inputs are objects or libraries"
        );
        Ok(inputs)
    };
    let inputs = devices.iter().map(for_device).collect::<Result<Vec<_>>>()?;
    ensure!(
        inputs.iter().any(|some| !some.is_empty()),
        CL_INVALID_OPERATION,
        "no input is an object or a library"
    );
    Ok(inputs)
}

fn linkable(program: &Program, device: &Device) -> Option<Arc<Binary>> {
    let build = program.build_for(device);
    let is_linkable = build.status != CL_BUILD_IN_PROGRESS && build.kind() != Some(ProgramKind::Executable);
    build.binary.filter(|_| is_linkable)
}
