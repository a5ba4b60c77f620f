//! Source text, and what the log says of it.

use std::fs;

use ferrocl_compiler::front;
use ferrocl_protocol::language::all_extensions;
use ferrocl_protocol::message::{Header, Source};

use crate::{assert_rejected, build, result, source, storing};

/// A text with a comment, as editors and programs leave it.
fn saved_forms(plain: &str) -> [Vec<u8>; 6] {
    [
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.trim_end().into(),
        format!("\u{feff}{plain}").into_bytes(),
        plain.replace("comment", "größer 大 \u{1f600} %s").into_bytes(),
        [b"/* gr\xf6\xdfer */ // \xff\xfe\n", plain.as_bytes()].concat(),
    ]
}

#[test]
fn source_builds_the_same_however_it_was_saved() {
    let plain = "#define A 1 + \\\n 2\n// comment\nkernel void k(global int *out) {\n    *out = A;\n}\n";
    let expected = build(plain, "").unwrap().program;
    assert_eq!(result(&expected), 3);
    for text in saved_forms(plain).into_iter().chain([format!("{plain}\0").into_bytes()]) {
        let built = build(&text, "").unwrap();
        assert_eq!(built.log, "", "{}", text.escape_ascii());
        assert!(built.program == expected, "{}", text.escape_ascii());
        assert_eq!(result(&build(&text, "-g").unwrap().program), 3);
    }
}

#[test]
fn a_header_builds_the_same_however_and_wherever_it_was_saved() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let includes = folder.path().join("my größere headers");
    fs::create_dir(&includes).unwrap();
    let program = format!("#include \"a b.h\"\n{}", storing("A"));
    for text in saved_forms("#pragma once\n// comment\n#define A 1 + \\\n 2\n") {
        fs::write(includes.join("a b.h"), &text).unwrap();
        let given = vec![Header { name: "a b.h".into(), text: text.clone() }];
        for source in [
            source(&program, &format!("-I \"{}\"", includes.display())),
            Source { directory: includes.clone().into(), ..source(&program, "") },
            Source { headers: given, ..source(&program, "") },
        ] {
            let built = front::build(&source).unwrap();
            assert_eq!((result(&built.program), &*built.log), (3, ""), "{}", text.escape_ascii());
        }
    }
}

#[test]
fn an_empty_program_has_no_kernels() {
    assert_eq!(build("", "").unwrap().program.kernels, []);
}

#[test]
fn an_error_shows_its_place_and_its_line() {
    assert_rejected(
        build("\n\nint f() { return absent; }", ""),
        "<source>:3:18: error: use of undeclared identifier",
    );
    assert_rejected(build(b"int f() { return absent; } // %s \xff", ""), "// %s <FF>");
    assert_rejected(build("#include \"absent.h\"", ""), "'absent.h' file not found");
}

#[test]
fn what_has_no_definition_is_reported_at_the_build() {
    assert_rejected(build(format!("int f(void); {}", storing("f()")), ""), "undefined function 'f'");
    assert_rejected(build(format!("extern constant int v; {}", storing("v")), ""), "undefined variable 'v'");
    assert_rejected(build("kernel void k() { __asm__(\"nop\"); }", ""), "'k' uses inline assembly");
    assert_rejected(build(storing("__builtin_sinf(*out)"), ""), "'k' uses __builtin_sin");
}

#[test]
fn functions_mean_what_the_program_says() {
    let cases = [
        ("inline int f(void) { return 5; }", "f()"),
        ("static inline __attribute__((noinline)) int f(void) { return 5; }", "f()"),
        ("inline __attribute__((noinline)) int f(void) { return 5; }", "f()"),
        ("inline __attribute__((noinline)) int f(void); inline int f(void) { return 5; }", "f()"),
        ("inline __attribute__((optnone)) int f(void) { return 5; }", "f()"),
        ("extern inline __attribute__((gnu_inline, noinline)) int f(void) { return 5; }", "f()"),
        ("int strlen(constant char *text) { return 5; }", "strlen(\"ab\")"),
        ("float sqrtf(float x) { return 5; }", "sqrtf(4)"),
        ("__attribute__((overloadable)) int clz(int x) { return 4; }", "clz(0) + 1"),
        ("kernel void other(global int *out) { *out = 4; }", "(other(out), *out + 1)"),
    ];
    for (functions, expression) in cases {
        let built = build(format!("{functions}\n{}", storing(expression)), "").unwrap();
        assert_eq!((built.log.as_str(), result(&built.program)), ("", 5), "{functions}");
    }
}

const VERSIONS: [&str; 7] = ["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CLC++", "CLC++2021"];

/// What a kernel with this body leaves in `*out`. It must build without a warning.
#[track_caller]
fn result_of(functions: &str, body: &str, version: &str) -> i32 {
    let text = format!("{functions}\nkernel void k(global int *out) {{ {body} }}");
    let built = build(text, &format!("-Werror -cl-std={version}"));
    result(&built.unwrap_or_else(|failure| panic!("{version}: {failure}")).program)
}

#[test]
fn assembly_without_instructions_keeps_its_operands() {
    let statements = [
        r#""""#,
        r#"" \n\t# a remark" ::: "memory", "cc""#,
        r#""" : "+r"(a)"#,
        r#""" : "+r"(a), "+r"(b) : "r"(out)"#,
        r#""" : "+m"(a), "+r"(b), "+g"(out)"#,
        r#""" : "=r"(unset), "=r"(a) : "1"(a), "0"(7)"#,
        r#""" : "=r"(unset), "+r"(b) : "m"(a)"#,
    ];
    for statement in statements {
        let body =
            format!("int a = 3, unset; float4 b = 4; __asm__ volatile({statement}); *out = 10 * a + b.z;");
        assert_eq!(result_of("", &body, "CL1.2"), 34, "{statement}");
    }
    let jump = r#"kernel void k() { __asm__ goto("jmp %l0" :::: end); end:; }"#;
    assert_rejected(build(jump, ""), "'k' uses inline assembly");
}

#[test]
fn types_need_no_pragma() {
    let body = "half2 h = (half2)(1.5h); double d = 4; local long sum; sum = 1; atom_add(&sum, 2); *out = h.y * d + sum;";
    for version in VERSIONS {
        assert_eq!(result_of("", body, version), 9);
    }
}

#[test]
fn a_parameter_written_as_an_array_is_generic_where_pointers_are() {
    let functions = "typedef int Pair[2];
        int plain(const int *), plain(const int pair[2]);
        int plain(const int pair[2]) { return pair[1]; }
        int named(Pair pair) { return plain(pair); }
        int rows(int table[][2]) { return named(table[0]); }
        int placed(private int pair[2]) { private int *same = pair; return same[1]; }";
    let body = "int own[1][2] = {{0, 5}}; local int shared[2]; shared[1] = 20;
        *out = rows(own) + named(shared) + placed(own[0]) + plain(out - 1);";
    let relies_on_private = "int f(int pair[2]) { private int *same = pair; return same[1]; }";
    for version in &VERSIONS[3..] {
        assert_eq!(result_of(functions, body, version), 30);
    }
    for version in VERSIONS {
        assert_eq!(result_of(relies_on_private, "int pair[2] = {0, 5}; *out = f(pair);", version), 5);
    }
}

#[test]
fn every_extension_has_its_macro_and_its_pragma() {
    let lines = |name| {
        format!(
            "#if {name} != 1\n#error\n#endif\n#pragma OPENCL EXTENSION {name} : enable\n\
            _Pragma(\"OPENCL EXTENSION {name} : disable\")\n"
        )
    };
    let text: String = all_extensions().map(lines).collect();
    for version in VERSIONS {
        assert_eq!(result_of(&text, "*out = 1;", version), 1);
    }
    for name in ["cl_khr_mipmap_image", "cl_no_such_thing"] {
        let log = build(format!("{text}#pragma OPENCL EXTENSION {name} : enable\n"), "").unwrap().log;
        assert!(log.contains(name) && log.contains("1 warning"), "{log}");
    }
}

#[test]
fn the_functions_of_sub_groups_are_in_every_version() {
    let body = "sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        *out = get_sub_group_size() + get_max_sub_group_size() / 16 + get_num_sub_groups() + get_enqueued_num_sub_groups()
            + get_sub_group_id() + get_sub_group_local_id() + sub_group_all(1) * sub_group_any(0)
            + sub_group_broadcast(10, 0) + sub_group_reduce_add(20.0f) + sub_group_scan_inclusive_min(30l)
            + sub_group_scan_exclusive_add(40u);";
    let expected = result_of("", body, "CL3.0");
    assert!(expected > 60);
    for version in VERSIONS {
        assert_eq!(result_of("", body, &format!("{version} -Dcl_khr_subgroups")), expected);
    }
}

#[test]
fn an_alignment_past_the_limit_is_refused() {
    let declarations = [
        ("constant char x[1] ALIGNED(8192) = {1};", ""),
        ("global char x[1] ALIGNED(8192);", ""),
        ("", "local char x[1] ALIGNED(8192);"),
        ("", "char x[1] ALIGNED(1 << 21);"),
    ];
    for (outer, inner) in declarations {
        let text = format!("{outer} kernel void k(global long *out) {{ {inner} *out = (long)x; }}");
        let options = "-cl-std=CL3.0 -DALIGNED(n)=__attribute__((aligned(n)))";
        assert_rejected(build(text, options), "bytes, and the limit is");
    }
}

#[test]
fn a_macro_may_make_the_name_of_a_function_that_is_declared_on_demand() {
    let text =
        format!("#define INTEL(name) intel_##name\n{}", storing("INTEL(sub_group_shuffle)(7 + *out, 0u)"));
    let built = build(text, "").unwrap();
    assert_eq!((result(&built.program), &*built.log), (7, ""));
}
