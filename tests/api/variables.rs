//! Program-scope variables, and the objects of C++ for OpenCL.

use cl_sys::*;

use crate::programs::{binary, from_binary, result};
use crate::support::{Rig, build, kernel_of, set_argument};

const COUNTER: &str =
    "int start = 40; global int *count = &start; kernel void k(global int *out) { *out = ++*count; }";

#[test]
fn each_build_of_each_program_has_variables_of_its_own() {
    let rig = Rig::new();
    let [first, second] = [(); 2].map(|()| rig.program(COUNTER, "-cl-std=CL3.0"));
    assert_eq!([first, first, second].map(|program| result(rig, program)), [41, 42, 41]);
    assert!(
        query!(usize, clGetProgramBuildInfo(first, rig.device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE))
            >= 12
    );
    let copy = from_binary(rig, &binary(first)).unwrap();
    assert_eq!([build(copy, ""), build(first, "-cl-std=CL3.0")], [CL_SUCCESS; 2]);
    assert_eq!([copy, first, second].map(|program| result(rig, program)), [41, 41, 42]);
}

#[test]
fn variables_past_the_limit_fail_the_build() {
    let rig = Rig::new();
    let program = rig.source("char huge[1L << 31]; kernel void k() { huge[1] = 1; }");
    assert_eq!(build(program, "-cl-std=CL3.0"), CL_BUILD_PROGRAM_FAILURE);
    assert!(rig.log(program).contains("'huge'"));
}

#[test]
fn objects_are_constructed_once_and_in_order() {
    let text = "int made;
        template <class T> struct Tally {
            T value;
            Tally(T step) : value(made = made * 10 + step) {}
            ~Tally() { made = 0; }
            T next() { return [this](T by) { return value += by; }(100); }
        };
        Tally<int> first(1), second(2);
        kernel void k(global int *out) { *out = second.next() + 1000 * first.value; }";
    for options in ["-cl-std=CLC++", "-cl-std=CLC++2021"] {
        let rig = Rig::new();
        let program = rig.program(text, options);
        assert_eq!(query_text!(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES)), "k");
        assert_eq!([(); 2].map(|()| result(rig, program)), [1112, 1212]);
    }
}

#[test]
fn variables_of_every_space_keep_a_large_alignment() {
    let rig = Rig::new();
    // Only a program with a writable variable has a segment, and only a large frame has a stack of its own.
    for (space, private_ints) in [("constant", 1), ("global", 20_000)] {
        let program = rig.source(&format!(
            "#define ALIGNED(n) __attribute__((aligned(n)))
            {space} char outer[3] ALIGNED(4096) = {{1}};
            kernel void k(global ulong *out) {{
                local char shared[3] ALIGNED(4096);
                char own[3] ALIGNED(65536);
                int large[{private_ints}];
                large[out[0]] = shared[out[0]] = own[out[0]] = 7;
                out[3] = large[out[1]] + shared[out[1]] + own[out[1]] + outer[out[1]];
                out[0] = (ulong)outer, out[1] = (ulong)shared, out[2] = (ulong)own;
            }}"
        ));
        assert_eq!(build(program, "-cl-std=CL3.0"), CL_SUCCESS);
        let (kernel, out) = (kernel_of(program), rig.buffer(&[0u64; 4]));
        set_argument(kernel, 0, out);
        assert_eq!(rig.launch(kernel, &[1], &[1]), CL_SUCCESS);
        let out = rig.read::<u64>(out);
        assert_eq!([out[0] % 4096, out[1] % 4096, out[2] % 65536, out[3]], [0, 0, 0, 22]);
    }
}
