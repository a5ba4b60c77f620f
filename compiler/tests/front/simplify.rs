//! What LLVM may and may not do to a kernel.

use ferrocl_abi::facts::{Effort, Facts};
use ferrocl_compiler::Context;
use ferrocl_compiler::pipeline::Compilation;

use crate::cpu;
use crate::{build, result_on, storing, value_of};

fn thorough() -> Facts {
    Facts { effort: Effort::Thorough, compact: true, ..Facts::default() }
}

/// The lines of the simplified kernel `k` and of the functions that it still calls.
struct Simplified(Vec<String>);

impl Simplified {
    fn new(text: &str, facts: &Facts) -> Self {
        let program = &build(text, "").unwrap().program;
        let context = Context::create();
        let module = Compilation { program, kernel: "k", facts, cpu: cpu(32) }.simplify(&context).unwrap();
        module.verify().unwrap();
        let text = module.to_string();
        Self(
            text.lines()
                .filter(|line| line.starts_with("define") || line.starts_with("  "))
                .map(Into::into)
                .collect(),
        )
    }

    fn count(&self, part: &str) -> usize {
        self.0.iter().filter(|line| line.contains(part)).count()
    }
}

#[test]
fn division_is_defined_for_every_divisor() {
    let text = "kernel void k(global int *out) { int d = *out, q = 7 / d; *out = d ? q : -1; }";
    assert_eq!(result_on(&build(text, "").unwrap().program, &thorough(), cpu(32)), -1);
    assert_eq!(value_of("(*out + INT_MIN) / (*out - 1)", ""), i32::MIN);
    assert_eq!(value_of("(*out + 9) / (*out - 1) + 9 % (*out + 4)", ""), -8);
    assert_eq!(value_of("((uint2)(8, 9) / (uint2)(0, 3 + *out)).y", ""), 3);
}

#[test]
fn a_value_that_one_work_item_sets_keeps_its_branch() {
    let text = "__attribute__((noinline)) void use(global int *p, int v) { p[1] = v; }
        kernel void k(global int *p) { int v; if (get_local_id(0) == 0) v = atomic_inc(p); use(p, v); }";
    assert_eq!(Simplified::new(text, &thorough()).count("br i1"), 1);
}

#[test]
fn no_access_moves_across_a_barrier_or_an_atomic() {
    let facts = Facts { disjoint: true, ..thorough() };
    let loads = |between: &str| {
        let text = format!(
            "void f(global int *restrict a, global int *restrict b) {{ *a = 1; {between}; b[1] = *a; }}
            kernel void k(global int *restrict a, global int *restrict b) {{ f(a, b); }}"
        );
        Simplified::new(&text, &facts).count("load")
    };
    assert_eq!([loads("*b = 2"), loads("barrier(CLK_GLOBAL_MEM_FENCE)"), loads("atomic_inc(b)")], [0, 1, 1]);
}

#[test]
fn buffers_are_apart_only_by_a_fact_and_only_for_pointers_that_stay_in_them() {
    let loads = |store: &str, disjoint, near_words| {
        let text = format!(
            "typedef struct {{ long n; global int *p; }} Given;
            kernel void k(global int *restrict a, global long *restrict b, local int *l, long n, Given given) {{
                *a = 1; {store} = 2; a[1] = *a;
            }}"
        );
        Simplified::new(&text, &Facts { disjoint, near_words, ..thorough() }).count("load i32")
    };
    assert_eq!([loads("*b", false, 0), loads("*b", true, 0), loads("*l", false, 0)], [1, 0, 0]);
    for place in ["b[n]", "b[given.n]"] {
        assert_eq!([loads(place, true, u64::MAX), loads(place, true, 0)], [0, 1], "{place}");
    }
    assert_eq!(loads("b[(int)*b + get_global_id(0)]", true, 0), 0);
    let through_copy = "struct S { global int *p[9]; } s = *(global struct S *)b; *s.p[b[9]]";
    let halves = "b[upsample((uint)b[0], (uint)b[1])]";
    for place in ["*(global int *)*b", "*(global int *)n", "*given.p", "b[*b]", through_copy, halves] {
        assert_eq!(loads(place, true, u64::MAX), 1, "{place}");
    }
}

#[test]
fn a_barrier_is_never_copied() {
    let text = "kernel void k(local int *s) {
        bool first = get_local_id(0) == 0;
        for (int i = 0; i < 2; i++) { if (first) s[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); if (first) s[i + 2] = 2; }
    }";
    assert_eq!(Simplified::new(text, &thorough()).count("@__ferrocl_barrier"), 1);
}

#[test]
fn facts_become_constants_and_ranges() {
    let text = "kernel void k(global long *out, int n) {
        *out = n * 1000 + get_local_size(0) * 100 + get_num_groups(0) * 10 + get_global_offset(0) + get_local_id(1);
        if (get_local_id(0) >= 4 || (int)get_global_id(0) < 0) out[1] = 1;
    }";
    let sizes = Facts { local_size: Some([4, 1, 1]), global_size: Some([8, 1, 1]), ..thorough() };
    let known = Simplified::new(text, &Facts { zero_offset: true, arguments: vec![(1, 3)], ..sizes });
    assert_eq!((known.count("store i64 3420,"), known.count("store")), (1, 1));
    assert_eq!(Simplified::new(text, &Facts::default()).count("store"), 2);
}

#[test]
fn a_known_sampler_leaves_only_its_own_code() {
    let size = |sampler: &str, arguments| {
        let text = format!(
            "constant sampler_t fixed = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
            kernel void k(sampler_t given, image2d_t image, global float4 *out) {{ *out = read_imagef(image, {sampler}, out->xy); }}"
        );
        Simplified::new(&text, &Facts { arguments, ..thorough() }).0.len()
    };
    assert_eq!(size("given", vec![(0, 0x12)]), size("fixed", vec![]));
    assert!(size("fixed", vec![]) < size("given", vec![]) * 3 / 4);
}

#[test]
fn a_structure_argument_is_copied_only_if_it_is_written() {
    let variables = |body: &str| {
        let text = format!(
            "typedef struct {{ int a[40]; }} S; kernel void k(S s, global int *p) {{ {body} *p = s.a[*p]; }}"
        );
        let simplified = Simplified::new(&text, &Facts::default());
        assert_eq!((simplified.count("@k(ptr addrspace(2)"), simplified.count("byval")), (1, 0));
        simplified.count("alloca")
    };
    assert_eq!([variables(""), variables("s.a[p[1]] = 1;")], [0, 1]);
    let text =
        "typedef struct { int a[9]; } S; __attribute__((noinline)) int f(S s, int i) { return s.a[i] += 5; }
        kernel void k(global int *out) { S s = {{1}}; int sum = f(s, *out); *out = sum * 10 + s.a[0]; }";
    assert_eq!(result_on(&build(text, "").unwrap().program, &thorough(), cpu(32)), 61);
}

#[test]
fn wide_math_calls_one_scalar_function() {
    let size = |ty| {
        Simplified::new(&format!("kernel void k(global {ty} *x) {{ *x = tgamma(*x); }}"), &Facts::default())
            .0
            .len()
    };
    assert!(size("double16") < size("double") + 100);
}

#[test]
fn inlining_is_bounded() {
    let level = |n| {
        format!(
            "__attribute__((always_inline)) int f{n}(int x) {{ return f{0}(x) * f{0}(x + {n}); }}\n",
            n - 1
        )
    };
    let text = format!(
        "int f0(int x) {{ return x * x; }} {} {}",
        (1..=30).map(level).collect::<String>(),
        storing("f30(*out)")
    );
    assert!(Simplified::new(&text, &Facts::default()).0.len() < 3000);
}

#[test]
fn loops_are_unrolled_as_far_as_it_frees_arrays() {
    let rounds = |count| {
        format!(
            "kernel void k(global uint *p) {{
                uint w[{count}], h = 0;
                for (int i = 0; i < 4; i++) w[i] = p[i];
                for (int i = 4; i < {count}; i++) w[i] = rotate(w[i - 4] ^ w[i - 3], 7u) + (w[i - 1] >> 3 ^ w[i - 2] << 9) * h;
                for (int i = 0; i < {count}; i++) h = rotate(h, 5u) + w[i];
                *p = h;
            }}"
        )
    };
    let arrays = |count, facts| Simplified::new(&rounds(count), &facts).count("alloca");
    assert_eq!(
        [arrays(8, Facts::default()), arrays(80, Facts::default()), arrays(80, thorough())],
        [0, 1, 0]
    );
    let open =
        "kernel void k(global int *p, int n) {\n#pragma unroll 4\nfor (int i = 0; i < n; i++) p[i] = 0; }";
    assert_eq!(Simplified::new(open, &thorough()).count("store"), 1);
}

#[test]
fn products_are_fused_where_the_source_and_the_cpu_allow_it() {
    let keeps_low_bits = |body: &str, options, cpu| {
        let text = format!("kernel void k(global int *out) {{ {body} *out = error != 0; }}");
        let text = text.replace("START", "float x = *out + 4097.0f, y = *out + 16785408.0f;");
        let program = build(text, options).unwrap().program;
        let [quick, thorough] = [Facts::default(), thorough()].map(|facts| result_on(&program, &facts, cpu));
        assert_eq!(quick, thorough);
        quick == 1
    };
    let (joined, apart) =
        ("START float error = x * x - y;", "START float square = x * x; float error = y - square;");
    assert!(keeps_low_bits(joined, "", cpu(32)));
    assert!(!keeps_low_bits(joined, "", cpu(16)));
    assert!(!keeps_low_bits(&format!("\n#pragma OPENCL FP_CONTRACT OFF\n{joined}"), "", cpu(32)));
    assert!(!keeps_low_bits(apart, "", cpu(32)));
    assert!(keeps_low_bits(apart, "-cl-fast-relaxed-math", cpu(32)));
}

#[test]
fn relaxed_math_keeps_the_order_of_operations() {
    assert_eq!(value_of("(*out + 1.0f + 1e10f) - 1e10f", "-cl-fast-relaxed-math"), 0);
    assert_eq!(
        value_of("100 - (*out + 3.0f) * (*out + 4.0f) + (*out + 6.0f) / 2", "-cl-fast-relaxed-math"),
        91
    );
}

#[test]
fn only_shared_memory_is_volatile() {
    let text = "kernel void k(volatile global int *p) { volatile int x = *p; *p = x; *p = x; }";
    let simplified = Simplified::new(text, &Facts::default());
    assert_eq!((simplified.count("alloca"), simplified.count("volatile")), (0, 3));
}
