//! Vector and pointer forms give what the scalar function does. Each row tries one of their macros.

use crate::run;

const ITEMS: usize = 40;

/// Checks that `condition` holds for each component `i`, after `statement`, on vectors `x` and `y`.
/// `second` is a vector of its own type in `space`, and `one` is a scalar of that type.
fn check(scalar: &str, width: u32, (space, second): (&str, &str), statement: &str, condition: &str) {
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global const double *input, global double *results) {{
            size_t id = get_global_id(0);
            local {second}{width} in_local[{ITEMS}];
            {second}{width} in_private;
            global {second}{width} *global_place = (global {second}{width} *)(results + 64) + id;
            local {second}{width} *local_place = in_local + get_local_id(0);
            private {second}{width} *private_place = &in_private;
            {space} {second}{width} *second = {space}_place;
            {scalar}{width} x, y, result;
            for (int i = 0; i < {width}; i++) x[i] = input[id + i], y[i] = input[id + 2 * i + 1];
            {statement};
            int agreed = 0;
            {second} one;
            for (int i = 0; i < {width}; i++) agreed += {condition};
            results[id] = agreed;
        }}"
    );
    let input: Vec<f64> = (0..ITEMS as i32 + 32).map(|i| f64::from(i * 37 % 101 - 50) / 7.0 + 0.03).collect();
    let results = run(&source, "", ITEMS, &input, 64 + 16 * ITEMS);
    assert_eq!(results[..ITEMS], [f64::from(width); ITEMS], "{statement} on {scalar}{width}");
}

#[test]
fn vectors_agree_with_scalars() {
    for (scalar, width, vector_call, scalar_call) in [
        ("float", 16, "exp(x)", "exp(x[i])"),
        ("float", 3, "native_sin(x)", "native_sin(x[i])"),
        ("half", 8, "atan2(y, x)", "atan2(y[i], x[i])"),
        ("double", 4, "fma(x, y, x)", "fma(x[i], y[i], x[i])"),
        ("float", 2, "pown(x, convert_int2(y))", "pown(x[i], (int)y[i])"),
        ("double", 3, "ldexp(x, 5)", "ldexp(x[i], 5)"),
        ("half", 4, "fmax(x, y.s1)", "fmax(x[i], y.s1)"),
    ] {
        let (statement, condition) =
            (format!("result = {vector_call}"), format!("result[i] == {scalar_call}"));
        check(scalar, width, ("private", "int"), &statement, &condition);
    }
}

#[test]
fn second_results_reach_every_address_space() {
    for (scalar, width, second, name, arguments) in [
        ("float", 4, ("global", "float"), "sincos", "x"),
        ("half", 16, ("local", "half"), "fract", "x"),
        ("double", 3, ("private", "double"), "modf", "x"),
        ("half", 3, ("global", "int"), "frexp", "x"),
        ("float", 2, ("private", "int"), "lgamma_r", "x"),
        ("double", 8, ("local", "int"), "remquo", "x, y"),
    ] {
        let components = arguments.replace('x', "x[i]").replace('y', "y[i]");
        let condition = format!("result[i] == {name}({components}, &one) && (*second)[i] == one");
        check(scalar, width, second, &format!("result = {name}({arguments}, second)"), &condition);
    }
}
