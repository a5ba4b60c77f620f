//! Source text, and what the log says of it.

use std::fs;

use ferrocl_compiler::front;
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
fn recursion_is_reported_at_the_build() {
    let text = "int g(int); int f(int x) { return x ? g(x - 1) : 0; } int g(int x) { return f(x); }";
    assert_rejected(build(format!("{text} {}", storing("f(*out)")), ""), "'f' is recursive");
    assert_rejected(build("kernel void k() { k(); }", ""), "'k' is recursive");
}

#[test]
fn functions_mean_what_the_program_says() {
    let cases = [
        ("inline int f(void) { return 5; }", "f()"),
        ("static inline __attribute__((noinline)) int f(void) { return 5; }", "f()"),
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
