//! The table through which the loader calls the driver. Every slot is filled.

use std::ffi::c_void;

use opencl_sys::cl_icd::cl_icd_dispatch;

use super::boundary::entry_point;
use super::enqueue::Links;
use super::references::{release, retain};
use super::{
    absent, build, context, device, device_info, event, icd, image, image_transfer, kernel, launch, memory,
    platform, program, queue, sampler, shared, sub_group, transfer,
};
use crate::object::context::Context;
use crate::object::device::Device;
use crate::object::event::Event;
use crate::object::kernel::Kernel;
use crate::object::memory::Memory;
use crate::object::platform::Platform;
use crate::object::program::Program;
use crate::object::queue::Queue;
use crate::object::sampler::Sampler;

/// Each row is an [`entry_point!`], which explains the notation.
macro_rules! table {
    ($($name:ident => $($function:ident)::+ $(<$kind:ty>)? ($($inputs:tt)*) $(-> $($output:ident)+)?;)*) => {
        pub static DISPATCH: cl_icd_dispatch = cl_icd_dispatch {
            $($name: entry_point!($name, $($function)::+ $(::<$kind>)?, ($($inputs)*) $(-> $($output)+)?),)*
        };

        pub fn find(name: &str) -> Option<*mut c_void> {
            match name {
                $(stringify!($name) => DISPATCH.$name.map(|function| function as *mut c_void),)*
                _ => None,
            }
        }
    };
}

table! {
    // The platform
    clGetPlatformIDs => platform::list(room platforms count);
    clGetPlatformInfo => platform::info(platform, name) -> room value size;
    clUnloadCompiler => platform::unload_any_compiler();
    clUnloadPlatformCompiler => platform::unload_compiler(platform);
    clGetExtensionFunctionAddress => icd::function_address(name);
    clGetExtensionFunctionAddressForPlatform => icd::platform_function_address(platform, name);

    // Devices
    clGetDeviceIDs => device::list(platform, device_type, room devices count);
    clGetDeviceInfo => device_info::info(device, name) -> room value size;
    clCreateSubDevices => device::partition(device, properties, room devices count);
    clRetainDevice => retain<Device>(device);
    clReleaseDevice => release<Device>(device);
    clGetHostTimer => device::host_timer(device, host_time);
    clGetDeviceAndHostTimer => device::both_timers(device, device_time, host_time);

    // Contexts
    clCreateContext => context::create(properties, count devices, notify data) -> code;
    clCreateContextFromType => context::create_from_type(properties, device_type, notify data) -> code;
    clRetainContext => retain<Context>(context);
    clReleaseContext => release<Context>(context);
    clGetContextInfo => context::info(context, name) -> room value size;
    clSetContextDestructorCallback => context::add_destructor(context, notify data);

    // Queues
    clCreateCommandQueue => queue::create(context, device, flags) -> code;
    clCreateCommandQueueWithProperties => queue::create_with_properties(context, device, properties) -> code;
    clRetainCommandQueue => retain<Queue>(queue);
    clReleaseCommandQueue => release<Queue>(queue);
    clGetCommandQueueInfo => queue::info(queue, name) -> room value size;
    clSetCommandQueueProperty => queue::set_property(queue, flags enable old_flags);
    clFlush => queue::flush(queue);
    clFinish => queue::finish(queue);
    clEnqueueMarkerWithWaitList => queue::marker(queue, waits wait_list event);
    clEnqueueBarrierWithWaitList => queue::barrier(queue, waits wait_list event);
    clEnqueueMarker => queue::legacy_marker(queue, event);
    clEnqueueBarrier => queue::legacy_barrier(queue);
    clEnqueueWaitForEvents => queue::wait_for_events(queue, count events);

    // Events
    clCreateUserEvent => event::create_user(context) -> code;
    clSetUserEventStatus => event::set_user_status(event, status);
    clRetainEvent => retain<Event>(event);
    clReleaseEvent => release<Event>(event);
    clWaitForEvents => event::wait(count events);
    clSetEventCallback => event::add_callback(event, status, notify data);
    clGetEventInfo => event::info(event, name) -> room value size;
    clGetEventProfilingInfo => event::profiling_info(event, name) -> room value size;

    // Memory objects
    clCreateBuffer => memory::create_buffer(context, flags, size, host) -> code;
    clCreateBufferWithProperties =>
        memory::create_buffer_with_properties(context, properties, flags, size, host) -> code;
    clCreateSubBuffer => memory::create_sub_buffer(buffer, flags, create_type region) -> code;
    clRetainMemObject => retain<Memory>(memory);
    clReleaseMemObject => release<Memory>(memory);
    clGetMemObjectInfo => memory::info(memory, name) -> room value size;
    clSetMemObjectDestructorCallback => memory::add_destructor(memory, notify data);
    clEnqueueMapBuffer =>
        memory::map_buffer(queue, buffer, blocking, flags, offset, size, waits wait_list event) -> code;
    clEnqueueUnmapMemObject => memory::unmap(queue, memory, address, waits wait_list event);
    clEnqueueMigrateMemObjects => memory::migrate(queue, count objects, flags, waits wait_list event);

    // Transfers
    clEnqueueReadBuffer => transfer::read(queue, buffer, blocking, offset, size, host, waits wait_list event);
    clEnqueueWriteBuffer =>
        transfer::write(queue, buffer, blocking, offset, size, host, waits wait_list event);
    clEnqueueCopyBuffer =>
        transfer::copy<Links>(queue, source, target, source_offset, target_offset, size, waits wait_list event);
    clEnqueueFillBuffer =>
        transfer::fill<Links>(queue, buffer, pattern pattern_size, offset, size, waits wait_list event);
    clEnqueueReadBufferRect => transfer::read_rect(queue, buffer, blocking,
        origin host_origin region row slice host_row host_slice, host, waits wait_list event);
    clEnqueueWriteBufferRect => transfer::write_rect(queue, buffer, blocking,
        origin host_origin region row slice host_row host_slice, host, waits wait_list event);
    clEnqueueCopyBufferRect => transfer::copy_rect<Links>(queue, source, target,
        origin target_origin region row slice target_row target_slice, waits wait_list event);

    // Images and samplers
    clCreateImage => image::create(context, flags, format, description, host) -> code;
    clCreateImageWithProperties =>
        image::create_with_properties(context, properties, flags, format, description, host) -> code;
    clCreateImage2D => image::create_with_dimensions(context, flags, format, width height row, host) -> code;
    clCreateImage3D =>
        image::create_with_dimensions(context, flags, format, width height depth row slice, host) -> code;
    clGetSupportedImageFormats => image::supported_formats(context, flags, image_type, room formats count);
    clGetImageInfo => image::info(image, name) -> room value size;
    clEnqueueReadImage =>
        image_transfer::read(queue, image, blocking, origin region, row slice, host, waits wait_list event);
    clEnqueueWriteImage =>
        image_transfer::write(queue, image, blocking, origin region, row slice, host, waits wait_list event);
    clEnqueueCopyImage =>
        image_transfer::copy<Links>(queue, source, target, origin, target_origin region, waits wait_list event);
    clEnqueueCopyImageToBuffer =>
        image_transfer::copy_to_buffer<Links>(queue, image, buffer, origin region, offset, waits wait_list event);
    clEnqueueCopyBufferToImage =>
        image_transfer::copy_from_buffer<Links>(queue, buffer, image, offset, origin region, waits wait_list event);
    clEnqueueFillImage => image_transfer::fill<Links>(queue, image, color, origin region, waits wait_list event);
    clEnqueueMapImage =>
        image_transfer::map(queue, image, blocking, flags, origin region, row slice, waits wait_list event) -> code;
    clCreateSampler => sampler::create(context, normalized, addressing, filter) -> code;
    clCreateSamplerWithProperties => sampler::create_with_properties(context, properties) -> code;
    clRetainSampler => retain<Sampler>(sampler);
    clReleaseSampler => release<Sampler>(sampler);
    clGetSamplerInfo => sampler::info(sampler, name) -> room value size;

    // Programs
    clCreateProgramWithSource => program::from_source(context, count strings lengths) -> code;
    clCreateProgramWithIL => program::from_module(context, module size) -> code;
    clSetProgramSpecializationConstant => program::specialize(program, id, size value);
    clCreateProgramWithBinary => program::from_binaries(context, count devices lengths binaries status) -> code;
    clCreateProgramWithBuiltInKernels => program::from_built_in_kernels(context, count devices, names) -> code;
    clRetainProgram => retain<Program>(program);
    clReleaseProgram => release<Program>(program);
    clGetProgramInfo => program::info(program, name) -> room value size;
    clBuildProgram => build::build(program, count devices, options, notify data);
    clCompileProgram => build::compile(program, count devices, options, header_count headers names, notify data);
    clLinkProgram => build::link(context, count devices, options, input_count inputs, notify data) -> code;
    clGetProgramBuildInfo => build::info(program, device, name) -> room value size;

    // Kernels
    clCreateKernel => kernel::create(program, name) -> code;
    clCreateKernelsInProgram => kernel::create_all(program, room kernels count);
    clCloneKernel => kernel::clone(kernel) -> code;
    clRetainKernel => retain<Kernel>(kernel);
    clReleaseKernel => release<Kernel>(kernel);
    clSetKernelArg => kernel::set_argument(kernel, index, size value);
    clGetKernelInfo => kernel::info(kernel, name) -> room value size;
    clGetKernelArgInfo => kernel::argument_info(kernel, index, name) -> room value size;
    clGetKernelWorkGroupInfo => kernel::work_group_info(kernel, device, name) -> room value size;
    clGetKernelSubGroupInfo => sub_group::info(kernel, device, name, input_size input) -> room value size;
    clGetKernelSubGroupInfoKHR => sub_group::info(kernel, device, name, input_size input) -> room value size;
    clEnqueueNDRangeKernel =>
        launch::range(queue, kernel, dimensions offset global local, waits wait_list event);
    clGetKernelSuggestedLocalWorkSize => launch::suggest_local_size(queue, kernel, dimensions offset global local);
    clEnqueueTask => launch::task(queue, kernel, waits wait_list event);
    clEnqueueNativeKernel =>
        launch::native(queue, function block size count buffers places, waits wait_list event);

    // Shared virtual memory
    clSVMAlloc => shared::allocate(context, flags, size, alignment);
    clSVMFree => shared::free(context, address);
    clEnqueueSVMFree => shared::enqueue_free(queue, count addresses free data, waits wait_list event);
    clEnqueueSVMMemcpy => shared::copy_and_wait(queue, blocking, target, source, size, waits wait_list event);
    clEnqueueSVMMemFill => shared::fill<Links>(queue, address, pattern pattern_size, size, waits wait_list event);
    clEnqueueSVMMap => shared::map(queue, blocking, flags, address, size, waits wait_list event);
    clEnqueueSVMUnmap => shared::unmap(queue, address, waits wait_list event);
    clEnqueueSVMMigrateMem => shared::migrate(queue, count addresses sizes, flags, waits wait_list event);
    clSetKernelArgSVMPointer => kernel::set_shared_argument(kernel, index, address);
    clSetKernelExecInfo => kernel::set_execution_info(kernel, name, size value);

    // Optional features that the device lacks
    clSetProgramReleaseCallback => absent::call<Program>(program, notify data);
    clCreatePipe => absent::creation(context, flags packet_size packets properties) -> code;
    clGetPipeInfo => absent::pipe_info(pipe name room value size);
    clSetDefaultDeviceCommandQueue => absent::default_device_queue(context, device, queue);

    // cl_ext_device_fission
    clCreateSubDevicesEXT => absent::call<Device>(device, properties room devices count);
    clRetainDeviceEXT => retain<Device>(device);
    clReleaseDeviceEXT => release<Device>(device);

    // Sharing with OpenGL and EGL
    clGetGLContextInfoKHR => absent::gl_context_info(properties name room value size);
    clCreateFromGLBuffer => absent::graphics_object(context flags buffer) -> code;
    clCreateFromGLTexture => absent::graphics_object(context flags target level texture) -> code;
    clCreateFromGLTexture2D => absent::graphics_object(context flags target level texture) -> code;
    clCreateFromGLTexture3D => absent::graphics_object(context flags target level texture) -> code;
    clCreateFromGLRenderbuffer => absent::graphics_object(context flags buffer) -> code;
    clCreateEventFromGLsyncKHR => absent::graphics_object(context sync) -> code;
    clGetGLObjectInfo => absent::gl_object_info(memory, object_type name);
    clGetGLTextureInfo => absent::gl_object_info(memory, name room value size);
    clEnqueueAcquireGLObjects => absent::graphics_call(queue count objects waits wait_list event);
    clEnqueueReleaseGLObjects => absent::graphics_call(queue count objects waits wait_list event);
    clCreateFromEGLImageKHR => absent::graphics_object(context display image flags properties) -> code;
    clCreateEventFromEGLSyncKHR => absent::graphics_object(context sync display) -> code;
    clEnqueueAcquireEGLObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    clEnqueueReleaseEGLObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);

    // Sharing with Direct3D
    clGetDeviceIDsFromD3D10KHR => absent::call<Platform>(platform, source object set room devices count);
    clCreateFromD3D10BufferKHR => absent::graphics_object(context flags resource) -> code;
    clCreateFromD3D10Texture2DKHR => absent::graphics_object(context flags resource part) -> code;
    clCreateFromD3D10Texture3DKHR => absent::graphics_object(context flags resource part) -> code;
    clEnqueueAcquireD3D10ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    clEnqueueReleaseD3D10ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    clGetDeviceIDsFromD3D11KHR => absent::call<Platform>(platform, source object set room devices count);
    clCreateFromD3D11BufferKHR => absent::graphics_object(context flags resource) -> code;
    clCreateFromD3D11Texture2DKHR => absent::graphics_object(context flags resource part) -> code;
    clCreateFromD3D11Texture3DKHR => absent::graphics_object(context flags resource part) -> code;
    clEnqueueAcquireD3D11ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    clEnqueueReleaseD3D11ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    clGetDeviceIDsFromDX9MediaAdapterKHR =>
        absent::call<Platform>(platform, adapter_count types adapters set room devices count);
    clCreateFromDX9MediaSurfaceKHR => absent::graphics_object(context flags adapter surface plane) -> code;
    clEnqueueAcquireDX9MediaSurfacesKHR => absent::graphics_call(queue count objects waits wait_list event);
    clEnqueueReleaseDX9MediaSurfacesKHR => absent::graphics_call(queue count objects waits wait_list event);
}
