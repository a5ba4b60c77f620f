//! Checks for creating, compiling and linking programs.

use std::ffi::CStr;
use std::sync::Arc;

use ferrocl_protocol::message::Header;
use ferrocl_protocol::program::ProgramKind;
use opencl_sys::{CL_BUILD_IN_PROGRESS, cl_device_id, cl_program};

use super::context::owns;
use super::device::among;
use super::list::{List, resolve_all};
use crate::compile::Binary;
use crate::error::{Result, bail, code, ensure, error};
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::program::Program;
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

pub fn binary(bytes: &List<u8>) -> Result<Arc<Binary>> {
    let bytes = bytes.required("binary")?;
    room::for_copies_of(bytes.len())?;
    Binary::open(bytes).map(Arc::new).map_err(|cause| error!(CL_INVALID_BINARY, "{cause}"))
}

pub fn header(context: &Context, program: cl_program, name: Option<&CStr>) -> Result<Header> {
    let program = handle::resolve::<Program>(program)?;
    owns(context, &*program)?;
    let Some(name) = name else { bail!(CL_INVALID_VALUE, "the name of a header is null") };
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
