//! Checks for launching kernels.

use std::ffi::c_void;
use std::sync::Arc;

use ferrocl_abi::MAX_GROUP_SIZE;
use ferrocl_abi::signature::Signature;
use opencl_sys::cl_uint;

use super::context::owns;
use crate::cpu::{self, NdRange};
use crate::error::{Result, bail, ensure};
use crate::object::kernel::Kernel;
use crate::object::queue::Queue;

pub fn dimensions(work_dim: cl_uint) -> Result<()> {
    ensure!((1..=3).contains(&work_dim), CL_INVALID_WORK_DIMENSION, "{work_dim} is not from 1 to 3");
    Ok(())
}

/// Checks a launch for which a local size is to be suggested.
pub fn suggestion<'a>(queue: &Queue, kernel: &'a Kernel, range: NdRange) -> Result<&'a Arc<cpu::Kernel>> {
    // The range need not suit a required size, which is the answer in any case.
    let function = function(queue, kernel, NdRange { global_size: [0; 3], ..range })?;
    extent(&range)?;
    ensure!(!range.global_size.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    ensure!(kernel.has_all_arguments(), CL_INVALID_KERNEL_ARGS, "an argument has not been set");
    Ok(function)
}

/// The offset of the place where a native kernel's argument block takes an address.
pub fn native_place(block: &[u8], place: *const c_void) -> Result<usize> {
    let (offset, size) = (place.addr().wrapping_sub(block.as_ptr().addr()), block.len());
    let is_inside = size.saturating_sub(offset) >= size_of::<usize>();
    ensure!(is_inside, CL_INVALID_VALUE, "{place:?} lies outside the {size} bytes at {:?}", block.as_ptr());
    Ok(offset)
}

/// Checks all of a launch but its arguments, which the kernel checks under its lock.
pub fn function<'a>(queue: &Queue, kernel: &'a Kernel, range: NdRange) -> Result<&'a Arc<cpu::Kernel>> {
    owns(&queue.context, kernel)?;
    let Some(function) = kernel.function_for(&queue.device) else {
        bail!(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the queue's device");
    };
    extent(&range)?;
    local_size(function.signature(), &range)?;
    Ok(function)
}

fn extent(&NdRange { offset, global_size: size, .. }: &NdRange) -> Result<()> {
    let ids_fit = (0..3).all(|dim| offset[dim].checked_add(size[dim]).is_some());
    ensure!(ids_fit, CL_INVALID_GLOBAL_OFFSET, "offset {offset:?} and size {size:?} exceed size_t");
    let is_countable = size.contains(&0) || size.into_iter().try_fold(1, u64::checked_mul).is_some();
    ensure!(is_countable, CL_INVALID_GLOBAL_WORK_SIZE, "the work-items of {size:?} exceed size_t");
    Ok(())
}

fn local_size(signature: &Signature, range: &NdRange) -> Result<()> {
    const LIMIT: u64 = MAX_GROUP_SIZE as u64;
    let required = signature.required_local_size.map(|size| size.map(u64::from));
    let Some(local) = range.given_size(signature) else { return Ok(()) };
    if let Some(required) = required {
        ensure!(
            local == required,
            CL_INVALID_WORK_GROUP_SIZE,
            "the kernel requires {required:?}, not {local:?}"
        );
    }
    let sides_fit = local.iter().all(|&side| side <= LIMIT);
    ensure!(sides_fit, CL_INVALID_WORK_ITEM_SIZE, "a side of group {local:?} exceeds {LIMIT}");
    let global = range.global_size;
    if global.contains(&0) {
        return Ok(());
    }
    let items: u64 = local.iter().product();
    let fits = (1..=LIMIT).contains(&items);
    ensure!(
        fits,
        CL_INVALID_WORK_GROUP_SIZE,
        "group {local:?} has {items} work-items, not from 1 to {LIMIT}"
    );
    let sub_groups = items.div_ceil(signature.sub_group_size().into());
    if let Some(required) = signature.required_sub_groups {
        ensure!(
            sub_groups == required.into(),
            CL_INVALID_WORK_GROUP_SIZE,
            "the kernel requires {required} sub-groups, not {sub_groups}"
        );
    }
    let covers = signature.allows_partial_groups || range.is_divided_by(local);
    ensure!(covers, CL_INVALID_WORK_GROUP_SIZE, "group {local:?} does not divide the range {global:?}");
    Ok(())
}
