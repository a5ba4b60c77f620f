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
    ($($in_shortage:ident $name:ident => $($function:ident)::+ $(<$kind:ty>)? ($($inputs:tt)*) $(-> $($output:ident)+)?;)*) => {
        pub static DISPATCH: cl_icd_dispatch = cl_icd_dispatch {
            $($name: entry_point!($in_shortage $name, $($function)::+ $(::<$kind>)?, ($($inputs)*) $(-> $($output)+)?),)*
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
    Admit clGetPlatformIDs => platform::list(room platforms count);
    Admit clGetPlatformInfo => platform::info(platform, name) -> room value size;
    Refuse clUnloadCompiler => platform::unload_any_compiler();
    Refuse clUnloadPlatformCompiler => platform::unload_compiler(platform);
    Admit clGetExtensionFunctionAddress => icd::function_address(name);
    Admit clGetExtensionFunctionAddressForPlatform => icd::platform_function_address(platform, name);

    // Devices
    Admit clGetDeviceIDs => device::list(platform, device_type, room devices count);
    Admit clGetDeviceInfo => device_info::info(device, name) -> room value size;
    Refuse clCreateSubDevices => device::partition(device, properties, room devices count);
    Admit clRetainDevice => retain<Device>(device);
    Admit clReleaseDevice => release<Device>(device);
    Admit clGetHostTimer => device::host_timer(device, host_time);
    Admit clGetDeviceAndHostTimer => device::both_timers(device, device_time, host_time);

    // Contexts
    Refuse clCreateContext => context::create(properties, count devices, notify data) -> code;
    Refuse clCreateContextFromType => context::create_from_type(properties, device_type, notify data) -> code;
    Admit clRetainContext => retain<Context>(context);
    Admit clReleaseContext => release<Context>(context);
    Admit clGetContextInfo => context::info(context, name) -> room value size;
    Refuse clSetContextDestructorCallback => context::add_destructor(context, notify data);

    // Queues
    Refuse clCreateCommandQueue => queue::create(context, device, flags) -> code;
    Refuse clCreateCommandQueueWithProperties => queue::create_with_properties(context, device, properties) -> code;
    Admit clRetainCommandQueue => retain<Queue>(queue);
    Admit clReleaseCommandQueue => release<Queue>(queue);
    Admit clGetCommandQueueInfo => queue::info(queue, name) -> room value size;
    Refuse clSetCommandQueueProperty => queue::set_property(queue, flags enable old_flags);
    Admit clFlush => queue::flush(queue);
    Admit clFinish => queue::finish(queue);
    Admit clEnqueueMarkerWithWaitList => queue::marker(queue, waits wait_list event);
    Admit clEnqueueBarrierWithWaitList => queue::barrier(queue, waits wait_list event);
    Refuse clEnqueueMarker => queue::legacy_marker(queue, event);
    Refuse clEnqueueBarrier => queue::legacy_barrier(queue);
    Admit clEnqueueWaitForEvents => queue::wait_for_events(queue, count events);

    // Events
    Refuse clCreateUserEvent => event::create_user(context) -> code;
    Admit clSetUserEventStatus => event::set_user_status(event, status);
    Admit clRetainEvent => retain<Event>(event);
    Admit clReleaseEvent => release<Event>(event);
    Admit clWaitForEvents => event::wait(count events);
    Refuse clSetEventCallback => event::add_callback(event, status, notify data);
    Admit clGetEventInfo => event::info(event, name) -> room value size;
    Admit clGetEventProfilingInfo => event::profiling_info(event, name) -> room value size;

    // Memory objects
    Refuse clCreateBuffer => memory::create_buffer(context, flags, size, host) -> code;
    Refuse clCreateBufferWithProperties =>
        memory::create_buffer_with_properties(context, properties, flags, size, host) -> code;
    Refuse clCreateSubBuffer => memory::create_sub_buffer(buffer, flags, create_type region) -> code;
    Admit clRetainMemObject => retain<Memory>(memory);
    Admit clReleaseMemObject => release<Memory>(memory);
    Admit clGetMemObjectInfo => memory::info(memory, name) -> room value size;
    Refuse clSetMemObjectDestructorCallback => memory::add_destructor(memory, notify data);
    Refuse clEnqueueMapBuffer =>
        memory::map_buffer(queue, buffer, blocking, flags, offset, size, waits wait_list event) -> code;
    Admit clEnqueueUnmapMemObject => memory::unmap(queue, memory, address, waits wait_list event);
    Refuse clEnqueueMigrateMemObjects => memory::migrate(queue, count objects, flags, waits wait_list event);

    // Transfers
    Refuse clEnqueueReadBuffer => transfer::read(queue, buffer, blocking, offset, size, host, waits wait_list event);
    Refuse clEnqueueWriteBuffer =>
        transfer::write(queue, buffer, blocking, offset, size, host, waits wait_list event);
    Refuse clEnqueueCopyBuffer =>
        transfer::copy<Links>(queue, source, target, source_offset, target_offset, size, waits wait_list event);
    Refuse clEnqueueFillBuffer =>
        transfer::fill<Links>(queue, buffer, pattern pattern_size, offset, size, waits wait_list event);
    Refuse clEnqueueReadBufferRect => transfer::read_rect(queue, buffer, blocking,
        origin host_origin region row slice host_row host_slice, host, waits wait_list event);
    Refuse clEnqueueWriteBufferRect => transfer::write_rect(queue, buffer, blocking,
        origin host_origin region row slice host_row host_slice, host, waits wait_list event);
    Refuse clEnqueueCopyBufferRect => transfer::copy_rect<Links>(queue, source, target,
        origin target_origin region row slice target_row target_slice, waits wait_list event);

    // Images and samplers
    Refuse clCreateImage => image::create(context, flags, format, description, host) -> code;
    Refuse clCreateImageWithProperties =>
        image::create_with_properties(context, properties, flags, format, description, host) -> code;
    Refuse clCreateImage2D => image::create_with_dimensions(context, flags, format, width height row, host) -> code;
    Refuse clCreateImage3D =>
        image::create_with_dimensions(context, flags, format, width height depth row slice, host) -> code;
    Admit clGetSupportedImageFormats => image::supported_formats(context, flags, image_type, room formats count);
    Admit clGetImageInfo => image::info(image, name) -> room value size;
    Refuse clEnqueueReadImage =>
        image_transfer::read(queue, image, blocking, origin region, row slice, host, waits wait_list event);
    Refuse clEnqueueWriteImage =>
        image_transfer::write(queue, image, blocking, origin region, row slice, host, waits wait_list event);
    Refuse clEnqueueCopyImage =>
        image_transfer::copy<Links>(queue, source, target, origin, target_origin region, waits wait_list event);
    Refuse clEnqueueCopyImageToBuffer =>
        image_transfer::copy_to_buffer<Links>(queue, image, buffer, origin region, offset, waits wait_list event);
    Refuse clEnqueueCopyBufferToImage =>
        image_transfer::copy_from_buffer<Links>(queue, buffer, image, offset, origin region, waits wait_list event);
    Refuse clEnqueueFillImage =>
        image_transfer::fill<Links>(queue, image, color, origin region, waits wait_list event);
    Refuse clEnqueueMapImage =>
        image_transfer::map(queue, image, blocking, flags, origin region, row slice, waits wait_list event) -> code;
    Refuse clCreateSampler => sampler::create(context, normalized, addressing, filter) -> code;
    Refuse clCreateSamplerWithProperties => sampler::create_with_properties(context, properties) -> code;
    Admit clRetainSampler => retain<Sampler>(sampler);
    Admit clReleaseSampler => release<Sampler>(sampler);
    Admit clGetSamplerInfo => sampler::info(sampler, name) -> room value size;

    // Programs
    Refuse clCreateProgramWithSource => program::from_source(context, count strings lengths) -> code;
    Refuse clCreateProgramWithIL => program::from_module(context, module size) -> code;
    Refuse clSetProgramSpecializationConstant => program::specialize(program, id, size value);
    Refuse clCreateProgramWithBinary =>
        program::from_binaries(context, count devices lengths binaries status) -> code;
    Refuse clCreateProgramWithBuiltInKernels => program::from_built_in_kernels(context, count devices, names) -> code;
    Admit clRetainProgram => retain<Program>(program);
    Admit clReleaseProgram => release<Program>(program);
    Admit clGetProgramInfo => program::info(program, name) -> room value size;
    Refuse clBuildProgram => build::build(program, count devices, options, notify data);
    Refuse clCompileProgram =>
        build::compile(program, count devices, options, header_count headers names, notify data);
    Refuse clLinkProgram => build::link(context, count devices, options, input_count inputs, notify data) -> code;
    Admit clGetProgramBuildInfo => build::info(program, device, name) -> room value size;

    // Kernels
    Refuse clCreateKernel => kernel::create(program, name) -> code;
    Refuse clCreateKernelsInProgram => kernel::create_all(program, room kernels count);
    Refuse clCloneKernel => kernel::clone(kernel) -> code;
    Admit clRetainKernel => retain<Kernel>(kernel);
    Admit clReleaseKernel => release<Kernel>(kernel);
    Refuse clSetKernelArg => kernel::set_argument(kernel, index, size value);
    Admit clGetKernelInfo => kernel::info(kernel, name) -> room value size;
    Admit clGetKernelArgInfo => kernel::argument_info(kernel, index, name) -> room value size;
    Admit clGetKernelWorkGroupInfo => kernel::work_group_info(kernel, device, name) -> room value size;
    Admit clGetKernelSubGroupInfo => sub_group::info(kernel, device, name, input_size input) -> room value size;
    Admit clGetKernelSubGroupInfoKHR => sub_group::info(kernel, device, name, input_size input) -> room value size;
    Refuse clEnqueueNDRangeKernel =>
        launch::range(queue, kernel, dimensions offset global local, waits wait_list event);
    Admit clGetKernelSuggestedLocalWorkSize =>
        launch::suggest_local_size(queue, kernel, dimensions offset global local);
    Refuse clEnqueueTask => launch::task(queue, kernel, waits wait_list event);
    Refuse clEnqueueNativeKernel =>
        launch::native(queue, function block size count buffers places, waits wait_list event);

    // Shared virtual memory
    Refuse clSVMAlloc => shared::allocate(context, flags, size, alignment);
    Admit clSVMFree => shared::free(context, address);
    Admit clEnqueueSVMFree => shared::enqueue_free(queue, count addresses free data, waits wait_list event);
    Refuse clEnqueueSVMMemcpy => shared::copy_and_wait(queue, blocking, target, source, size, waits wait_list event);
    Refuse clEnqueueSVMMemFill =>
        shared::fill<Links>(queue, address, pattern pattern_size, size, waits wait_list event);
    Refuse clEnqueueSVMMap => shared::map(queue, blocking, flags, address, size, waits wait_list event);
    Admit clEnqueueSVMUnmap => shared::unmap(queue, address, waits wait_list event);
    Refuse clEnqueueSVMMigrateMem => shared::migrate(queue, count addresses sizes, flags, waits wait_list event);
    Refuse clSetKernelArgSVMPointer => kernel::set_shared_argument(kernel, index, address);
    Refuse clSetKernelExecInfo => kernel::set_execution_info(kernel, name, size value);

    // Optional features that the device lacks
    Admit clSetProgramReleaseCallback => absent::call<Program>(program, notify data);
    Refuse clCreatePipe => absent::creation(context, flags packet_size packets properties) -> code;
    Admit clGetPipeInfo => absent::pipe_info(pipe name room value size);
    Refuse clSetDefaultDeviceCommandQueue => absent::default_device_queue(context, device, queue);

    // cl_ext_device_fission
    Refuse clCreateSubDevicesEXT => absent::call<Device>(device, properties room devices count);
    Admit clRetainDeviceEXT => retain<Device>(device);
    Admit clReleaseDeviceEXT => release<Device>(device);

    // Sharing with OpenGL and EGL
    Admit clGetGLContextInfoKHR => absent::gl_context_info(properties name room value size);
    Refuse clCreateFromGLBuffer => absent::graphics_object(context flags buffer) -> code;
    Refuse clCreateFromGLTexture => absent::graphics_object(context flags target level texture) -> code;
    Refuse clCreateFromGLTexture2D => absent::graphics_object(context flags target level texture) -> code;
    Refuse clCreateFromGLTexture3D => absent::graphics_object(context flags target level texture) -> code;
    Refuse clCreateFromGLRenderbuffer => absent::graphics_object(context flags buffer) -> code;
    Refuse clCreateEventFromGLsyncKHR => absent::graphics_object(context sync) -> code;
    Admit clGetGLObjectInfo => absent::gl_object_info(memory, object_type name);
    Admit clGetGLTextureInfo => absent::gl_object_info(memory, name room value size);
    Refuse clEnqueueAcquireGLObjects => absent::graphics_call(queue count objects waits wait_list event);
    Admit clEnqueueReleaseGLObjects => absent::graphics_call(queue count objects waits wait_list event);
    Refuse clCreateFromEGLImageKHR => absent::graphics_object(context display image flags properties) -> code;
    Refuse clCreateEventFromEGLSyncKHR => absent::graphics_object(context sync display) -> code;
    Refuse clEnqueueAcquireEGLObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    Admit clEnqueueReleaseEGLObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);

    // Sharing with Direct3D
    Admit clGetDeviceIDsFromD3D10KHR => absent::call<Platform>(platform, source object set room devices count);
    Refuse clCreateFromD3D10BufferKHR => absent::graphics_object(context flags resource) -> code;
    Refuse clCreateFromD3D10Texture2DKHR => absent::graphics_object(context flags resource part) -> code;
    Refuse clCreateFromD3D10Texture3DKHR => absent::graphics_object(context flags resource part) -> code;
    Refuse clEnqueueAcquireD3D10ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    Admit clEnqueueReleaseD3D10ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    Admit clGetDeviceIDsFromD3D11KHR => absent::call<Platform>(platform, source object set room devices count);
    Refuse clCreateFromD3D11BufferKHR => absent::graphics_object(context flags resource) -> code;
    Refuse clCreateFromD3D11Texture2DKHR => absent::graphics_object(context flags resource part) -> code;
    Refuse clCreateFromD3D11Texture3DKHR => absent::graphics_object(context flags resource part) -> code;
    Refuse clEnqueueAcquireD3D11ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    Admit clEnqueueReleaseD3D11ObjectsKHR => absent::graphics_call(queue count objects waits wait_list event);
    Admit clGetDeviceIDsFromDX9MediaAdapterKHR =>
        absent::call<Platform>(platform, adapter_count types adapters set room devices count);
    Refuse clCreateFromDX9MediaSurfaceKHR => absent::graphics_object(context flags adapter surface plane) -> code;
    Refuse clEnqueueAcquireDX9MediaSurfacesKHR => absent::graphics_call(queue count objects waits wait_list event);
    Admit clEnqueueReleaseDX9MediaSurfacesKHR => absent::graphics_call(queue count objects waits wait_list event);
}
