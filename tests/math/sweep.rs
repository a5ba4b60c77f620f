//! Functions of `float` across all bit patterns, compared on the device with those of `double`.
//!
//! The accuracy tests hold the `double` functions to an independent reference.

use crate::format::Format;
use crate::reference::FUNCTIONS;
use crate::run;

const ITEMS: usize = 1 << 12;

/// Its texts are the macros of `sweep.cl`.
#[derive(Clone)]
struct Sweep {
    call: String,
    exact: String,
    domain: &'static str,
    unit: &'static str,
    limit: f64,
    options: &'static str,
}

impl Sweep {
    fn new(call: &str, exact: &str, domain: &'static str, unit: &'static str, limit: f64) -> Self {
        Self { call: call.into(), exact: exact.into(), domain, unit, limit, options: "" }
    }

    /// The worst error among every `stride`th bit pattern, and its argument.
    fn worst(&self, stride: usize) -> (f64, f64) {
        let Self { call, exact, domain, unit, .. } = self;
        let macros = format!(
            "#define CALL {call}\n#define EXACT {exact}\n#define DOMAIN {domain}\n#define UNIT {unit}"
        );
        let source = format!("{macros}\n{}", include_str!("sweep.cl"));
        let steps = (1_usize << 32).div_ceil(stride * ITEMS);
        let results = run(&source, self.options, ITEMS, &[stride as f64, steps as f64], 2 * ITEMS);
        results.chunks(2).map(|pair| (pair[0], pair[1])).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    }
}

/// The functions of one argument whose results are not exact.
fn full_functions() -> Vec<Sweep> {
    let inexact = FUNCTIONS.iter().filter(|function| function.limit(Format::Float) > 0.5);
    inexact
        .filter_map(|function| {
            let exact = match function.call {
                "sincos(x, &w)" => "sin(X)".into(),
                "sincos(x, &w), w" => "cos(X)".into(),
                call => format!("{}(X)", call.strip_suffix("(x)")?),
            };
            Some(Sweep::new(function.call, &exact, "true", "ulp", function.limit(Format::Float)))
        })
        .collect()
}

const NORMAL: &str = "isnormal(x) && isnormal((float)exact)";

/// `half_*`, which may take denormals as zero.
fn half_functions() -> Vec<Sweep> {
    let no_denormal = "(x == 0 || !(fabs(x) < FLT_MIN)) && (exact == 0 || !(fabs(exact) < 1.001 * FLT_MIN))";
    let angle = "!(isfinite(x) && fabs(x) > 0x1p16f)";
    let unary = |name, domain| (format!("half_{name}(x)"), format!("{name}(X)"), domain);
    let plain = ["exp", "exp2", "exp10", "log", "log2", "log10", "rsqrt", "sqrt"]
        .map(|name| unary(name, no_denormal));
    let others =
        [("half_recip(x)", "1 / X"), ("half_divide(x, y)", "X / Y"), ("half_powr(x, y)", "powr(X, Y)")]
            .map(|(call, exact)| (call.into(), exact.into(), no_denormal));
    let all = [&plain[..], &["sin", "cos", "tan"].map(|name| unary(name, angle)), &others].concat();
    all.iter().map(|(call, exact, domain)| Sweep::new(call, exact, domain, "ulp", 8192.0)).collect()
}

/// `native_*`, with the limits of relaxed math or, where those are loose, what the manual promises.
fn native_functions() -> Vec<Sweep> {
    let growing = "ulp * (3 + floor(fabs(2 * X))) / 3";
    let absolute_near_one = "x >= 0.5f && x <= 2 ? 0x1p-21 / 3 : ulp";
    let one_turn = "x != 0 && fabs(x) <= M_PI_F";
    let unary = |name, domain, unit, limit| {
        Sweep::new(&format!("native_{name}(x)"), &format!("{name}(X)"), domain, unit, limit)
    };
    vec![
        unary("exp", NORMAL, growing, 3.0),
        unary("exp2", NORMAL, growing, 3.0),
        unary("exp10", "fabs(x) < 37", "ulp", 128.0),
        unary("log", NORMAL, absolute_near_one, 3.0),
        unary("log2", NORMAL, absolute_near_one, 3.0),
        unary("log10", NORMAL, absolute_near_one, 3.0),
        unary("sin", one_turn, "0x1p-20", 2.0),
        unary("cos", one_turn, "0x1p-20", 2.0),
        unary("tan", "x != 0 && fabs(x) <= 1.5f", "ulp", 128.0),
        unary("sqrt", NORMAL, "ulp", 0.5),
        unary("rsqrt", NORMAL, "ulp", 32.0),
        Sweep::new("native_recip(x)", "1 / X", NORMAL, "ulp", 0.5),
        Sweep::new("native_divide(x, y)", "X / Y", NORMAL, "ulp", 0.5),
        Sweep::new("native_powr(x, y)", "powr(X, Y)", "isnormal(x) && fabs(log2(exact)) < 125", "ulp", 256.0),
    ]
}

/// The functions that relaxed math changes.
fn relaxed_functions() -> Vec<Sweep> {
    let is_changed = |sweep: &Sweep| sweep.limit > 0.5 && !sweep.call.contains("rsqrt");
    let as_native = native_functions().into_iter().filter(is_changed);
    let arcs = ["asin", "acos", "atan"]
        .map(|name| Sweep::new(&format!("{name}(x)"), &format!("{name}(X)"), NORMAL, "ulp", 128.0));
    as_native
        .chain(arcs)
        .map(|sweep| Sweep {
            call: sweep.call.replace("native_", ""),
            options: "-cl-fast-relaxed-math",
            ..sweep
        })
        .collect()
}

fn check(sweeps: &[Sweep], stride: usize) {
    let mut faults = Vec::new();
    for sweep in sweeps {
        let (error, x) = sweep.worst(stride);
        let line = format!("{:<20} {error:>9.3} of {:<5} at {:e}", sweep.call, sweep.limit, x as f32);
        println!("{line}");
        if !(0.0..=sweep.limit).contains(&error) {
            faults.push(line);
        }
    }
    assert!(faults.is_empty(), "over the limit:\n{}", faults.join("\n"));
}

/// A power of two, so that the zeros and infinities are among the arguments.
const SAMPLE_STRIDE: usize = 1 << 13;

#[test]
fn half_prefixed_functions_are_within_their_limits() {
    check(&half_functions(), SAMPLE_STRIDE);
}

#[test]
fn native_functions_are_within_their_limits() {
    check(&native_functions(), SAMPLE_STRIDE + 1);
}

#[test]
fn relaxed_functions_are_within_their_limits() {
    check(&relaxed_functions(), SAMPLE_STRIDE + 1);
}

#[test]
#[ignore = "takes minutes"]
fn full_functions_on_every_float() {
    check(&full_functions(), 1);
}

#[test]
#[ignore = "takes minutes"]
fn cheaper_functions_on_every_float() {
    check(&[native_functions(), half_functions()].concat(), 1);
}
