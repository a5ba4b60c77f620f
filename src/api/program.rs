//! Entry points that create and query programs.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use opencl_sys::*;

use super::argument::{Argument, Out};
use super::info::{Info, unknown_query};
use crate::compile::Binary;
use crate::error::{Result, bail};
use crate::object::context::Context;
use crate::object::handle::Object;
use crate::object::intermediate::Intermediate;
use crate::object::program::{Program, ProgramInput};
use crate::object::room;
use crate::validate;
use crate::validate::list::List;
use crate::validate::program::kernel_names;

/// The application's strings, joined.
pub struct SourceText(Vec<u8>);

impl Argument<(cl_uint, *mut *const c_char, *const usize)> for SourceText {
    unsafe fn from_raw(
        (count, strings, lengths): (cl_uint, *mut *const c_char, *const usize),
    ) -> Result<Self> {
        let count = count as usize;
        // SAFETY: the caller's promise.
        let (strings, lengths) = unsafe { (List::new(count, strings), List::new(count, lengths)) };
        let mut pieces = Vec::new();
        for (index, &string) in strings.required("list of strings")?.iter().enumerate() {
            validate::program::string(index, string)?;
            // SAFETY: the caller's promise. A string without a length ends in zero.
            pieces.push(unsafe {
                match lengths.items().map_or(0, |lengths| lengths[index]) {
                    0 => CStr::from_ptr(string).to_bytes(),
                    length => std::slice::from_raw_parts(string.cast(), length),
                }
            });
        }
        room::for_copies_of(pieces.iter().map(|piece| piece.len()).fold(0, usize::saturating_add))?;
        let mut text = pieces.concat();
        text.retain(|&byte| byte != 0);
        Ok(Self(text))
    }
}

pub fn from_source(context: Arc<Context>, text: SourceText) -> Result<Arc<Program>> {
    Ok(Program::from_text(context, ProgramInput::Source(text.0)))
}

pub fn from_module(context: Arc<Context>, module: List<u8>) -> Result<Arc<Program>> {
    let (bytes, module) = validate::program::module(&module)?;
    Ok(Program::from_text(context, ProgramInput::Intermediate(Intermediate::new(bytes, module))))
}

pub fn specialize(program: Arc<Program>, id: cl_uint, value: List<u8>) -> Result<()> {
    let (module, value) = validate::program::specialization(&program, id, &value)?;
    module.set(id, value);
    Ok(())
}

/// The devices, and for each of them a binary and a place for the verdict on it.
pub struct Binaries {
    devices: List<cl_device_id>,
    entries: Vec<(List<u8>, Out<cl_int>)>,
}

type RawBinaries = (cl_uint, *const cl_device_id, *const usize, *mut *const u8, *mut cl_int);

impl Argument<RawBinaries> for Binaries {
    unsafe fn from_raw((count, devices, lengths, binaries, statuses): RawBinaries) -> Result<Self> {
        let count = count as usize;
        // SAFETY: the caller's promise. Every array has one entry for each device.
        unsafe {
            let (lengths, binaries) = (List::new(count, lengths), List::new(count, binaries));
            let pairs =
                lengths.required("list of lengths")?.iter().zip(binaries.required("list of binaries")?);
            let entries = pairs.enumerate().map(|(index, (&length, &binary))| {
                let status = if statuses.is_null() { statuses } else { statuses.add(index) };
                Ok((List::new(length, binary), Out::from_raw(status)?))
            });
            Ok(Self { devices: List::new(count, devices), entries: entries.collect::<Result<_>>()? })
        }
    }
}

pub fn from_binaries(context: Arc<Context>, binaries: Binaries) -> Result<Arc<Program>> {
    let devices = validate::program::devices(&context, &binaries.devices)?;
    // Every binary gets its verdict, even after one has been refused.
    let mut opened = Vec::new();
    for (bytes, status) in &binaries.entries {
        let binary = validate::program::binary(bytes);
        status.set(binary.as_ref().map_or_else(|error| error.code.value, |_| CL_SUCCESS));
        opened.push(binary);
    }
    let pairs = devices.into_iter().zip(opened).map(|(device, binary)| Ok((device, Some(binary?))));
    Ok(Program::new(context, ProgramInput::Binaries, pairs.collect::<Result<_>>()?))
}

pub fn from_built_in_kernels(
    context: Arc<Context>,
    devices: List<cl_device_id>,
    names: Option<&CStr>,
) -> Result<Arc<Program>> {
    validate::program::devices(&context, &devices)?;
    bail!(CL_INVALID_VALUE, "the device has no built-in kernels, so not {:?}", names.unwrap_or_default())
}

pub fn info(program: Arc<Program>, name: cl_program_info) -> Result<Info> {
    let builds = program.builds();
    let binaries = builds.iter().map(|build| build.binary.as_deref());
    Ok(match name {
        CL_PROGRAM_REFERENCE_COUNT => Info::uint(program.handle().references()),
        CL_PROGRAM_CONTEXT => Info::handle(&program.context),
        CL_PROGRAM_NUM_DEVICES => Info::uint(program.devices.len() as cl_uint),
        CL_PROGRAM_DEVICES => Info::handles(&program.devices),
        CL_PROGRAM_SOURCE => {
            let source = program.source().unwrap_or_default();
            room::for_copies_of(source.len()).map(|()| Info::text(source))?
        }
        CL_PROGRAM_IL if let ProgramInput::Intermediate(module) = &program.input => {
            room::for_copies_of(module.bytes.len())?;
            Info::bytes(module.bytes.iter().copied())
        }
        CL_PROGRAM_IL => Info::empty(),
        CL_PROGRAM_BINARY_SIZES => Info::sizes(binaries.map(|binary| binary.map_or(0, Binary::size))),
        CL_PROGRAM_BINARIES => {
            room::for_copies_of(binaries.clone().flatten().map(Binary::size).sum())?;
            Info::Scattered(binaries.map(|binary| binary.map(Binary::to_bytes).unwrap_or_default()).collect())
        }
        CL_PROGRAM_NUM_KERNELS => Info::size(kernel_names(&builds)?.len()),
        CL_PROGRAM_KERNEL_NAMES => Info::text(kernel_names(&builds)?.join(";")),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            kernel_names(&builds).map(|_| Info::bool(false))?
        }
        _ => return Err(unknown_query(name)),
    })
}
