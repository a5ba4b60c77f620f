//! A small client of the driver, through the system's loader. `cargo build --workspace` must have run.
#![allow(dead_code, unused_macros, unused_imports, reason = "each test binary uses a part")]

use std::env;
use std::ffi::{CString, c_void};
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use cl_sys::*;

/// Calls an OpenCL function.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: tests pass pointers that are null or valid, and handles that the driver has given out.
        unsafe { cl_sys::$function($($argument),*) }
    };
}

/// Calls a function of an extension, given its type.
macro_rules! extension {
    ($name:ident as $type:ident($($argument:expr),*)) => {{
        let name = concat!(stringify!($name), "\0").as_ptr().cast();
        let address = call!(clGetExtensionFunctionAddressForPlatform($crate::support::platform(), name));
        // SAFETY: the function has this type, and tests pass pointers that are null or valid.
        unsafe { std::mem::transmute::<*mut std::ffi::c_void, opencl_sys::$type>(address).unwrap()($($argument),*) }
    }};
}

/// Calls a function that must succeed.
macro_rules! ok {
    ($($call:tt)+) => {
        assert_eq!(call!($($call)+), cl_sys::CL_SUCCESS, "{}", stringify!($($call)+))
    };
}

/// Calls a function without its last parameter, the place for an error code.
macro_rules! create {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut code = 1;
        let result = call!($function($($argument,)* &mut code));
        if code == cl_sys::CL_SUCCESS { Ok(result) } else { Err(code) }
    }};
}

/// Calls a `clGet*Info` function without its last three parameters, for an array of the given type.
macro_rules! query_all {
    ($type:ty, $function:ident($($argument:expr),*)) => {
        $crate::support::read_answer::<$type>(|room, value, size| call!($function($($argument,)* room, value, size)))
    };
}

/// The same, for a query that must succeed with exactly one value.
macro_rules! query {
    ($type:ty, $($call:tt)+) => {
        <[$type; 1]>::try_from(query_all!($type, $($call)+).unwrap()).unwrap()[0]
    };
}

/// The same, for a string.
macro_rules! query_text {
    ($($call:tt)+) => {
        std::ffi::CString::from_vec_with_nul(query_all!(u8, $($call)+).unwrap()).unwrap().into_string().unwrap()
    };
}

pub fn read_answer<T: Copy + Default>(
    ask: impl Fn(usize, *mut c_void, *mut usize) -> cl_int,
) -> Result<Vec<T>, cl_int> {
    let mut size = 0;
    match ask(0, null_mut(), &mut size) {
        CL_SUCCESS => assert!(size.is_multiple_of(size_of::<T>()), "the answer has {size} bytes"),
        code => return Err(code),
    }
    let mut values = vec![T::default(); size / size_of::<T>()];
    assert_eq!(ask(size, values.as_mut_ptr().cast(), null_mut()), CL_SUCCESS);
    Ok(values)
}

/// Variables with which a test names another copy of the driver, and another place for its cache.
pub const LIBRARY: &str = "FERROCL_TEST_LIBRARY";
pub const CACHE_HOME: &str = "FERROCL_TEST_CACHE_HOME";

pub fn library() -> PathBuf {
    let built = || env::current_exe().unwrap().ancestors().nth(2).unwrap().join("libferrocl.so");
    env::var_os(LIBRARY).map_or_else(built, PathBuf::from)
}

/// Every test starts here, so that the loader finds this driver and no other.
pub fn platform() -> cl_platform_id {
    static PLATFORM: LazyLock<usize> = LazyLock::new(|| {
        assert!(library().exists(), "build the workspace first");
        // SAFETY: no C code reads the environment before the first call of the loader.
        unsafe {
            env::set_var("OCL_ICD_VENDORS", library());
            env::set_var(
                "FERROCL_CACHE_DIR",
                env::var_os(CACHE_HOME).unwrap_or(env!("CARGO_TARGET_TMPDIR").into()),
            );
        }
        let mut platform = null_mut();
        ok!(clGetPlatformIDs(1, &mut platform, null_mut()));
        platform as usize
    });
    *PLATFORM as cl_platform_id
}

pub fn device() -> cl_device_id {
    let mut device = null_mut();
    ok!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut()));
    device
}

/// A context with one queue. What it makes lives until the process ends, unless a test releases it.
#[derive(Clone, Copy)]
pub struct Rig {
    pub device: cl_device_id,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

// SAFETY: handles may be used on any thread.
unsafe impl Send for Rig {}
// SAFETY: as above.
unsafe impl Sync for Rig {}

impl Rig {
    pub fn new() -> Self {
        Self::on(device())
    }

    pub fn on(device: cl_device_id) -> Self {
        let context = create!(clCreateContext(null(), 1, &device, None, null_mut())).unwrap();
        Self { device, context, queue: null_mut() }.with_queue(0)
    }

    /// The same context with a new queue.
    pub fn with_queue(self, flags: cl_command_queue_properties) -> Self {
        Self { queue: create!(clCreateCommandQueue(self.context, self.device, flags)).unwrap(), ..self }
    }

    pub fn buffer<T: Copy>(self, values: &[T]) -> cl_mem {
        let host = values.as_ptr().cast_mut().cast();
        create!(clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size_of_val(values), host)).unwrap()
    }

    pub fn read<T: Copy + Default>(self, buffer: cl_mem) -> Vec<T> {
        let size = query!(usize, clGetMemObjectInfo(buffer, CL_MEM_SIZE));
        let mut values = vec![T::default(); size / size_of::<T>()];
        let host = values.as_mut_ptr().cast();
        ok!(clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, size, host, 0, null(), null_mut()));
        values
    }

    pub fn source(self, text: &str) -> cl_program {
        create!(clCreateProgramWithSource(self.context, 1, &text.as_ptr().cast(), &text.len())).unwrap()
    }

    pub fn log(self, program: cl_program) -> String {
        query_text!(clGetProgramBuildInfo(program, self.device, CL_PROGRAM_BUILD_LOG))
    }

    pub fn program(self, text: &str, options: &str) -> cl_program {
        let program = self.source(text);
        assert_eq!(build(program, options), CL_SUCCESS, "{}", self.log(program));
        program
    }

    /// The kernel named `k`.
    pub fn kernel(self, text: &str) -> cl_kernel {
        kernel_of(self.program(text, ""))
    }

    /// Enqueues a kernel. An empty `local` leaves that size to the driver.
    pub fn launch(self, kernel: cl_kernel, global: &[usize], local: &[usize]) -> cl_int {
        let (dimensions, global, local) = (global.len() as cl_uint, global.as_ptr(), pointer(local));
        call!(clEnqueueNDRangeKernel(
            self.queue,
            kernel,
            dimensions,
            null(),
            global,
            local,
            0,
            null(),
            null_mut()
        ))
    }

    pub fn user_event(self) -> cl_event {
        create!(clCreateUserEvent(self.context)).unwrap()
    }
}

pub fn build(program: cl_program, options: &str) -> cl_int {
    let options = CString::new(options).unwrap();
    call!(clBuildProgram(program, 0, null(), options.as_ptr(), None, null_mut()))
}

pub fn kernel_of(program: cl_program) -> cl_kernel {
    create!(clCreateKernel(program, c"k".as_ptr())).unwrap()
}

pub fn set_argument<T>(kernel: cl_kernel, index: cl_uint, value: T) -> cl_int {
    call!(clSetKernelArg(kernel, index, size_of::<T>(), (&raw const value).cast()))
}

/// Null for an empty list, as OpenCL wants it.
pub fn pointer<T>(list: &[T]) -> *const T {
    if list.is_empty() { null() } else { list.as_ptr() }
}
