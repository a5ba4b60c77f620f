//! Building, compiling and linking, and binaries.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use cl_sys::*;

use crate::support::{Rig, build, kernel_of, pointer, set_argument};
use crate::{mailbox, tell};

const STORE: &str = "kernel void k(global int *x) { *x = VALUE; }";

/// What the program's kernel stores.
pub fn result(rig: Rig, program: cl_program) -> i32 {
    let (kernel, out) = (kernel_of(program), rig.buffer(&[0]));
    set_argument(kernel, 0, out);
    assert_eq!(rig.launch(kernel, &[1], &[]), CL_SUCCESS);
    ok!(clReleaseKernel(kernel));
    rig.read(out)[0]
}

fn state(rig: Rig, program: cl_program) -> (cl_build_status, cl_uint) {
    let status = query!(cl_build_status, clGetProgramBuildInfo(program, rig.device, CL_PROGRAM_BUILD_STATUS));
    (status, query!(cl_uint, clGetProgramBuildInfo(program, rig.device, CL_PROGRAM_BINARY_TYPE)))
}

pub fn binary(program: cl_program) -> Vec<u8> {
    let mut bytes = vec![0u8; query!(usize, clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES))];
    let mut places = [bytes.as_mut_ptr()];
    ok!(clGetProgramInfo(
        program,
        CL_PROGRAM_BINARIES,
        size_of_val(&places),
        places.as_mut_ptr().cast(),
        null_mut()
    ));
    bytes
}

pub fn from_binary(rig: Rig, bytes: &[u8]) -> Result<cl_program, cl_int> {
    let mut status = 1;
    let (length, start) = (bytes.len(), bytes.as_ptr());
    let program =
        create!(clCreateProgramWithBinary(rig.context, 1, &rig.device, &length, &start, &mut status));
    assert_eq!(status, program.err().unwrap_or(CL_SUCCESS));
    program
}

pub fn object(rig: Rig, text: &str, headers: &[(&CStr, &str)]) -> cl_program {
    let (names, sources): (Vec<_>, Vec<_>) =
        headers.iter().map(|(name, text)| (name.as_ptr(), rig.source(text))).unzip();
    let (program, count) = (rig.source(text), headers.len() as cl_uint);
    ok!(clCompileProgram(
        program,
        0,
        null(),
        null(),
        count,
        pointer(&sources),
        pointer(&names),
        None,
        null_mut()
    ));
    program
}

pub fn link(rig: Rig, inputs: &[cl_program], options: &CStr) -> (cl_program, cl_int) {
    let (count, inputs, options, mut code) = (inputs.len() as cl_uint, pointer(inputs), options.as_ptr(), 1);
    (call!(clLinkProgram(rig.context, 0, null(), options, count, inputs, None, null_mut(), &mut code)), code)
}

#[test]
fn strings_are_joined_by_their_lengths() {
    let (strings, lengths) = ([c"kernel IGNORED".as_ptr(), c"void k() {}".as_ptr()], [7, 0]);
    let program =
        create!(clCreateProgramWithSource(Rig::new().context, 2, strings.as_ptr(), lengths.as_ptr()));
    assert_eq!(query_text!(clGetProgramInfo(program.unwrap(), CL_PROGRAM_SOURCE)), "kernel void k() {}");
}

#[test]
fn a_program_fails_with_a_log_and_is_built_again_while_it_has_no_kernels() {
    let rig = Rig::new();
    let program = rig.source(STORE);
    assert_eq!(state(rig, program), (CL_BUILD_NONE, 0));
    assert_eq!(build(program, "-no-such-option"), CL_INVALID_BUILD_OPTIONS);
    assert_eq!(build(program, ""), CL_BUILD_PROGRAM_FAILURE);
    assert!(rig.log(program).contains("VALUE"));
    assert_eq!(state(rig, program), (CL_BUILD_ERROR, 0));
    assert_eq!(create!(clCreateKernel(program, c"k".as_ptr())), Err(CL_INVALID_PROGRAM_EXECUTABLE));

    assert_eq!(build(program, "-DVALUE=1"), CL_SUCCESS);
    assert_eq!((result(rig, program), rig.log(program).as_str()), (1, ""));
    let kernel = kernel_of(program);
    assert_eq!(build(program, "-DVALUE=2"), CL_INVALID_OPERATION);
    ok!(clReleaseKernel(kernel));
    assert_eq!(build(program, "-DVALUE=2"), CL_SUCCESS);
    assert_eq!(result(rig, program), 2);
}

#[test]
fn a_build_calls_back_with_its_status_known() {
    extern "C" fn built(program: cl_program, mailbox: *mut c_void) {
        tell(mailbox, state(Rig::new(), program).0);
    }
    let (program, (data, statuses)) = (Rig::new().source(STORE), mailbox::<cl_build_status>());
    for (options, expected) in [(c"", CL_BUILD_ERROR), (c"-DVALUE=1", CL_BUILD_SUCCESS)] {
        call!(clBuildProgram(program, 0, null(), options.as_ptr(), Some(built), data));
        assert_eq!(statuses.next(), expected);
    }
}

#[test]
fn a_binary_opens_in_another_context_unless_it_is_damaged() {
    let (bytes, rig) = (binary(Rig::new().program(STORE, "-DVALUE=3")), Rig::new());
    assert_eq!(from_binary(rig, &[]), Err(CL_INVALID_VALUE));
    assert_eq!(from_binary(rig, &bytes[..bytes.len() - 1]), Err(CL_INVALID_BINARY));
    let program = from_binary(rig, &bytes).unwrap();
    assert_eq!(build(program, ""), CL_SUCCESS);
    assert_eq!((result(rig, program), binary(program)), (3, bytes));
}

#[test]
fn the_options_of_a_binary_are_checked_without_a_compiler() {
    crate::alone(|| {
        let cache = crate::process::OwnCache::new();
        // Without this folder a context would start a compiler ahead of need.
        std::fs::create_dir(cache.folder()).unwrap();
        let rig = Rig::new();
        let [executable, object] =
            [&include_bytes!("stored/executable-1.bin")[..], include_bytes!("stored/object-1.bin")]
                .map(|bytes| from_binary(rig, bytes).unwrap());
        for options in ["-no-such-option", "-cl-std=CL9.9", "-D", "-I \"open"] {
            let codes = [executable, object].map(|program| build(program, options));
            assert_eq!(codes, [CL_INVALID_BUILD_OPTIONS; 2], "{options}");
        }
        assert_eq!(build(executable, "-D N=4 -I. -cl-std=CL3.0 -cl-fast-relaxed-math -O2"), CL_SUCCESS);
        assert_eq!(crate::host::sockets(), []);
    });
}

#[test]
fn objects_and_libraries_link() {
    let rig = Rig::new();
    let main = object(
        rig,
        &format!("#include \"inner/value.h\"\n{STORE}"),
        &[(c"inner/value.h", "int f(void);\n#define VALUE f()")],
    );
    assert_eq!(state(rig, main), (CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT as cl_uint));
    let (failed, code) = link(rig, &[main], c"");
    assert_eq!((code, state(rig, failed).0), (CL_LINK_PROGRAM_FAILURE, CL_BUILD_ERROR));
    assert_ne!(rig.log(failed), "");

    let (library, _) = link(rig, &[object(rig, "int f(void) { return 4; }", &[])], c"-create-library");
    assert_eq!(state(rig, library), (CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_LIBRARY as cl_uint));
    let (executable, _) = link(rig, &[main, from_binary(rig, &binary(library)).unwrap()], c"");
    assert_eq!(result(rig, executable), 4);

    assert_eq!(link(rig, &[], c""), (null_mut(), CL_INVALID_VALUE));
    assert_eq!(link(rig, &[main, library], c"-no-such-option"), (null_mut(), CL_INVALID_LINKER_OPTIONS));
    assert_eq!(link(rig, &[main, executable], c""), (null_mut(), CL_INVALID_OPERATION));
    assert_eq!(build(executable, ""), CL_INVALID_OPERATION);
}

/// A stored executable, the same after it has been saved again, and a link of a stored object.
fn stored(rig: Rig, executable: &[u8], object: &[u8]) -> [cl_program; 3] {
    let executable = from_binary(rig, executable).unwrap();
    assert_eq!(build(executable, ""), CL_SUCCESS);
    let saved_again = from_binary(rig, &binary(executable)).unwrap();
    assert_eq!(build(saved_again, ""), CL_SUCCESS);
    let (linked, code) = link(rig, &[from_binary(rig, object).unwrap()], c"");
    assert_eq!(code, CL_SUCCESS);
    [executable, saved_again, linked]
}

#[test]
fn binaries_of_format_1_still_run() {
    let rig = Rig::new();
    for program in
        stored(rig, include_bytes!("stored/executable-1.bin"), include_bytes!("stored/object-1.bin"))
    {
        let (kernel, out, count) = (kernel_of(program), rig.buffer(&[1, 2, 3, 4, 5, 6]), rig.buffer(&[0]));
        set_argument(kernel, 0, out);
        set_argument(kernel, 1, count);
        ok!(clSetKernelArg(kernel, 2, 16, null()));
        set_argument(kernel, 3, [2, 1.5f32.to_bits()]);
        assert_eq!(rig.launch(kernel, &[4], &[8]), CL_INVALID_WORK_GROUP_SIZE);
        assert_eq!(rig.launch(kernel, &[4], &[]), CL_SUCCESS);
        assert_eq!(rig.read::<i32>(out), [8006, 606, 46, 8, 5, 6]);
        assert_eq!(rig.read::<i32>(count), [4]);
    }
}

#[test]
fn binaries_of_formats_2_and_3_still_run() {
    let rig = Rig::new();
    let of_2 = stored(rig, include_bytes!("stored/executable-2.bin"), include_bytes!("stored/object-2.bin"));
    let of_3 = stored(rig, include_bytes!("stored/executable-3.bin"), include_bytes!("stored/object-3.bin"));
    for program in of_2.into_iter().chain(of_3) {
        let kernel = kernel_of(program);
        for launches in [6, 7] {
            let out = rig.buffer(&[1, 2, 3, 4, 5, 6, 7, 8]);
            set_argument(kernel, 0, out);
            assert_eq!(rig.launch(kernel, &[8], &[8]), CL_SUCCESS);
            assert_eq!(rig.read::<i32>(out), [4321, 8765].map(|sum| [sum + 10_000 * launches; 4]).concat());
        }
    }
}
