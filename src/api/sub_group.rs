//! `clGetKernelSubGroupInfo`.

use std::sync::Arc;

use ferrocl_abi::MAX_GROUP_SIZE;
use opencl_sys::*;

use super::info::{Info, unknown_query};
use crate::error::Result;
use crate::object::device::Device;
use crate::object::kernel::Kernel;
use crate::validate;
use crate::validate::kernel::input_product;
use crate::validate::list::List;

pub fn info(
    kernel: Arc<Kernel>,
    device: Option<Arc<Device>>,
    name: cl_kernel_sub_group_info,
    input: List<u8>,
) -> Result<Info> {
    let signature = kernel.signature_for(&*validate::kernel::device(&kernel, device)?);
    let size = signature.sub_group_size() as usize;
    Ok(match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => input_product(&input, 3).map(|_| Info::size(size))?,
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => Info::size(input_product(&input, 3)?.div_ceil(size)),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            Info::Dimensions(match input_product(&input, 1)?.saturating_mul(size) {
                items @ 1..=MAX_GROUP_SIZE => [items, 1, 1],
                _ => [0; 3],
            })
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => Info::size(MAX_GROUP_SIZE / size),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => Info::size(signature.required_sub_groups.unwrap_or(0) as usize),
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
            Info::size(signature.required_sub_group_size.unwrap_or(0) as usize)
        }
        _ => return Err(unknown_query(name)),
    })
}
