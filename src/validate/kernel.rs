//! Checks for the arguments of kernels.

use std::sync::Arc;

use ferrocl_abi::signature::{Argument, ArgumentKind};
use opencl_sys::*;
use smallvec::SmallVec;

use super::list::List;
use super::{image, memory};
use crate::error::{Result, bail, ensure, error};
use crate::object::device::Device;
use crate::object::handle::{self, RawHandle};
use crate::object::kernel::{Binding, ExecutionInfo, Kernel};
use crate::object::memory::Memory;
use crate::object::sampler::Sampler;

pub fn argument(kernel: &Kernel, index: cl_uint) -> Result<&Argument> {
    let arguments = &kernel.signature().arguments;
    let missing =
        || error!(CL_INVALID_ARG_INDEX, "the kernel has {} arguments, so no {index}", arguments.len());
    arguments.get(index as usize).ok_or_else(missing)
}

/// Checks the argument that is to get a buffer's device address.
pub fn global_argument(kernel: &Kernel, index: cl_uint) -> Result<()> {
    let Argument { name, kind, .. } = argument(kernel, index)?;
    ensure!(
        *kind == ArgumentKind::Global,
        CL_INVALID_ARG_INDEX,
        "`{name}` is not a pointer to global memory"
    );
    Ok(())
}

/// Every binary describes its arguments, but a program from source shows them only if its build asked for it.
pub fn shows_arguments(kernel: &Kernel) -> Result<()> {
    let option = "-cl-kernel-arg-info";
    let is_hidden = kernel.program.source().is_some() && !kernel.program.was_built_with(option);
    ensure!(!is_hidden, CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without {option}");
    Ok(())
}

pub fn binding(kernel: &Kernel, index: cl_uint, value: &List<u8>) -> Result<Binding> {
    let argument @ Argument { name, .. } = argument(kernel, index)?;
    let within_limit = |size: u64| {
        let limit = kernel.size_limits.get(&index).copied().unwrap_or(u64::MAX);
        ensure!(
            size <= limit,
            CL_MAX_SIZE_RESTRICTION_EXCEEDED,
            "`{name}` takes at most {limit} bytes, not {size}"
        );
        Ok(())
    };
    match argument.kind {
        ArgumentKind::Integer | ArgumentKind::Value => {
            match sized(argument, value, argument.size as usize)? {
                Some(bytes) => Ok(Binding::Bytes(SmallVec::from_slice(bytes))),
                None => bail!(CL_INVALID_ARG_VALUE, "the value of `{name}` is null"),
            }
        }
        ArgumentKind::Global | ArgumentKind::Constant => match handle_in(argument, value)? {
            raw if raw.is_null() => Ok(Binding::Null),
            raw => {
                let buffer = handle::resolve::<Memory>(raw)?;
                memory::buffer(&kernel.program.context, &buffer)?;
                within_limit(buffer.size as u64)?;
                Ok(Binding::Memory(Arc::downgrade(&buffer)))
            }
        },
        ArgumentKind::Local => {
            ensure!(value.is_null(), CL_INVALID_ARG_VALUE, "`{name}` is local, and takes only a size");
            within_limit(value.count() as u64)?;
            Ok(Binding::Local(value.count() as u64))
        }
        ArgumentKind::Image(kind, access) => {
            let image = handle::resolve::<Memory>(handle_in(argument, value)?)?;
            image::argument(&kernel.program.context, &image, kind, access)?;
            Ok(Binding::Memory(Arc::downgrade(&image)))
        }
        ArgumentKind::Sampler => {
            let sampler = handle::resolve::<Sampler>(handle_in(argument, value)?)?;
            Ok(Binding::Bytes(SmallVec::from_slice(&sampler.modes.bits.to_ne_bytes())))
        }
    }
}

pub fn address_binding(kernel: &Kernel, index: cl_uint, address: usize) -> Result<Binding> {
    let Argument { name, kind, .. } = argument(kernel, index)?;
    let is_pointer = matches!(kind, ArgumentKind::Global | ArgumentKind::Constant);
    ensure!(is_pointer, CL_INVALID_ARG_VALUE, "`{name}` is not a pointer to global or constant memory");
    Ok(if address == 0 { Binding::Null } else { Binding::Address(address) })
}

/// Checks a list of what else a kernel may reach. Kernels reach all memory whatever it says.
pub fn execution_info(name: cl_kernel_exec_info, value: &List<u8>) -> Result<ExecutionInfo> {
    let size = value.count();
    let is_sized = match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS
        | CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL
        | CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT => size.is_multiple_of(size_of::<usize>()),
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
        | CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL..=CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => {
            size == size_of::<cl_bool>()
        }
        _ => bail!(CL_INVALID_VALUE, "{name:#x} is no information for a kernel's execution"),
    };
    ensure!(is_sized, CL_INVALID_VALUE, "{size} bytes do not suit {name:#x}");
    ensure!(size == 0 || !value.is_null(), CL_INVALID_VALUE, "the value of {size} bytes is null");
    Ok(ExecutionInfo { is_indirect: value.items().unwrap_or_default().iter().any(|&byte| byte != 0) })
}

/// The handle that `value` points to. Null if `value` itself is.
fn handle_in(argument: &Argument, value: &List<u8>) -> Result<RawHandle> {
    let bytes = sized(argument, value, size_of::<RawHandle>())?.and_then(<[u8]>::first_chunk);
    Ok(bytes.copied().map_or(0, usize::from_ne_bytes) as RawHandle)
}

fn sized<'a>(argument: &Argument, value: &'a List<u8>, size: usize) -> Result<Option<&'a [u8]>> {
    let (Argument { name, type_name, .. }, given) = (argument, value.count());
    ensure!(given == size, CL_INVALID_ARG_SIZE, "`{type_name} {name}` takes {size} bytes, not {given}");
    Ok(value.items())
}

/// The device that a query is about, which may be left out if the kernel has only one.
pub fn device(kernel: &Kernel, device: Option<Arc<Device>>) -> Result<Arc<Device>> {
    match (device, &kernel.program.devices[..]) {
        (Some(device), devices) => super::device::among(devices, &device).map(|_| device),
        (None, [only]) => Ok(only.clone()),
        (None, devices) => {
            bail!(CL_INVALID_DEVICE, "the device is null, and the kernel has {}", devices.len())
        }
    }
}

/// The product of a query's input, which holds from one to `most` sizes.
pub fn input_product(input: &List<u8>, most: usize) -> Result<usize> {
    match input.required("input")?.as_chunks() {
        (sizes, []) if sizes.len() <= most => {
            Ok(sizes.iter().map(|&size| usize::from_ne_bytes(size)).fold(1, usize::saturating_mul))
        }
        _ => bail!(CL_INVALID_VALUE, "an input of {} bytes is not up to {most} sizes", input.count()),
    }
}
