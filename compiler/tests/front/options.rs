//! Build options and predefined macros.

use std::fs;

use ferrocl_compiler::front;
use ferrocl_protocol::message::{Failure, Header, Source};

use crate::{assert_rejected, build, result, source, storing, value_of};

#[test]
fn definitions_keep_their_text() {
    let cases = [
        ("A", "-DA", 1),
        ("A", "-D A=2", 2),
        ("A", "\t-D\nA=3\r\n", 3),
        ("A", "-D A=\"1 + 3\"", 4),
        ("A", "\"-DA=2 + 3\"", 5),
        ("A", "-DA='a'", 97),
        ("A", r"-DA='\n'", 10),
        ("sizeof(A)", r#"-DA=\"a\ b\""#, 4),
        ("sizeof(S(abc))", "-D S(x)=#x", 4),
        ("A", "-w -DA=1 -DA=6", 6),
        ("A", "-DA=1 -U A -DA=7 -Werror", 7),
        ("sizeof(*out)", "-Dout=1 -Uout", 4),
    ];
    for (expression, options, expected) in cases {
        assert_eq!(value_of(expression, options), expected, "{options}");
    }
}

#[test]
fn every_standard_option_builds_cleanly() {
    let options = "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt \
        -cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-mad-enable \
        -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -w -Werror \
        -cl-std=CL1.0 -cl-std=CL1.1 -cl-std=CL1.2 -cl-std=CL3.0 -cl-kernel-arg-info -g";
    for option in options.split_whitespace() {
        let built = build(storing("sqrt(*out + 50.0f)"), option).unwrap();
        assert_eq!((built.log.as_str(), result(&built.program)), ("", 7), "{option}");
    }
}

#[test]
fn options_of_other_compilers_change_nothing() {
    let plain = build(storing("7"), "").unwrap().program;
    let cases = "-O0,-O3,-Os,-Wall -Wextra -pedantic,-Wno-unused-variable,-Wof-another-compiler,-s k.cl,\
        -x spir -spir-std=1.2,-cl-nv-verbose,-cl-intel-greater-than-4GB-buffer-required";
    for options in cases.split(',') {
        let built = build(storing("7"), &format!("{options} -Werror")).unwrap();
        assert!(built.log.is_empty() && built.program == plain, "{options}");
    }
}

#[test]
fn other_options_are_invalid_and_named() {
    let cases = [
        ("-O9", "-O9"),
        ("x.cl", "x.cl"),
        ("-w -D", "-D"),
        ("-s", "-s"),
        ("-x c", "-x c"),
        ("-create-library", "-create-library"),
        ("-cl-std=CL9", "CL9"),
        ("-I \"a", "quotes"),
    ];
    for (options, reason) in cases {
        let failure = build("", options).unwrap_err();
        assert!(matches!(&failure, Failure::InvalidOptions(text) if text.contains(reason)), "{failure:?}");
    }
}

#[test]
fn macros_describe_the_device_and_the_options() {
    let cases = [
        ("__OPENCL_C_VERSION__ == 120 && __OPENCL_VERSION__ == 310", ""),
        ("__OPENCL_C_VERSION__ == 110", "-cl-std=CL1.1"),
        ("__OPENCL_C_VERSION__ == 300 && __opencl_c_fp64 && __opencl_c_images", "-cl-std=CL3.0"),
        ("__OPENCL_C_VERSION__ == 200", "-cl-std=CL2.0"),
        ("__OPENCL_C_VERSION__ == CL_VERSION_3_1 && __opencl_c_subgroups", "-cl-std=CL3.1"),
        ("__OPENCL_CPP_VERSION__ == 100", "-cl-std=CLC++"),
        ("__OPENCL_CPP_VERSION__ == 202100", "-cl-std=CLC++2021"),
        ("cl_khr_subgroup_shuffle && cl_intel_subgroups && cl_ext_float_atomics", ""),
        ("__opencl_c_generic_address_space && !defined(__opencl_c_pipes)", "-cl-std=CL3.0"),
        ("__ENDIAN_LITTLE__ && __IMAGE_SUPPORT__ && cl_khr_fp16 && cl_khr_fp64", ""),
        ("!defined(__SPIR__) && !defined(cl_khr_mipmap_image) && !defined(__FAST_RELAXED_MATH__)", ""),
        ("__FAST_RELAXED_MATH__ == 1", "-cl-fast-relaxed-math"),
    ];
    for (condition, options) in cases {
        let text = format!("#if {condition}\n{}#endif", storing("1"));
        assert_eq!(build(text, options).unwrap().program.kernels.len(), 1, "{condition}");
    }
    assert_eq!(value_of("sizeof(1.0)", ""), 8);
    assert_eq!(value_of("sizeof(1.0)", "-cl-single-precision-constant"), 4);
}

#[test]
fn warnings_follow_their_options() {
    let text = "#warning careful\n";
    assert!(build(text, "").unwrap().log.starts_with("<source>:1:2: warning: careful"));
    assert_eq!(build(text, "-w").unwrap().log, "");
    assert_rejected(build(text, "-Werror"), "error: careful");
    let unused = "kernel void k(void) { int idle; }";
    assert!(build(unused, "-Wall").unwrap().log.contains("warning: unused variable 'idle'"));
    assert_eq!(build(unused, "-Wall -Wno-unused-variable").unwrap().log, "");
    assert_rejected(build(unused, "-Werror=unused-variable"), "error: unused variable 'idle'");
}

#[test]
fn headers_come_from_memory_then_options_then_the_working_folder() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("with space")).unwrap();
    fs::write(folder.path().join("with space/a.h"), "#define A 2").unwrap();
    fs::write(folder.path().join("a.h"), "#define A 3").unwrap();
    let header = |name: &str, text: &str| Header { name: name.into(), text: text.into() };
    let in_memory = vec![header("a.h", "#include <deep/b.h>"), header("deep/b.h", "#define A 1")];
    let option = "-I \"with space\"";
    for (headers, options, expected) in [(in_memory, option, 1), (vec![], option, 2), (vec![], "", 3)] {
        let text = format!("#include \"a.h\"\n{}", storing("A"));
        let built =
            front::build(&Source { headers, directory: folder.path().into(), ..source(text, options) })
                .unwrap();
        assert_eq!((result(&built.program), built.repeatable), (expected, expected == 1));
    }
}

#[test]
fn a_build_that_looks_outside_is_not_repeatable() {
    let repeatable = |text| build(text, "-I /usr").unwrap().repeatable;
    assert!(repeatable("constant char file[] = __FILE__;"));
    assert!(!repeatable("constant char time[] = __TIME__;"));
    assert!(!repeatable("constant char date[] = __DATE__;"));
    assert!(!repeatable("#if __has_include(\"absent.h\")\n#endif"));
}
