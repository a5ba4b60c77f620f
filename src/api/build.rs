//! Entry points that build, compile and link. Each returns only when it is done, after its callback.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use ferrocl_protocol::program::ProgramKind;
use opencl_sys::*;

use super::argument::Argument;
use super::info::{Info, unknown_query};
use crate::error::{Result, code};
use crate::object::callback::ObjectCallback;
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::handle::{self, Object};
use crate::object::program::{Program, ProgramInput};
use crate::validate;
use crate::validate::list::List;

pub fn build(
    program: Arc<Program>,
    devices: List<cl_device_id>,
    options: Option<&CStr>,
    notify: Option<ObjectCallback>,
) -> Result<()> {
    let targets = validate::program::targets(&program.devices, &devices)?;
    validate::program::can_be_built(&program)?;
    conclude(&program, program.build(&targets, options.unwrap_or_default().to_bytes()), notify)
}

/// Programs, each with the name under which it is included.
pub struct Headers<'a>(Vec<(cl_program, Option<&'a CStr>)>);

impl Argument<(cl_uint, *const cl_program, *mut *const c_char)> for Headers<'_> {
    unsafe fn from_raw(
        (count, programs, names): (cl_uint, *const cl_program, *mut *const c_char),
    ) -> Result<Self> {
        let (count, code) = (count as usize, code!(CL_INVALID_VALUE));
        // SAFETY: the caller's promise.
        unsafe {
            let (programs, names) = (List::new(count, programs), List::new(count, names));
            let programs = programs.optional("list of headers", code)?;
            let pairs = programs.iter().zip(names.optional("list of header names", code)?);
            pairs
                .map(|(&program, &name)| Ok((program, Argument::from_raw(name)?)))
                .collect::<Result<_>>()
                .map(Self)
        }
    }
}

pub fn compile(
    program: Arc<Program>,
    devices: List<cl_device_id>,
    options: Option<&CStr>,
    headers: Headers,
    notify: Option<ObjectCallback>,
) -> Result<()> {
    let targets = validate::program::targets(&program.devices, &devices)?;
    let check = |(header, name)| validate::program::header(&program.context, header, name);
    let headers = headers.0.into_iter().map(check).collect::<Result<_>>()?;
    validate::program::can_be_compiled(&program)?;
    conclude(&program, program.compile(&targets, options.unwrap_or_default().to_bytes(), headers), notify)
}

/// A link that fails still returns its program, which has the log.
pub fn link(
    context: Arc<Context>,
    devices: List<cl_device_id>,
    options: Option<&CStr>,
    inputs: List<cl_program>,
    notify: Option<ObjectCallback>,
) -> Result<(cl_program, cl_int)> {
    let targets = validate::program::targets(&context.devices, &devices)?;
    let devices: Vec<_> = targets.into_iter().map(|target| context.devices[target].clone()).collect();
    let inputs = validate::program::link_inputs(&context, &devices, &inputs)?;
    let program = Program::new(
        context,
        ProgramInput::Linked,
        devices.into_iter().map(|device| (device, None)).collect(),
    );

    let options = options.unwrap_or_default().to_bytes();
    let mut links = inputs.iter().enumerate().filter(|(_, inputs)| !inputs.is_empty());
    let code = match links.try_for_each(|(target, inputs)| program.link(target, options, inputs)) {
        Ok(()) => CL_SUCCESS,
        Err(error) if error.code.value == CL_LINK_PROGRAM_FAILURE => {
            program.context.report(&format!("clLinkProgram: {error}"));
            error.code.value
        }
        Err(error) => return Err(error),
    };
    let handle = handle::retain(&program);
    conclude(&program, Ok(()), notify).map(|()| (handle, code))
}

/// Calls back if the compiler has run, whatever came of it.
fn conclude(program: &Program, result: Result<()>, notify: Option<ObjectCallback>) -> Result<()> {
    let code = result.as_ref().map_or_else(|error| error.code.value, |()| CL_SUCCESS);
    if let (Some(notify), CL_SUCCESS | CL_BUILD_PROGRAM_FAILURE | CL_COMPILE_PROGRAM_FAILURE) = (notify, code)
    {
        notify(program.handle().raw());
    }
    result
}

pub fn info(program: Arc<Program>, device: Arc<Device>, name: cl_program_build_info) -> Result<Info> {
    validate::device::among(&program.devices, &device)?;
    let build = program.build_for(&device);
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS => Info::int(build.status),
        CL_PROGRAM_BUILD_OPTIONS => Info::text(&build.options),
        CL_PROGRAM_BUILD_LOG => Info::text(&build.log),
        CL_PROGRAM_BINARY_TYPE => Info::uint(match build.kind() {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(ProgramKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(ProgramKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(ProgramKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
            let segment = build.runnable().and_then(|binary| binary.program().segment.as_ref());
            Info::size(segment.map_or(0, |segment| segment.size as usize))
        }
        _ => return Err(unknown_query(name)),
    })
}
