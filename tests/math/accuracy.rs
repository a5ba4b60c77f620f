//! Every function in every type against the reference, on special values and on samples.

use crate::format::Format;
use crate::reference::{Arguments, FUNCTIONS, Function};
use crate::run;

const SAMPLES: usize = 8192;
const INTEGERS: [i32; 16] =
    [0, 1, -1, 2, -2, 3, -3, 16, 17, -8, -9, 280, -1075, 0x100_0001, i32::MAX, i32::MIN];

/// All pairs of special values and some samples, shuffled so that neighbouring lanes take different paths.
fn arguments(format: Format) -> Vec<Arguments> {
    let mut random = fastrand::Rng::with_seed(1);
    let special = format.special_values();
    let mut all = Vec::new();
    for &x in &special {
        for (&y, &n) in special.iter().zip(INTEGERS.iter().cycle()) {
            all.push(Arguments { x, y, z: special[random.usize(..special.len())], n, format });
        }
    }
    for _ in 0..SAMPLES {
        let [x, mut y, z] = [(); 3].map(|()| format.sample(&mut random));
        if random.bool() && x.ln().is_normal() {
            // An exponent that spreads the powers of `x` over the whole range.
            y = format.round(y / x.ln());
        }
        all.push(Arguments { x, y, z, n: y as i32, format });
    }
    random.shuffle(&mut all);
    all
}

fn evaluate(call: &str, format: Format, all: &[Arguments]) -> Vec<f64> {
    let (name, bits) = (format.name(), ["ushort", "uint", "ulong"][format as usize]);
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        typedef {name} T;
        typedef {bits} Bits;
        kernel void k(global const double4 *arguments, global double *results) {{
            double4 given = arguments[get_global_id(0)];
            T x = given.x, y = given.y, z = given.z, w;
            int n = given.w, k;
            results[get_global_id(0)] = ({call});
        }}"
    );
    let input: Vec<f64> = all.iter().flat_map(|a| [a.x, a.y, a.z, a.n.into()]).collect();
    run(&source, "", all.len(), &input, all.len())
}

fn is_right(function: &Function, arguments: Arguments, got: f64) -> bool {
    let (format, exact) = (arguments.format, (function.exact)(arguments));
    let limit = function.limit(format);
    // Results at zeros and infinities are prescribed to the bit.
    if limit > 0.0 && (arguments.x == 0.0 || arguments.x.is_infinite()) {
        return format.error(got, format.round(exact)) == 0.0;
    }
    let error_of_reference = if format == Format::Double && limit > 0.5 { 1.0 } else { 0.0 };
    format.error(got, exact) <= limit + error_of_reference
}

fn check_all(format: Format) {
    let all = arguments(format);
    let faults: Vec<_> = FUNCTIONS
        .iter()
        .filter_map(|function| {
            let mut results = all.iter().zip(evaluate(function.call, format, &all));
            let (&arguments, got) = results.find(|&(&arguments, got)| !is_right(function, arguments, got))?;
            Some(format!(
                "{} is {got:e}, not {:e}, for {arguments:?}",
                function.call,
                (function.exact)(arguments)
            ))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn half_functions_are_within_their_limits() {
    check_all(Format::Half);
}

#[test]
fn float_functions_are_within_their_limits() {
    check_all(Format::Float);
}

#[test]
fn double_functions_are_within_their_limits() {
    check_all(Format::Double);
}
