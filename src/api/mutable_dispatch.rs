//! Entry points of `cl_khr_command_buffer_mutable_dispatch`.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use super::argument::Argument;
use super::info::{Info, unknown_query};
use super::launch::read_sizes;
use crate::cpu::NdRange;
use crate::error::{Result, bail, code, ensure};
use crate::object::command_buffer::{BufferFlags, CommandBuffer, Dispatch, Fields, Setup, Stage};
use crate::object::handle;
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
            let is_known = kind == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
            ensure!(
                is_known && !config.is_null(),
                { code },
                "{config:?} of type {kind} is not a configuration"
            );
            // SAFETY: promised to `from_raw`.
            unsafe { Change::read(&*config.cast()) }
        };
        pairs.map(change).collect()
    }
}

/// What one configuration changes.
struct Change {
    dispatch: Arc<Dispatch>,
    bindings: Vec<(cl_uint, Binding)>,
    infos: Vec<ExecutionInfo>,
    offset: Option<[u64; 3]>,
    global_size: Option<[u64; 3]>,
    local_size: Option<[u64; 3]>,
}

impl Change {
    /// # Safety
    ///
    /// The pointers in `config` are null or valid.
    unsafe fn read(config: &cl_mutable_dispatch_config_khr) -> Result<Self> {
        let dispatch = handle::resolve::<Dispatch>(config.command)?;
        let (work_dim, given) = (dispatch.setup().range.work_dim, config.work_dim);
        ensure!(
            [0, work_dim].contains(&given),
            CL_INVALID_OPERATION,
            "the launch has {work_dim} dimensions, not {given}"
        );
        let fixed = fields_of(config) - dispatch.definition.updatable;
        ensure!(fixed.is_empty(), CL_INVALID_OPERATION, "the launch was recorded with fixed {fixed:?}");
        // SAFETY: the caller's promise.
        unsafe {
            Ok(Self {
                bindings: read_bindings(&dispatch.definition.kernel, config)?,
                infos: read_infos(config)?,
                offset: read_sizes(work_dim, config.global_work_offset, 0),
                global_size: read_sizes(work_dim, config.global_work_size, 1),
                local_size: read_sizes(work_dim, config.local_work_size, 1),
                dispatch,
            })
        }
    }

    fn apply(self, Setup { kernel, range }: &mut Setup) {
        self.bindings.into_iter().for_each(|(index, binding)| kernel.bind(index as usize, binding));
        self.infos.into_iter().for_each(|info| kernel.declare(info));
        *range = NdRange {
            offset: self.offset.unwrap_or(range.offset),
            global_size: self.global_size.unwrap_or(range.global_size),
            local_size: self.local_size.or(range.local_size),
            ..*range
        };
    }
}

fn fields_of(config: &cl_mutable_dispatch_config_khr) -> Fields {
    let given = [
        (Fields::GLOBAL_OFFSET, !config.global_work_offset.is_null()),
        (Fields::GLOBAL_SIZE, !config.global_work_size.is_null()),
        (Fields::LOCAL_SIZE, !config.local_work_size.is_null()),
        (Fields::ARGUMENTS, config.num_args > 0 || config.num_svm_args > 0),
        (Fields::EXECUTION_INFO, config.num_exec_infos > 0),
    ];
    given.into_iter().filter_map(|(field, is_given)| is_given.then_some(field)).collect()
}

/// # Safety
///
/// That of [`Change::read`].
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
        let argument = validate::kernel::argument(kernel, arg_index)?;
        bindings
            .push((arg_index, validate::kernel::address_binding(argument, arg_value.expose_provenance())?));
    }
    Ok(bindings)
}

/// # Safety
///
/// That of [`Change::read`].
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
    ensure!(
        buffer.stage() != Stage::Recording,
        CL_INVALID_OPERATION,
        "the command buffer is still recording"
    );
    let is_mutable = buffer.options.flags.contains(BufferFlags::MUTABLE);
    ensure!(is_mutable, CL_INVALID_OPERATION, "the command buffer was not made mutable");
    let mut drafts = BTreeMap::new();
    for change in configs.changes()? {
        let dispatch = change.dispatch.clone();
        let is_ours = dispatch.buffer.as_ptr() == Arc::as_ptr(&buffer);
        ensure!(is_ours, CL_INVALID_MUTABLE_COMMAND_KHR, "a command is of another command buffer");
        let (_, draft) = drafts.entry(dispatch.position).or_insert_with(|| {
            let Setup { kernel, range } = dispatch.setup();
            (dispatch, Setup { kernel: kernel.duplicate(), range })
        });
        change.apply(draft);
    }
    let plan = |(dispatch, draft): (Arc<Dispatch>, Setup)| {
        validate::command_buffer::update(&buffer, &dispatch, draft).map(|plan| (dispatch, plan))
    };
    buffer.update(drafts.into_values().map(plan).collect::<Result<Vec<_>>>()?);
    Ok(())
}

pub fn info(dispatch: Arc<Dispatch>, name: cl_mutable_command_info_khr) -> Result<Info> {
    let Some(buffer) = dispatch.buffer.upgrade() else {
        bail!(CL_INVALID_MUTABLE_COMMAND_KHR, "the command's buffer has been released");
    };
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
