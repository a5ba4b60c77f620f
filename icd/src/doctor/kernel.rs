//! Builds and runs a small kernel, and checks its result.

use std::ptr::{null, null_mut};
use std::time::{Instant, SystemTime};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::Outcome;
use super::client::{Platform, text};

const COUNT: usize = 1 << 16;

pub fn check(platform: Platform) -> Outcome<()> {
    // SAFETY: a platform starts with its dispatch table, through which a loader would make these calls.
    let table = unsafe { &**platform.cast::<*const cl_icd_dispatch>() };
    macro_rules! call {
        ($function:ident($($argument:expr),*)) => {
            // SAFETY: ferrocl fills every slot. The handles are its own, and each size is that of its data.
            unsafe { table.$function.expect("the slot is filled")($($argument),*) }
        };
    }
    macro_rules! run {
        ($function:ident($($argument:expr),*)) => {
            succeeded(stringify!($function), call!($function($($argument),*)))?
        };
    }
    macro_rules! create {
        ($function:ident($($argument:expr),*)) => {{
            let mut code = CL_SUCCESS;
            let object = call!($function($($argument,)* &mut code));
            succeeded(stringify!($function), code).map(|()| object)?
        }};
    }

    let (mut device, mut units) = (null_mut(), 0u32);
    run!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
    run!(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, 4, (&raw mut units).cast(), null_mut()));
    let name = text(|room, value| call!(clGetDeviceInfo(device, CL_DEVICE_NAME, room, value, null_mut())));
    println!("\nDevice:\n  {name}, compute units: {units}\n\nKernel:");

    let start = Instant::now();
    // A new constant each time, or the cache would hide a broken compiler.
    let salt = SystemTime::UNIX_EPOCH.elapsed()?.subsec_nanos();
    let source =
        format!("kernel void k(global uint *x) {{ uint i = get_global_id(0); x[i] = i * i + {salt}; }}");
    let context = create!(clCreateContext(null(), 1, &device, None, null_mut()));
    let queue = create!(clCreateCommandQueue(context, device, 0));
    let program = create!(clCreateProgramWithSource(context, 1, &mut source.as_ptr().cast(), &source.len()));
    if call!(clBuildProgram(program, 1, &device, null(), None, null_mut())) != CL_SUCCESS {
        let log = text(|room, value| {
            call!(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, room, value, null_mut()))
        });
        return Err(format!("the kernel does not build: {log}").into());
    }
    let kernel = create!(clCreateKernel(program, c"k".as_ptr()));
    let mut results = vec![0u32; COUNT];
    let bytes = size_of_val(&*results);
    let buffer = create!(clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, null_mut()));
    run!(clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const buffer).cast()));
    run!(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &COUNT, null(), 0, null(), null_mut()));
    run!(clEnqueueReadBuffer(
        queue,
        buffer,
        CL_TRUE,
        0,
        bytes,
        results.as_mut_ptr().cast(),
        0,
        null(),
        null_mut()
    ));

    let expected = (0u32..).map(|id| id.wrapping_mul(id).wrapping_add(salt));
    if let Some(id) = results.into_iter().zip(expected).position(|(got, wanted)| got != wanted) {
        return Err(format!("work-item {id} has a wrong result").into());
    }
    println!("  built and ran in {} ms, with the right result", start.elapsed().as_millis());
    Ok(())
}

fn succeeded(function: &str, code: cl_int) -> Outcome<()> {
    match code {
        CL_SUCCESS => Ok(()),
        _ => Err(format!("{function} failed with error {code}; FERROCL_LOG=1 prints the reason").into()),
    }
}
