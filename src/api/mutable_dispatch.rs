//! Entry points of `cl_khr_command_buffer_mutable_dispatch`.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use super::argument::Argument;
use super::command_buffer;
use super::info::{Info, unknown_query};
use super::launch::read_sizes;
use crate::cpu::NdRange;
use crate::error::{Result, code};
use crate::object::command_buffer::{Change, CommandBuffer, Dispatch, Setup};
use crate::object::kernel::{Binding, ExecutionInfo, Kernel};
use crate::validate;
use crate::validate::list::List;

/// The application's lists of changes, which are read only once the command buffer has been checked.
pub struct Configs(List<cl_command_buffer_update_type_khr>, List<*const c_void>);

type RawConfigs = (cl_uint, *const cl_command_buffer_update_type_khr, *mut *const c_void);

impl Argument<RawConfigs> for Configs {
    unsafe fn from_raw((count, types, configs): RawConfigs) -> Result<Self> {
        // SAFETY: the caller's promise, which also covers what the configurations point to.
        unsafe { Ok(Self(List::from_raw((count, types))?, List::from_raw((count, configs))?)) }
    }
}

impl Configs {
    fn changes(&self) -> Result<Vec<Change>> {
        let code = code!(CL_INVALID_VALUE);
        let pairs = self
            .0
            .optional("list of types", code)?
            .iter()
            .zip(self.1.optional("list of configurations", code)?);
        let change = |(&kind, &config): (&cl_uint, &*const c_void)| {
            let config = validate::mutable_dispatch::config(kind, config)?;
            // SAFETY: promised to `from_raw`.
            unsafe { read_change(&*config) }
        };
        pairs.map(change).collect()
    }
}

/// # Safety
///
/// The pointers in `config` are null or valid.
unsafe fn read_change(config: &cl_mutable_dispatch_config_khr) -> Result<Change> {
    let dispatch = validate::mutable_dispatch::configured(config)?;
    let work_dim = dispatch.setup().range.work_dim;
    // SAFETY: the caller's promise.
    unsafe {
        Ok(Change {
            bindings: read_bindings(&dispatch.definition.kernel, config)?,
            infos: read_infos(config)?,
            offset: read_sizes(work_dim, config.global_work_offset, 0),
            global_size: read_sizes(work_dim, config.global_work_size, 1),
            local_size: read_sizes(work_dim, config.local_work_size, 1),
            dispatch,
        })
    }
}

/// # Safety
///
/// That of [`read_change`].
unsafe fn read_bindings(
    kernel: &Kernel,
    config: &cl_mutable_dispatch_config_khr,
) -> Result<Vec<(cl_uint, Binding)>> {
    // SAFETY: the caller's promise.
    let (values, addresses) = unsafe {
        (
            List::from_raw((config.num_args, config.arg_list))?,
            List::from_raw((config.num_svm_args, config.arg_svm_list))?,
        )
    };
    // SAFETY: as above.
    let bytes = |size, value: *const c_void| unsafe { List::<u8>::new(size, value.cast()) };
    let (code, mut bindings) = (code!(CL_INVALID_VALUE), Vec::new());
    for &cl_mutable_dispatch_arg_khr { arg_index, arg_size, arg_value } in
        values.optional("list of arguments", code)?
    {
        bindings
            .push((arg_index, validate::kernel::binding(kernel, arg_index, &bytes(arg_size, arg_value))?));
    }
    for &cl_mutable_dispatch_arg_khr { arg_index, arg_value, .. } in
        addresses.optional("list of addresses", code)?
    {
        bindings.push((
            arg_index,
            validate::kernel::address_binding(kernel, arg_index, arg_value.expose_provenance())?,
        ));
    }
    Ok(bindings)
}

/// # Safety
///
/// That of [`read_change`].
unsafe fn read_infos(config: &cl_mutable_dispatch_config_khr) -> Result<Vec<ExecutionInfo>> {
    // SAFETY: the caller's promise.
    let infos = unsafe { List::from_raw((config.num_exec_infos, config.exec_info_list))? };
    let check = |info: &cl_mutable_dispatch_exec_info_khr| {
        // SAFETY: as above.
        let value = unsafe { List::new(info.param_value_size, info.param_value.cast()) };
        validate::kernel::execution_info(info.param_name, &value)
    };
    infos.optional("list of information", code!(CL_INVALID_VALUE))?.iter().map(check).collect()
}

/// Changes are made to copies, so an error leaves every launch as it was.
pub fn update(buffer: Arc<CommandBuffer>, configs: Configs) -> Result<()> {
    validate::mutable_dispatch::can_be_updated(&buffer)?;
    let changes = configs.changes()?;
    changes
        .iter()
        .try_for_each(|change| validate::mutable_dispatch::belongs_to(&buffer, &change.dispatch))?;
    let prepare = |(dispatch, draft): (Arc<Dispatch>, Setup)| {
        let prepared = command_buffer::prepare(&buffer, dispatch.definition.updatable, draft)?;
        validate::mutable_dispatch::keeps_uniformity(&buffer, &dispatch.setup(), &prepared.setup)?;
        Ok((dispatch, prepared))
    };
    buffer.update(Change::drafts(changes).map(prepare).collect::<Result<Vec<_>>>()?);
    Ok(())
}

pub fn info(dispatch: Arc<Dispatch>, name: cl_mutable_command_info_khr) -> Result<Info> {
    let buffer = validate::mutable_dispatch::buffer_of(&dispatch)?;
    let NdRange { work_dim, offset, global_size, local_size } = dispatch.setup().range;
    let sizes = |sizes: [u64; 3]| Info::ulongs(sizes.into_iter().take(work_dim as usize));
    Ok(match name {
        CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR => Info::handle(&buffer.queue),
        CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR => Info::handle(&buffer),
        CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR => Info::uint(CL_COMMAND_NDRANGE_KERNEL),
        CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR => {
            Info::ulongs(dispatch.definition.properties.iter().copied())
        }
        CL_MUTABLE_DISPATCH_KERNEL_KHR => Info::handle(&dispatch.definition.kernel),
        CL_MUTABLE_DISPATCH_DIMENSIONS_KHR => Info::uint(work_dim),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR => sizes(offset),
        CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR => sizes(global_size),
        CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR => sizes(local_size.unwrap_or_default()),
        _ => return Err(unknown_query(name)),
    })
}
