//! One broken module for each invariant.

use super::*;

fn fault(text: &str, stage: Stage) -> String {
    verify(&text.replace(" | ", "\n").parse().unwrap(), stage).unwrap_err().to_string()
}

fn assert_faults(stage: Stage, frame: &str, cases: &[(&str, &str)]) {
    for (part, expected) in cases {
        let found = fault(&frame.replace('@', part), stage);
        assert!(found.contains(expected), "`{part}` gives `{found}`");
    }
}

#[test]
fn modules() {
    assert_eq!(fault("", Stage::WorkItem), "module: there is no entry");
    assert!(fault("function \"k\" { | b: | return | }", Stage::Vector).contains("the entry must take"));
    let cases = [
        ("var0 = global size 4 align 4", "no variable is global"),
        ("var0 = local size 4 align 3", "not a power of two"),
        ("var0 = constant size 4 align 4 bytes 00", "1 bytes of contents instead of 4"),
        ("var0 = constant size 1 align 1 bytes 00 relocate 0 var0 0", "outside its contents"),
        ("var0 = constant size 8 align 8 bytes 0000000000000000 relocate 0 var1 0", "var1 is not"),
        ("function \"f\" { | b: | call.f1 | return | }", "recursion reaches f1"),
        ("function \"f\" { | b: | call.f0 | return | }", "the entry is called"),
        ("function \"f\" { | b: | barrier | return | }", "only the entry"),
    ];
    assert_faults(Stage::WorkItem, "function \"k\" { | b: | return | } | @", &cases);
}

#[test]
fn work_item_functions() {
    let cases = [
        ("jump b | c:", "leads to the entry block"),
        ("jump c(i32 0) | c(x: i64):", "gives (i32) for (i64)"),
        ("branch i8 1, c, c | c:", "not an i1"),
        ("return i32 0 | c:", "returns other types"),
        ("x: i32 = abs x", "b0, `v1: i32 = abs v1`: the definition of v1 does not dominate"),
        ("branch i1 1, c, d | c: | x: i8 = abs i8 0 | jump d | d: | y: i8 = abs x", "does not dominate"),
        ("x: i32 = add i32 0, i64 0", "does not take (i32, i64) to (i32)"),
        ("x: f32 = add f32 0, f32 0", "does not take"),
        ("x: i64 = trunc i32 0", "does not take"),
        ("x: f64 = bitcast p", "does not take"),
        ("x: i1 = load.global.align1 p", "does not take"),
        ("store.global.align4 p, i32 0, f32 0", "does not take"),
        ("store.constant.align4 p, i32 0", "nothing writes constant space"),
        ("x: i8 = load.global.align0 p", "not a power of two"),
        ("x: i64 = local_id.3", "no such dimension"),
        ("x: ptr = address.var0", "no such variable"),
        ("call.f1", "no such function"),
        ("x: i32x4 = abs i32x4 0", "has no i32x4"),
        ("yield", "only a vector module"),
    ];
    assert_faults(Stage::WorkItem, "function \"k\" { | b: | p: ptr = argument.0 | @ | return | }", &cases);
}

#[test]
fn vector_functions() {
    let cases = [
        ("barrier", "only a work-item module"),
        ("x: ptr = address.var0", "only constant variables"),
        ("x: i32 = extract i32x4 0, i32 4", "not below 4"),
        ("x: i32x2 = shuffle i32x4 0, i32x4 0, i32x2 [0, 8]", "not below 8"),
        ("x: i32x2 = shuffle i32x4 0, i32x4 0, i32x2 undef", "not a constant"),
        ("x: i32 = reduce.mul i32x4 0", "does not fold"),
        ("x: i32x4 = masked_load p, i1x8 1", "does not take"),
        ("x: i32x4 = select i1x8 1, i32x4 0, i32x4 0", "does not take"),
    ];
    let frame = "var0 = local size 4 align 4 | function \"k\" { | b(p: ptr, q: ptr, r: ptr, s: i64, t: i64): \
                 | @ | return | }";
    assert_faults(Stage::Vector, frame, &cases);
}

#[test]
fn instructions_that_a_pass_has_shared_or_moved() {
    let text = "function \"k\" {\nb:\nx: i8 = abs i8 0\ny: i8 = abs i8 1\nreturn\n}";
    let fault = |damage: fn(&mut crate::Function, [crate::Inst; 2])| {
        let mut module: Module = text.parse().unwrap();
        let function = &mut module.functions[Module::ENTRY];
        damage(function, function.blocks[crate::Function::ENTRY].insts[..].try_into().unwrap());
        verify(&module, Stage::WorkItem).unwrap_err().fault
    };
    let twice = fault(|function, [x, _]| function.blocks[crate::Function::ENTRY].insts.push(x));
    assert_eq!(twice, "one `abs` stands in two places");
    let stolen = fault(|function, [x, y]| function.insts[x].results = function.insts[y].results.clone());
    assert_eq!(stolen, "a value has its definition elsewhere");
}
