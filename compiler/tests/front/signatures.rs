//! What the driver learns of each kernel.

use ferrocl_abi::signature::{ArgumentKind, ImageAccess, ImageKind, Signature};

use crate::build;

fn signature(text: &str) -> Signature {
    build(text, "").unwrap().program.kernels.pop().unwrap()
}

#[test]
fn arguments_are_described_and_aligned() {
    let kernel = signature(
        "typedef struct { char a; float4 b; } S; typedef unsigned short count;
        kernel void k(char a, global const float *restrict b, float3 c, count d, S e, local volatile int *f,
                      constant uint *g, write_only image2d_array_t h, sampler_t i, double j) {}",
    );
    let expected = [
        ("a", "char", ArgumentKind::Integer, 0, 1),
        ("b", "float*", ArgumentKind::Global, 8, 8),
        ("c", "float3", ArgumentKind::Value, 16, 16),
        ("d", "count", ArgumentKind::Integer, 32, 2),
        ("e", "S", ArgumentKind::Value, 48, 32),
        ("f", "int*", ArgumentKind::Local, 80, 8),
        ("g", "uint*", ArgumentKind::Constant, 88, 8),
        ("h", "image2d_array_t", ArgumentKind::Image(ImageKind::Image2dArray, ImageAccess::WriteOnly), 96, 8),
        ("i", "sampler_t", ArgumentKind::Sampler, 104, 8),
        ("j", "double", ArgumentKind::Value, 112, 8),
    ];
    let described =
        kernel.arguments.iter().map(|it| (&*it.name, &*it.type_name, it.kind, it.offset, it.size));
    assert_eq!(described.collect::<Vec<_>>(), expected);
    assert_eq!(kernel.argument_bytes, 120);
    let qualifiers = [0, 1, 5, 6]
        .map(|index| &kernel.arguments[index])
        .map(|it| (it.is_const, it.is_restrict, it.is_volatile));
    assert_eq!(
        qualifiers,
        [(false, false, false), (true, true, false), (false, false, true), (true, false, false)]
    );
}

#[test]
fn attributes_are_given_back() {
    let attributes = "reqd_work_group_size(1,2,3) work_group_size_hint(4,5,6) vec_type_hint(uchar4)";
    let kernel =
        signature(&format!("kernel __attribute__(({})) void k() {{}}", attributes.replace(' ', ",")));
    assert_eq!((&*kernel.attributes, kernel.required_local_size), (attributes, Some([1, 2, 3])));
}

#[test]
fn memory_counts_for_the_kernels_that_reach_it() {
    let text = "int f(int i) { int a[10] = {0}; return a[i]; }
        kernel void first(global int *out) { local int a[4], b[8]; a[1] = b[*out] = f(*out); }
        kernel void second(global int *out) { local char c[3]; c[*out] = printf(\"x\"); }";
    let kernels = build(text, "").unwrap().program.kernels;
    let described: Vec<_> = kernels.iter().map(|it| (&*it.name, it.local_bytes, it.private_bytes)).collect();
    assert_eq!(described, [("first", 48, 40), ("second", 3, 0)]);
}

#[test]
fn a_kernel_observes_groups_through_anything_that_it_reaches() {
    let observes = |body| {
        signature(&format!(
            "void f(global int *out) {{ {body}; }} kernel void k(global int *out) {{ f(out); }}"
        ))
        .observes_groups
    };
    for body in
        ["*out = get_local_id(1)", "*out = get_num_groups(0)", "*out = get_local_size(0)", "barrier(0)"]
    {
        assert!(observes(body), "{body}");
    }
    for body in ["*out = get_global_id(0) + get_global_size(1) + get_work_dim()", "atomic_inc(out)"] {
        assert!(!observes(body), "{body}");
    }
    assert!(signature("kernel void k(local int *shared) {}").observes_groups);
}

#[test]
fn each_kernel_counts_the_local_variables_that_it_reaches() {
    let text = "kernel void a(global int *p) { local int x[2], y[4]; x[*p] = y[*p]; *p = x[0]; }
        kernel void b(global int *p) { local char z[100]; z[*p] = 1; a(p); a(p); }
        kernel void c() {}";
    let kernels = build(text, "").unwrap().program.kernels;
    assert_eq!(kernels.iter().map(|kernel| kernel.local_bytes).collect::<Vec<_>>(), [24, 124, 0]);
}
