//! The vectorizer goes by what its target says.

use ferrocl_abi::facts::Facts;
use ferrocl_compiler::pipeline::Compilation;
use ferrocl_ir::spmd;
use ferrocl_ir::target::{Moves, Target};

use crate::{build, cpu};

fn vector_ir(value: &str, target: Target) -> String {
    let source = format!(
        "kernel void k(global int *out, global int *in) {{ int i = get_global_id(0); out[i] = {value}; }}"
    );
    let (program, facts) =
        (&build(source, "-cl-std=CL3.0").unwrap().program, &Facts { compact: true, ..Facts::default() });
    let module = Compilation { program, kernel: "k", facts, cpu: cpu(32) }.work_item_ir().unwrap();
    spmd::lower_with(module, facts, target, None, &mut |_, snapshot| snapshot.verify().unwrap())
        .module
        .to_string()
}

#[test]
fn only_a_target_with_gathers_gets_one() {
    let usual = cpu(32).target();
    let targets = [usual, Target { indexed_moves: Moves::NONE, ..usual }];
    assert_eq!(targets.map(|target| vector_ir("in[in[i]]", target).contains("gather")), [true, false]);
}

#[test]
fn where_loads_keep_no_order_each_lane_has_an_atomic_load() {
    let load = "atomic_load_explicit((global atomic_int *)in + i, memory_order_acquire)";
    let usual = cpu(32).target();
    let targets = [true, false].map(|orders_loads| Target { orders_loads, ..usual });
    assert_eq!(targets.map(|target| vector_ir(load, target).matches(".acquire.system").count()), [0, 8]);
}
