//! The parser and the printer against each other, and on damaged text.

use crate::{Module, Stage, verify};

const WORK_ITEM: &str = r#"var0 = constant size 12 align 8 bytes 00000000000000002a000000 relocate 0 var0 -8
var1 = local size 64 align 4

function f0 "main" {
b0:
    v0: ptr = argument.0
    v1: ptr = local_argument.8
    v2: ptr = argument_address.16
    v3: i64 = global_id.2
    v4: i1 = icmp.ult v3, i64 -100
    branch v4, b1(f32 0.1, f16 -inf), b2
b1(v5: f32, v6: f16):
    v7: f32, v8: i1 = call.f1 v5
    v9: i8, v10: i8 = load.constant.align1.volatile v2
    store.global.align4 v0, v7, f32 0x7fc00001, f32 undef
    v11: i32 = atomic.umax.local.relaxed.work_group v1, i32 1
    v12: i32 = compare_swap.global.acquire_release.system v0, v11, i32 2
    v13: ptr = address.var0
    v14: i32 = printf v13, v3
    v15: i64 = load.global.align8.acquire.system v0
    fence.release.system
    barrier
    jump b2
b2:
    return
}

function f1 "a name; with (punctuation)" -> f32, i1 {
b0(v0: f32):
    v1: f64 = fresize v0
    v2: i1 = fcmp.uno v1, f64 1e-300
    return v0, v2
}
"#;

const VECTOR: &str = r#"function f0 "main" {
b0(v0: ptr, v1: ptr, v2: ptr, v3: i64, v4: i64):
    v5: ptrx4 = splat v0
    v6: ptrx4 = index v5, i32x4 [0, 4, -8, 12]
    v7: i32x4 = gather v6, i1x4 [1, 0, 1, 1]
    v8: i32x2 = shuffle v7, i32x4 undef, i32x2 [7, 0]
    v9: i32 = reduce.smin v8
    masked_store v1, i1x4 1, v7
    return
}
"#;

#[test]
fn text_survives_a_round_trip() {
    for (text, stage) in [(WORK_ITEM, Stage::WorkItem), (VECTOR, Stage::Vector)] {
        let module: Module = text.parse().unwrap();
        assert_eq!(verify(&module, stage), Ok(()));
        assert_eq!(module.to_string(), text);
    }
}

#[test]
fn any_names_in_any_order_come_out_numbered() {
    let text = "function \"k\" { ; comment\r\nstart:\r\njump first\r\nlast:\r\nreturn sum\r\n\r\n\
                first:\r\nsum: i8 = add i8 255, i8 0x7f\r\njump last\r\n}";
    let printed = "function f0 \"k\" {\nb0:\n    jump b1\nb1:\n    v0: i8 = add i8 -1, i8 127\n    jump b2\n\
                   b2:\n    return v0\n}\n";
    assert_eq!(text.parse::<Module>().unwrap().to_string(), printed);
}

#[test]
fn errors_name_their_line() {
    for (right, wrong, error) in [
        ("i64 -100", "i8 256", "line 10: expected a number of type i8, found `256`"),
        ("jump b2", "jump b3", "line 23: expected a block of this function, found `b3`"),
        ("v3: i64", "v2: i64", "line 9: the name `v2` is taken"),
        ("var1 =", "var2 =", "line 2: expected `function` or `var1`, found `var2`"),
        ("v0, v2\n}", "v0, v2", "line 28: this function has no end"),
    ] {
        assert_eq!(WORK_ITEM.replace(right, wrong).parse::<Module>().unwrap_err().to_string(), error);
    }
}

#[test]
fn damaged_text_is_rejected_or_round_trips() {
    for (text, stage) in [(WORK_ITEM, Stage::WorkItem), (VECTOR, Stage::Vector)] {
        for at in 0..text.len() {
            for damage in ["", "\n", "\"", "é", ",", ".", "}", "0", "4294967295"] {
                let Ok(module) = [&text[..at], damage, &text[at + 1..]].concat().parse::<Module>() else {
                    continue;
                };
                if verify(&module, stage).is_ok() {
                    let printed = module.to_string();
                    assert_eq!(printed.parse::<Module>().unwrap().to_string(), printed);
                }
            }
        }
    }
}
