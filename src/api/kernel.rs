//! Entry points that create and query kernels, and set their arguments.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ferrocl_abi::MAX_GROUP_SIZE;
use ferrocl_abi::signature::{Argument, ArgumentKind, ImageAccess};
use opencl_sys::*;

use super::argument::OutList;
use super::device_info::preferred_group_multiple;
use super::info::{Info, unknown_query};
use crate::error::{Result, bail, error};
use crate::object::device::Device;
use crate::object::handle::{self, Object};
use crate::object::kernel::Kernel;
use crate::object::program::Program;
use crate::validate;
use crate::validate::list::List;

pub fn create(program: Arc<Program>, name: Option<&CStr>) -> Result<Arc<Kernel>> {
    Kernel::named(program, validate::pointer::given(name, "the kernel's name")?.to_bytes())
}

/// A kernel whose arguments differ between devices is left out.
pub fn create_all(program: Arc<Program>, out: OutList<cl_kernel>) -> Result<()> {
    let builds = program.builds();
    let names = validate::program::kernel_names(&builds)?.into_iter();
    let kernels: Vec<_> =
        names.filter_map(|name| Kernel::new(program.clone(), name.as_bytes()).ok()).collect();
    out.check_room(kernels.len())?;
    out.fill(kernels.iter().map(handle::retain));
    Ok(())
}

pub fn clone(kernel: Arc<Kernel>) -> Result<Arc<Kernel>> {
    Ok(kernel.duplicate())
}

pub fn set_argument(kernel: Arc<Kernel>, index: cl_uint, value: List<u8>) -> Result<()> {
    kernel.bind(index as usize, validate::kernel::binding(&kernel, index, &value)?);
    Ok(())
}

pub fn set_shared_argument(kernel: Arc<Kernel>, index: cl_uint, address: *const c_void) -> Result<()> {
    kernel.bind(
        index as usize,
        validate::kernel::address_binding(&kernel, index, address.expose_provenance())?,
    );
    Ok(())
}

pub fn set_address_argument(
    kernel: Arc<Kernel>,
    index: cl_uint,
    address: cl_mem_device_address_ext,
) -> Result<()> {
    validate::kernel::global_argument(&kernel, index)?;
    set_shared_argument(kernel, index, address as *const c_void)
}

pub fn set_execution_info(kernel: Arc<Kernel>, name: cl_kernel_exec_info, value: List<u8>) -> Result<()> {
    kernel.declare(validate::kernel::execution_info(name, &value)?);
    Ok(())
}

pub fn info(kernel: Arc<Kernel>, name: cl_kernel_info) -> Result<Info> {
    let signature = kernel.signature();
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => Info::text(&signature.name),
        CL_KERNEL_NUM_ARGS => Info::uint(signature.arguments.len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => Info::uint(kernel.handle().references()),
        CL_KERNEL_CONTEXT => Info::handle(&kernel.program.context),
        CL_KERNEL_PROGRAM => Info::handle(&kernel.program),
        CL_KERNEL_ATTRIBUTES => Info::text(&signature.attributes),
        _ => return Err(unknown_query(name)),
    })
}

pub fn argument_info(kernel: Arc<Kernel>, index: cl_uint, name: cl_kernel_arg_info) -> Result<Info> {
    let argument = validate::kernel::argument(&kernel, index)?;
    validate::kernel::shows_arguments(&kernel)?;
    Ok(match name {
        CL_KERNEL_ARG_NAME => Info::text(&argument.name),
        CL_KERNEL_ARG_TYPE_NAME => Info::text(&argument.type_name),
        CL_KERNEL_ARG_TYPE_QUALIFIER => Info::ulong(type_qualifiers(argument)),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => Info::uint(match argument.kind {
            ArgumentKind::Global | ArgumentKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ArgumentKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ArgumentKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
            ArgumentKind::Integer | ArgumentKind::Value | ArgumentKind::Sampler => {
                CL_KERNEL_ARG_ADDRESS_PRIVATE
            }
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => Info::uint(match argument.kind {
            ArgumentKind::Image(_, ImageAccess::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            ArgumentKind::Image(_, ImageAccess::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            ArgumentKind::Image(_, ImageAccess::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        _ => return Err(unknown_query(name)),
    })
}

fn type_qualifiers(argument: &Argument) -> cl_bitfield {
    let qualifiers = [
        (argument.is_const, CL_KERNEL_ARG_TYPE_CONST),
        (argument.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT),
        (argument.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
    ];
    qualifiers.into_iter().filter_map(|(has, bit)| has.then_some(cl_bitfield::from(bit))).sum()
}

pub fn work_group_info(
    kernel: Arc<Kernel>,
    device: Option<Arc<Device>>,
    name: cl_kernel_work_group_info,
) -> Result<Info> {
    let device = validate::kernel::device(&kernel, device)?;
    let signature = kernel.signature_for(&device);
    let required = signature.required_local_size.map(|size| size.map(|side| side as usize));
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => Info::size(MAX_GROUP_SIZE),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => Info::sizes(required.unwrap_or_default()),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::size(preferred_group_multiple(&device)),
        CL_KERNEL_LOCAL_MEM_SIZE => Info::ulong(kernel.local_bytes(signature)),
        CL_KERNEL_PRIVATE_MEM_SIZE => Info::ulong(signature.private_bytes),
        CL_KERNEL_SPILL_MEM_SIZE_INTEL => {
            let frame = kernel.function_for(&device).map_or(Ok(0), |function| function.frame_bytes());
            Info::ulong(frame.map_err(|cause| error!(CL_OUT_OF_RESOURCES, "{cause}"))?)
        }
        CL_KERNEL_GLOBAL_WORK_SIZE => {
            bail!(CL_INVALID_VALUE, "only a built-in kernel has a fixed global size")
        }
        _ => return Err(unknown_query(name)),
    })
}
