//! Objects, libraries and executables.

use ferrocl_compiler::front;
use ferrocl_protocol::message::Failure;
use ferrocl_protocol::program::{Program, ProgramKind};

use crate::{assert_rejected, result, source, storing};

fn object(text: &str) -> Program {
    front::compile(&source(text, "")).unwrap().program
}

fn caller() -> Program {
    object(&format!("int f(void); static int own(void) {{ return 100; }} {}", storing("f() + own()")))
}

#[test]
fn objects_and_libraries_link_into_an_executable() {
    let f = object(
        "extern constant int v; static int own(void) { return 20; } int f(void) { return own() + v; }",
    );
    let library =
        front::link(&[f, object("constant int v = 3;")], b"-create-library -enable-link-options").unwrap();
    assert_eq!((library.program.kind, caller().kind), (ProgramKind::Library, ProgramKind::Object));
    let linked = front::link(&[library.program, caller()], b"-cl-fast-relaxed-math").unwrap();
    assert_eq!((linked.program.kind, linked.log.as_str()), (ProgramKind::Executable, ""));
    assert_eq!(result(&linked.program), 123);
}

#[test]
fn a_header_with_inline_functions_may_be_in_several_objects() {
    let header = "inline int shared(void) { return 4; }";
    let f = object(&format!("{header} int f(void) {{ return shared(); }}"));
    let k = object(&format!("{header} int f(void); {}", storing("f() * shared()")));
    assert_eq!(result(&front::link(&[f, k], b"").unwrap().program), 16);
}

#[test]
fn a_faulty_link_says_why() {
    let f = || object("int f(void) { return 1; }");
    assert_rejected(front::link(&[caller()], b""), "undefined function 'f'");
    assert_rejected(front::link(&[caller(), f(), f()], b""), "'f': symbol multiply defined");
    assert_rejected(
        front::link(&[caller(), object("float f(int x) { return x; }")], b""),
        "'k' calls 'f' with a type",
    );
    assert_rejected(front::link(&[Program { bitcode: b"BC".to_vec(), ..f() }], b""), "error: ");
    assert_rejected(front::link(&[], b""), "nothing to link");
}

#[test]
fn a_link_takes_the_options_of_the_compiler() {
    let objects = [caller(), object("int f(void) { return 1; }")];
    let options = "-D A=1 -I . -O2 -g -Werror -cl-std=CL3.0 -cl-kernel-arg-info -cl-mad-enable";
    assert_eq!(result(&front::link(&objects, options.as_bytes()).unwrap().program), 101);
    let library = front::link(&objects, format!("{options} -create-library").as_bytes()).unwrap();
    assert_eq!(library.program.kind, ProgramKind::Library);
}

#[test]
fn other_link_options_are_invalid() {
    for options in ["-D", "-cl-std=CL9", "-no-such-option", "-enable-link-options", "library"] {
        assert!(
            matches!(front::link(&[object("")], options.as_bytes()), Err(Failure::InvalidOptions(_))),
            "{options}"
        );
    }
}

#[test]
fn math_is_relaxed_only_if_every_object_allows_it() {
    let bits = |options: [&str; 2]| {
        let texts = [
            "int f(void); kernel void k(global int *out) { *out = f(); }",
            "int f(void) { return as_int(sin(1e6f)); }",
        ];
        let objects =
            [0, 1].map(|index| front::compile(&source(texts[index], options[index])).unwrap().program);
        result(&front::link(&objects, b"").unwrap().program)
    };
    let relaxed = "-cl-fast-relaxed-math";
    assert_eq!(bits([relaxed, ""]), bits(["", ""]));
    assert_ne!(bits([relaxed, relaxed]), bits(["", ""]));
}
