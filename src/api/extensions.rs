//! The functions of extensions, which applications ask for by name.

use std::ffi::c_void;

use opencl_sys::*;

use super::boundary::entry_point;
use super::command_buffer::SyncPoints;
use super::references::{release, retain};
use super::{
    command_buffer, icd, image_transfer, kernel, launch, mutable_dispatch, shared, transfer, unified,
};
use crate::object::command_buffer::CommandBuffer;

/// Each row is an [`entry_point!`], with the type that gives it its parameters.
macro_rules! by_name {
    ($wanted:expr; $($in_shortage:ident $name:ident as $type:ty => $($function:ident)::+ $(<$kind:ty>)? ($($inputs:tt)*) $(-> $($output:ident)+)?;)*) => {
        match $wanted {
            $(stringify!($name) => {
                let function: $type = entry_point!($in_shortage $name, $($function)::+ $(::<$kind>)?, ($($inputs)*) $(-> $($output)+)?);
                function.map(|function| function as *mut c_void)
            })*
            _ => None,
        }
    };
}

pub fn find(name: &str) -> Option<*mut c_void> {
    by_name! { name;
        Admit clIcdGetFunctionAddressForPlatformKHR as clIcdGetFunctionAddressForPlatformKHR_t =>
            icd::dispatched_address(platform, name);
        Refuse clIcdSetPlatformDispatchDataKHR as clIcdSetPlatformDispatchDataKHR_t =>
            icd::set_dispatch_data(platform, data);

        Admit clGetKernelSuggestedLocalWorkSizeKHR as clGetKernelSuggestedLocalWorkSizeKHR_t =>
            launch::suggest_local_size(queue, kernel, dimensions offset global local);
        Refuse clSetKernelArgDevicePointerEXT as clSetKernelArgDevicePointerEXT_t =>
            kernel::set_address_argument(kernel, index, address);

        Refuse clHostMemAllocINTEL as clHostMemAllocINTEL_t =>
            unified::on_host(context, properties, size, alignment) -> code;
        Refuse clDeviceMemAllocINTEL as clDeviceMemAllocINTEL_t =>
            unified::on_device(context, device, properties, size, alignment) -> code;
        Refuse clSharedMemAllocINTEL as clSharedMemAllocINTEL_t =>
            unified::on_both(context, device, properties, size, alignment) -> code;
        Admit clMemFreeINTEL as clMemFreeINTEL_t => unified::free(context, address);
        Admit clMemBlockingFreeINTEL as clMemBlockingFreeINTEL_t => unified::wait_and_free(context, address);
        Admit clGetMemAllocInfoINTEL as clGetMemAllocInfoINTEL_t =>
            unified::info(context, address, name) -> room value size;
        Refuse clSetKernelArgMemPointerINTEL as clSetKernelArgMemPointerINTEL_t =>
            kernel::set_shared_argument(kernel, index, address);
        Refuse clEnqueueMemFillINTEL as clEnqueueMemFillINTEL_t =>
            unified::fill(queue, address, pattern pattern_size, size, waits wait_list event);
        Refuse clEnqueueMemsetINTEL as clEnqueueMemsetINTEL_t =>
            unified::set_bytes(queue, address, value, size, waits wait_list event);
        Refuse clEnqueueMemcpyINTEL as clEnqueueMemcpyINTEL_t =>
            unified::copy(queue, blocking, target, source, size, waits wait_list event);
        Refuse clEnqueueMigrateMemINTEL as clEnqueueMigrateMemINTEL_t =>
            unified::migrate(queue, address, size, flags, waits wait_list event);
        Refuse clEnqueueMemAdviseINTEL as clEnqueueMemAdviseINTEL_t =>
            unified::advise(queue, address, size, advice, waits wait_list event);

        Refuse clCreateCommandBufferKHR as clCreateCommandBufferKHR_t =>
            command_buffer::create(count queues, properties) -> code;
        Admit clRetainCommandBufferKHR as clRetainCommandBufferKHR_t => retain<CommandBuffer>(commands);
        Admit clReleaseCommandBufferKHR as clReleaseCommandBufferKHR_t => release<CommandBuffer>(commands);
        Refuse clFinalizeCommandBufferKHR as clFinalizeCommandBufferKHR_t => command_buffer::finalize(commands);
        Refuse clEnqueueCommandBufferKHR as clEnqueueCommandBufferKHR_t =>
            command_buffer::enqueue(count queues, commands, waits wait_list event);
        Admit clGetCommandBufferInfoKHR as clGetCommandBufferInfoKHR_t =>
            command_buffer::info(commands, name) -> room value size;
        Refuse clUpdateMutableCommandsKHR as clUpdateMutableCommandsKHR_t =>
            mutable_dispatch::update(commands, count types configs);
        Admit clGetMutableCommandInfoKHR as clGetMutableCommandInfoKHR_t =>
            mutable_dispatch::info(command, name) -> room value size;

        Admit clCommandBarrierWithWaitListKHR as clCommandBarrierWithWaitListKHR_t =>
            command_buffer::barrier(commands queue properties, waits points point handle);
        Refuse clCommandNDRangeKernelKHR as clCommandNDRangeKernelKHR_t => command_buffer::launch(
            commands queue properties, kernel, dimensions offset global local, waits points point handle);
        Refuse clCommandCopyBufferKHR as clCommandCopyBufferKHR_t => transfer::copy<SyncPoints>(
            commands queue properties, source, target, offset, target_offset, size, waits points point handle);
        Refuse clCommandCopyBufferRectKHR as clCommandCopyBufferRectKHR_t => transfer::copy_rect<SyncPoints>(
            commands queue properties, source, target,
            origin target_origin region row slice target_row target_slice, waits points point handle);
        Refuse clCommandFillBufferKHR as clCommandFillBufferKHR_t => transfer::fill<SyncPoints>(
            commands queue properties, buffer, pattern pattern_size, offset, size, waits points point handle);
        Refuse clCommandCopyImageKHR as clCommandCopyImageKHR_t => image_transfer::copy<SyncPoints>(
            commands queue properties, source, target, origin, target_origin region, waits points point handle);
        Refuse clCommandCopyImageToBufferKHR as clCommandCopyImageToBufferKHR_t =>
            image_transfer::copy_to_buffer<SyncPoints>(
                commands queue properties, image, buffer, origin region, offset, waits points point handle);
        Refuse clCommandCopyBufferToImageKHR as clCommandCopyBufferToImageKHR_t =>
            image_transfer::copy_from_buffer<SyncPoints>(
                commands queue properties, buffer, image, offset, origin region, waits points point handle);
        Refuse clCommandFillImageKHR as clCommandFillImageKHR_t => image_transfer::fill<SyncPoints>(
            commands queue properties, image, color, origin region, waits points point handle);
        Refuse clCommandSVMMemcpyKHR as clCommandSVMMemcpyKHR_t => shared::copy<SyncPoints>(
            commands queue properties, target, source, size, waits points point handle);
        Refuse clCommandSVMMemFillKHR as clCommandSVMMemFillKHR_t => shared::fill<SyncPoints>(
            commands queue properties, address, pattern pattern_size, size, waits points point handle);
    }
}
