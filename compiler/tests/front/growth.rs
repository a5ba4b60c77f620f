//! What keeps the work on a large kernel in proportion to its size.

use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_compiler::Context;
use ferrocl_compiler::pipeline::{self, Compilation};
use ferrocl_ir::spmd::{Lowered, Transformation};

use crate::cpu;
use crate::{build, result, result_on};

const EFFORTS: [Effort; 2] = [Effort::Quick, Effort::Thorough];

fn kernel(body: &str) -> String {
    format!(
        "kernel void k(global uint *p) {{ uint id = get_global_id(0), x = p[id], y = id + 1; {body} p[id] = x + y; }}"
    )
}

fn lower(body: &str, effort: Effort) -> Lowered {
    let program = &build(kernel(body), "-cl-std=CL3.0").unwrap().program;
    let facts = &Facts { effort, compact: true, ..Facts::default() };
    Compilation { program, kernel: "k", facts, cpu: cpu(32) }.vector_ir().unwrap()
}

fn is_scalar(body: &str, effort: Effort) -> bool {
    lower(body, effort).report.transformations.contains(&Transformation::Scalar)
}

/// Instructions, and the arguments of edges.
fn size(body: &str) -> usize {
    let module = lower(body, Effort::Quick).module;
    let sizes = module.functions.values().flat_map(|function| {
        function.reverse_postorder().into_iter().map(|block| function.uses_in(block).count())
    });
    sizes.sum()
}

fn repeat(count: usize, statement: impl Fn(usize) -> String) -> String {
    (0..count).map(statement).collect()
}

/// A loop around a switch over 32 variables.
fn interpreter(cases: usize, place: &str) -> String {
    let declarations = repeat(32, |index| format!("uint r{index} = x + {index};"));
    let case = |index| format!("case {index}: r{} = r{} * {index} + y; break;", index % 32, index * 7 % 31);
    let (cases, sum) = (repeat(cases, case), repeat(32, |index| format!("x ^= r{index};")));
    format!("{declarations} for (uint i = 0; i < p[0]; i++) switch (p[{place}]) {{ {cases} }} {sum}")
}

fn maze(labels: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let state = |index| {
        let target = random.usize(..labels);
        format!(
            "s{index}: x = x * {index} + y; y ^= x >> 3; if (++n > 99) goto end; if (x & 64) goto s{target};"
        )
    };
    format!("int n = 0; {} end:;", (0..labels).map(state).collect::<String>())
}

#[test]
fn code_is_scalar_where_blends_would_outweigh_it() {
    for effort in EFFORTS {
        assert!(is_scalar(&interpreter(300, "id + i"), effort));
        assert!(is_scalar(&maze(500), effort));
    }
}

#[test]
fn many_branches_alone_leave_code_vectorized() {
    let conditions = repeat(300, |index| format!("if (x & {index}) y = y * 3 + p[id + {index}]; x += y;"));
    for body in [interpreter(300, "i"), interpreter(8, "id + i"), maze(10), conditions] {
        assert!(!is_scalar(&body, Effort::Quick));
    }
}

#[test]
fn a_sub_group_stays_in_one_register_whatever_it_costs() {
    assert!(!is_scalar(
        &format!("{} x = sub_group_reduce_add(x);", interpreter(300, "id + i")),
        Effort::Quick
    ));
}

#[test]
fn only_a_crowded_join_keeps_its_values_in_memory() {
    let cells = |cases| {
        let (lowered, context) = (lower(&interpreter(cases, "i"), Effort::Quick), Context::create());
        let prepared = pipeline::prepare(&context, &lowered, cpu(32).level, Effort::Quick).unwrap();
        prepared.unit.to_string().matches("alloca").count()
    };
    assert_eq!([cells(32), cells(300)], [0, 32]);
}

#[test]
fn tangled_flow_grows_with_its_source() {
    assert!(size(&maze(1000)) < 3 * size(&maze(500)));
}

#[test]
fn kernels_that_are_too_large_for_some_passes_give_the_same_results() {
    let loops = repeat(400, |index| format!("for (uint i = 0; i < (y & 3); i++) x += {index}; y += x + 1;"));
    let table = format!("uint t[] = {{ {} }}; x = t[y * 77];", repeat(600, |index| format!("y + {index},")));
    for body in [loops, table] {
        let program = &build(kernel(&body), "").unwrap().program;
        let thorough = Facts { effort: Effort::Thorough, ..Facts::default() };
        let unoptimized = result(&build(kernel(&body), "-cl-opt-disable").unwrap().program);
        assert_eq!([result(program), result_on(program, &thorough, cpu(32))], [unoptimized; 2]);
    }
}
