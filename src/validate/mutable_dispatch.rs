//! Checks for updating and querying recorded launches.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use crate::error::{Result, ensure, error};
use crate::object::command_buffer::{BufferFlags, CommandBuffer, Dispatch, Fields, Setup, Stage};
use crate::object::handle;

pub fn can_be_updated(buffer: &CommandBuffer) -> Result<()> {
    ensure!(
        buffer.stage() != Stage::Recording,
        CL_INVALID_OPERATION,
        "the command buffer is still recording"
    );
    let is_mutable = buffer.options.flags.contains(BufferFlags::MUTABLE);
    ensure!(is_mutable, CL_INVALID_OPERATION, "the command buffer was not made mutable");
    Ok(())
}

pub fn config(
    kind: cl_command_buffer_update_type_khr,
    config: *const c_void,
) -> Result<*const cl_mutable_dispatch_config_khr> {
    let is_known = kind == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR && !config.is_null();
    ensure!(is_known, CL_INVALID_VALUE, "{config:?} of type {kind} is not a configuration");
    Ok(config.cast())
}

/// The launch that a configuration names, if it may change what the configuration gives.
pub fn configured(config: &cl_mutable_dispatch_config_khr) -> Result<Arc<Dispatch>> {
    let dispatch = handle::resolve::<Dispatch>(config.command)?;
    let (work_dim, given) = (dispatch.setup().range.work_dim, config.work_dim);
    ensure!(
        [0, work_dim].contains(&given),
        CL_INVALID_OPERATION,
        "the launch has {work_dim} dimensions, not {given}"
    );
    let fixed = fields_of(config) - dispatch.definition.updatable;
    ensure!(fixed.is_empty(), CL_INVALID_OPERATION, "the launch was recorded with fixed {fixed:?}");
    Ok(dispatch)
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

pub fn belongs_to(buffer: &Arc<CommandBuffer>, dispatch: &Dispatch) -> Result<()> {
    let is_ours = dispatch.buffer.as_ptr() == Arc::as_ptr(buffer);
    ensure!(is_ours, CL_INVALID_MUTABLE_COMMAND_KHR, "a command is of another command buffer");
    Ok(())
}

pub fn keeps_uniformity(buffer: &CommandBuffer, old: &Setup, new: &Setup) -> Result<()> {
    let is_uniform = |Setup { kernel, range }: &Setup| {
        let local = range.given_size(kernel.signature_for(&buffer.queue.device));
        range.global_size.contains(&0) || local.is_none_or(|local| range.is_divided_by(local))
    };
    ensure!(
        is_uniform(new) == is_uniform(old),
        CL_INVALID_OPERATION,
        "the groups of the range {:?} must stay {}uniform",
        new.range.global_size,
        if is_uniform(old) { "" } else { "non-" }
    );
    Ok(())
}

pub fn buffer_of(dispatch: &Dispatch) -> Result<Arc<CommandBuffer>> {
    let released = || error!(CL_INVALID_MUTABLE_COMMAND_KHR, "the command's buffer has been released");
    dispatch.buffer.upgrade().ok_or_else(released)
}
