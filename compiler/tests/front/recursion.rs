//! Recursion that can be removed, and recursion that cannot.

use ferrocl_compiler::front;

use crate::{assert_rejected, build, result, source, storing};

/// `*out` is 0, which the compiler does not know.
#[track_caller]
fn assert_gives(functions: &str, expression: &str, expected: i32) {
    for options in ["", "-cl-opt-disable", "-g", "-cl-std=CL3.0", "-cl-std=CLC++2021"] {
        let built = build(format!("{functions}\n{}", storing(expression)), options)
            .unwrap_or_else(|failure| panic!("{options}: {failure}"));
        assert_eq!(result(&built.program), expected, "{options}");
    }
}

const FIBONACCI: &str = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }";

#[test]
fn tail_calls_become_loops() {
    assert_gives("int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }", "gcd(*out + 84, 36)", 12);
    assert_gives("int sum(int n) { return n ? n + sum(n - 1) : 0; }", "sum(*out + 1000)", 500_500);
    assert_gives("short f(short n) { return n > 9 ? f(n - 7) : n < 0 ? f(-n) : n; }", "f(*out - 40)", 5);
    let count = "void count(global int *p, int n) { if (n) { if (n % 2) { ++*p; count(p, n - 1); } else count(p, n / 2); } }";
    assert_gives(count, "(count(out, *out + 255), *out)", 8);
    let pairs = "typedef struct { int a, b, c[4]; } Pair;
        Pair step(Pair p, int n) { if (!n) return p; Pair next = {p.b, p.a + p.b}; return step(next, n - 1); }
        int start(int n) { Pair first = {0, 1}; return step(first, n).a; }";
    assert_gives(pairs, "start(*out + 10)", 55);
}

#[test]
fn a_function_may_lend_its_variables_before_a_tail_call() {
    let lends = "void add(int *sum, int n) { *sum += n; } void twice(int *sum, int n) { add(sum, n); add(sum, n); }
        int f(int n, int sum) { float whole; fract(n + 0.5f, &whole); twice(&sum, whole); return n ? f(n - 1, sum) : sum; }";
    assert_gives(lends, "f(*out + 10, 0)", 110);
    // Here each level needs a variable of its own.
    let keeps = "int g(int n, int *above) { int own = n; return n ? g(n - 1, &own) : *above; }";
    assert_rejected(build(format!("{keeps} {}", storing("g(*out, 0)")), ""), "'g' is recursive");
    assert_gives(keeps, "g(3, 0)", 1);
}

#[test]
fn mutual_tail_calls_become_loops() {
    let parity = "bool odd(uint); bool even(uint n) { return !n || odd(n - 1); } bool odd(uint n) { return n && even(n - 1); }";
    assert_gives(parity, "10 * even(*out + 1001) + odd(*out + 1001)", 1);
    let steps = "int up(int, int), down(int, int);
        int pick(int n, int steps) { if (n == 1) return steps; return n % 2 ? up(n, steps) : down(n, steps); }
        int up(int n, int steps) { return down(3 * n + 1, steps + 1); }
        int down(int n, int steps) { return n % 4 ? pick(n / 2, steps + 1) : down(n / 2, steps + 1); }";
    assert_gives(steps, "pick(*out + 27, 0)", 111);
}

#[test]
fn a_constant_depth_is_unfolded() {
    assert_gives(FIBONACCI, "fib(12)", 144);
    assert_gives(
        &format!("{FIBONACCI} int through(int n) {{ int m = n + 1; return fib(m); }}"),
        "through(9)",
        55,
    );
    let power = "int power(int x, int n) { if (!n) return 1; int h = power(x, n / 2); return h * h * (n % 2 ? x : 1); }";
    assert_gives(power, "power(*out + 3, 13)", 1_594_323);
    let ackermann = "int a(int m, int n) { return !m ? n + 1 : !n ? a(m - 1, 1) : a(m - 1, a(m, n - 1)); }";
    assert_gives(ackermann, "a(2, 3)", 9);
    let tree = "void walk(int *leaves, int depth) { *leaves += !depth; for (int i = 0; i < depth; i++) walk(leaves, depth - 1); }
        int leaves(int start) { walk(&start, 4); return start; }";
    assert_gives(tree, "leaves(*out)", 24);
    let mixed = "int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
        int g(int, int); int f(int x, int d) { return d ? g(x, d) - f(x + 6, d - 1) : 0; }
        int g(int x, int d) { return gcd(x, 24) - f(x, d - 1); }";
    assert_gives(mixed, "f(*out + 6, 2)", -12);
}

#[test]
fn overflow_wraps_while_recursion_is_removed() {
    let grows = "int grows(int x, int d) { return d ? 2 * grows(x, d - 1) - d : x + 1 > x; }";
    assert_gives(grows, "grows(*out + INT_MAX, 1)", -1);
    assert_gives("int f(int x) { return x > 0 ? 1 - 2 * f(x + (1 << 29)) : 0; }", "f(1 << 29)", 3);
    assert_gives("int f(int n) { return n ? n * f(n - 1) : 1; }", "f(*out + 20)", -2_102_132_736);
}

#[test]
fn a_constant_gives_what_the_operation_gives_when_it_runs() {
    for operation in ["100 / n", "(int)(1e30f * (n + 1))", "(int)(uint)(n - 1.0f)", "((int2)(1, 2))[n + 5]"] {
        let plain =
            build(format!("int f(int n) {{ return {operation}; }} {}", storing("f(*out)")), "").unwrap();
        let recursive = format!("int f(int n) {{ return n ? ~f(n - 1) / n : {operation}; }}");
        assert_gives(&recursive, "f(1)", !result(&plain.program));
    }
}

#[test]
fn recursion_across_objects_is_removed_at_the_link() {
    let texts = [
        format!("int f(int); int g(int n) {{ return f(n - 1); }} {}", storing("f(*out + 9)")),
        "int g(int); int f(int n) { return n > 4 ? g(n) : n; }".into(),
    ];
    let objects = texts.map(|text| front::compile(&source(text, "")).unwrap().program);
    assert_eq!(result(&front::link(&objects, b"").unwrap().program), 4);
}

#[test]
fn other_recursion_is_reported() {
    let cases = [
        (FIBONACCI, "fib(*out)"),
        (FIBONACCI, "fib(100000)"),
        (
            "int fib(int n, int at) { return n ? fib(n - 1, 2 * at) - fib(n - 1, 2 * at + 1) : at; }",
            "fib(30, 1)",
        ),
        (
            "int g(int); int fib(int n) { return n ? 2 - g(n) : 0; } int g(int n) { return fib(n - 1) / 2; }",
            "fib(*out)",
        ),
    ];
    for (functions, expression) in cases {
        assert_rejected(build(format!("{functions}\n{}", storing(expression)), ""), "'fib' is recursive");
    }
}
