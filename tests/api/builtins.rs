//! The edge cases of the built-in functions outside the math section.

use cl_sys::CL_SUCCESS;

use crate::support::{Rig, set_argument};

/// Checks that each condition holds. `V(type, value)` hides a value from the optimizer.
fn hold(conditions: &[&str]) {
    let rig = Rig::new();
    let checks = conditions.iter().map(|condition| format!("*verdicts++ = {condition};\n"));
    let kernel = rig.kernel(&format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #define V(T, value) ((T)(hidden ? (T)0 : (T)(value)))
        kernel void k(global int *verdicts, int hidden) {{ {} }}",
        String::from_iter(checks)
    ));
    let verdicts = rig.buffer(&vec![0; conditions.len()]);
    assert_eq!([set_argument(kernel, 0, verdicts), set_argument(kernel, 1, 0)], [CL_SUCCESS; 2]);
    assert_eq!(rig.launch(kernel, &[1], &[]), CL_SUCCESS);
    let judged = conditions.iter().zip(rig.read::<i32>(verdicts));
    let failed: Vec<_> =
        judged.filter_map(|(condition, verdict)| (verdict != 1).then_some(condition)).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn integer_functions_do_not_overflow() {
    hold(&[
        "abs(V(char, -128)) == 128",
        "abs_diff(V(int, INT_MIN), INT_MAX) == UINT_MAX",
        "hadd(V(uint, UINT_MAX), UINT_MAX - 1) == UINT_MAX - 1",
        "rhadd(V(char, -128), (char)-127) == -127",
        "mad_sat(V(long, LONG_MIN), -1L, -1L) == LONG_MAX",
        "mad_sat(V(long, LONG_MIN), -1L, -2L) == LONG_MAX - 1",
        "mad_sat(V(long, LONG_MAX), -2L, LONG_MAX) == -LONG_MAX",
        "mad_sat(V(long, LONG_MAX), -2L, 0L) == LONG_MIN",
        "mad_sat(V(uchar, 255), (uchar)255, (uchar)255) == 255",
        "mul_hi(V(ulong, ULONG_MAX), ULONG_MAX) == ULONG_MAX - 1",
        "rotate(V(uchar, 0x81), (uchar)9) == 3",
        "clz(V(short, 0)) == 16",
        "upsample(V(char, -1), (uchar)2) == -254",
    ]);
}

#[test]
fn conversions_round_and_saturate() {
    hold(&[
        "convert_int_sat(V(float, NAN)) == 0",
        "convert_int_sat(V(float, 0x1p31f)) == INT_MAX",
        "convert_ulong_sat_rtn(V(double, -0.5)) == 0",
        "all(convert_uchar4_sat_rte(V(float4, (float4)(2.5f, 3.5f, 1e9f, NAN))) == (uchar4)(2, 4, 255, 0))",
        "convert_long_sat(V(ulong, ULONG_MAX)) == LONG_MAX",
        "convert_float_rtz(V(int, INT_MAX)) == 0x1.fffffep30f",
        "convert_float_rtp(V(long, -0x1000001)) == -0x1p24f",
        "convert_float_rtn(V(double, 1e300)) == FLT_MAX",
        "as_int(convert_float_rtp(V(double, 1e-300))) == 1",
        "convert_half_rtz(V(uint, 100000)) == HALF_MAX",
        "convert_half(V(double, 1 + 0x1p-11 + 0x1p-40)) == 1 + 0x1p-10f",
    ]);
}

#[test]
fn lengths_survive_huge_and_tiny_vectors() {
    hold(&[
        "length(V(float2, (float2)(0x3p120f, 0x4p120f))) == 0x5p120f",
        "length(V(float3, (float3)(0x3p-149f, 0, 0x4p-149f))) == 0x5p-149f",
        "distance(V(double2, (double2)(0x3p1000, 0)), (double2)(0, 0x4p1000)) == 0x5p1000",
        "length(V(half2, (half2)(3000, 4000))) == 5000",
        "all(normalize(V(float2, (float2)(0, 0x1p-140f))) == (float2)(0, 1))",
        "all(normalize(V(float3, (float3)(5, -INFINITY, 0))) == (float3)(0, -1, 0))",
        "all(normalize(V(double4, 0)) == 0) && all(fast_normalize(V(float4, 0)) == 0)",
    ]);
}

#[test]
fn choices_and_queries_take_values_known_only_at_run_time() {
    hold(&[
        "select(1, 2, V(int, 1)) == 2",
        "all(select((int2)1, (int2)2, V(uint2, (uint2)(1, 1u << 31))) == (int2)(1, 2))",
        "all(shuffle2((int2)(1, 2), (int2)(3, 4), V(uint4, (uint4)(3, 4, 6, 1))) == (int4)(4, 1, 3, 2))",
        "isnan(V(float, NAN)) == 1 && isnan(V(double2, NAN)).y == -1",
        "sign(V(float, NAN)) == 0 && signbit(sign(V(float, -0.0f)))",
        "get_global_size(V(uint, 3)) == 1 && get_global_id(V(uint, 7)) == 0",
    ]);
}
