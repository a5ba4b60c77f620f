//! Choices of gang on which speed depends by a large factor.

use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_compiler::pipeline::Compilation;
use ferrocl_ir::spmd::Gang;

use crate::build;
use crate::cpu;

fn gang(body: &str, effort: Effort) -> Gang {
    let source = format!(
        "kernel void k(global float *a, global float *b, int n) {{ int x = get_global_id(0); {body} }}"
    );
    let program = &build(source, "").unwrap().program;
    let facts = &Facts { effort, compact: true, disjoint: true, ..Facts::default() };
    Compilation { program, kernel: "k", facts, cpu: cpu(64) }.vector_ir().unwrap().report.gangs[0]
}

#[test]
fn quick_code_has_its_lanes_along_the_rows_in_memory() {
    let axis = |index| {
        gang(&format!("int y = get_global_id(1); a[{index}] += b[{index}];"), Effort::Quick).lane_axis
    };
    assert_eq!(["y * n + x", "x * n + y"].map(axis), [0, 1]);
}

#[test]
fn lanes_do_not_store_to_one_set_of_the_cache() {
    let width = |pitch| {
        let (here, before) = (format!("x * {pitch} + n - i"), format!("x * {pitch} + n - i - 1"));
        let walk =
            format!("for (int i = 0; i < n; i++) a[{here}] = (a[{here}] - a[{before}]) / sqrt(b[x] + i);");
        gang(&walk, Effort::Thorough).width
    };
    assert_eq!([1000, 1024].map(width), [16, 1]);
}

#[test]
fn rows_do_not_store_to_one_set_of_the_cache() {
    let height = |pitch| {
        let update = format!("a[y * {pitch} + x] -= a[y * {pitch} + n] * a[n * {pitch} + x];");
        gang(&format!("int y = get_global_id(1); if (x < n && y < n) {update}"), Effort::Thorough).extent()[1]
    };
    assert_eq!([2000, 2048].map(height), [16, 1]);
}
