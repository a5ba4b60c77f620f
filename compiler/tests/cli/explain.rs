//! `ferrocl explain`

use std::fs;

use ferrocl_os::arch::CpuLevel;

use crate::{User, assert_says, printed};

fn explained(body: &str, facts: &str) -> String {
    let user = User::new();
    let head =
        "kernel void k(global float *a, global float *b, global int *c, int n) { int i = get_global_id(0);";
    fs::write(user.path("k.cl"), format!("{head}\n{body}\n}}")).unwrap();
    let widest = CpuLevel::all().last().unwrap();
    printed(&mut user.ferrocl(&format!("explain k.cl --cpu {widest} --tune generic {facts}")), 0)
}

#[track_caller]
fn assert_explains(body: &str, facts: &str, lines: &str) {
    let text = explained(body, facts);
    assert!(text.contains(lines), "no {lines:?} in:\n{text}");
}

#[test]
fn a_regular_kernel_has_its_gang_and_no_complaint() {
    let text = explained("if (i < n) a[i] = b[i] * b[0];", "");
    assert!(text.starts_with("kernel k\n  a gang is ") && text.contains("along dimension 0"), "{text}");
    let line = "k.cl:2: if (i < n) a[i] = b[i] * b[0];
  column 17: contiguous store
  column 19: contiguous load
  column 26: one load for all lanes\n\n";
    assert!(text.ends_with(line), "{text}");
}

#[test]
fn a_gather_names_the_value_that_makes_it_one() {
    assert_explains(
        "int j = c[i];\na[i] = b[j + 1];",
        "",
        "column 8: gather, because of the value loaded at k.cl:2:9",
    );
    assert_explains("a[i] = b[i * n];", "", "column 8: gather, because of the product at k.cl:2:12");
    assert_explains(
        "a[i] = b[i * n];",
        "--argument n=100",
        "column 8: gather, because lanes are 400 bytes apart",
    );
    assert_explains("a[i] = b[i * n];", "--argument n=2", "column 8: strided load, with lanes 8 bytes apart");
}

#[test]
fn a_function_that_stays_a_call_blames_its_argument() {
    let body = "float f(global float *, int); a[i] = f(b, i) + f(a, i); }\n__attribute__((noinline)) float f(global float *p, int j) { return p[j];";
    assert_explains(body, "", "gather, because of an argument of this function, which is not inlined\n");
}

#[test]
fn divergence_names_its_cause() {
    assert_explains(
        "if (b[i] > 0) a[i] = 1;",
        "",
        "the branch diverges, because of the value loaded at k.cl:2:5",
    );
    assert_explains(
        "if (i & 1) a[i] = 1;",
        "",
        "the branch diverges, because of the work-item's id at k.cl:1:81",
    );
    let walk = "float x = b[i];\nwhile (x < 100)\n x = x * x + 1;\na[i] = x;";
    assert_explains(
        walk,
        "",
        "while (x < 100)\n  column 10: the branch diverges, because of the value loaded at k.cl:2:11",
    );
    assert_explains(walk, "", "column 10: the loop diverges, because of the value loaded at k.cl:2:11");
}

#[test]
fn a_kernel_without_lanes_says_why() {
    assert_explains("while (atomic_cmpxchg(c, 0, 1)) {}", "", "a loop may wait for another work-item");
}

#[test]
fn a_faulty_file_gets_its_build_log() {
    let user = User::new();
    fs::write(user.path("k.cl"), "kernel void k() { absent = 1; }").unwrap();
    assert_says(&mut user.ferrocl("explain k.cl"), 1, &["undeclared identifier 'absent'"]);
}
