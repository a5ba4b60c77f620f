//! Interprets imported code. Where LLVM can fold the same code to constants, it says what is right.

use std::fmt::Write;

use ferrocl_abi::signature::{Argument, ArgumentKind, Signature};
use ferrocl_ir::interpret::{self, Memory, NdRange};
use ferrocl_ir::{Space, Stage, verify};

use super::{Result, import};
use crate::llvm::Context;
use crate::llvm::Unit;

/// Room for the widest result.
const SLOT_BYTES: usize = 64;
const ODD_WIDTHS: [u32; 12] = [1, 2, 4, 7, 24, 33, 48, 63, 65, 96, 128, 200];

/// The kernel `k` has this body, and its one buffer is `%out`.
fn parse<'c>(context: &'c Context, globals: &str, body: &str) -> Unit<'c> {
    let layout = c"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
    let text = format!("{globals}\ndefine void @k(ptr addrspace(1) %out) {{\nstart:\n{body}\nret void\n}}");
    Unit::parse(context, layout, &text).unwrap()
}

fn import_kernel(unit: Unit) -> Result<ferrocl_ir::Module> {
    let out = Argument {
        name: "out".into(),
        type_name: "uchar*".into(),
        kind: ArgumentKind::Global,
        offset: 0,
        size: 8,
        is_const: false,
        is_restrict: false,
        is_volatile: false,
    };
    let signature = Signature {
        name: "k".into(),
        arguments: vec![out],
        argument_bytes: 8,
        attributes: String::new(),
        required_local_size: None,
        local_bytes: 0,
        private_bytes: 0,
        observes_groups: false,
        allows_partial_groups: false,
        required_sub_group_size: None,
        required_sub_groups: None,
    };
    import(&unit, &signature)
}

/// What one work-item leaves in a buffer with these contents.
fn run(unit: Unit, contents: &[u8]) -> Vec<u8> {
    let module = import_kernel(unit).unwrap();
    verify(&module, Stage::WorkItem).unwrap();
    let mut memory = Memory::default();
    let out = memory.add(Space::Global, contents);
    let range = NdRange { work_dim: 1, global_offset: [0; 3], global_size: [1; 3], local_size: [1; 3] };
    interpret::run(&module, &range, &out.to_le_bytes(), &mut memory, u64::MAX).unwrap();
    memory.contents(out).to_vec()
}

fn run_text(globals: &str, body: &str, contents: &[u8]) -> Vec<u8> {
    run(parse(&Context::create(), globals, body), contents)
}

/// Each case is a type and instructions, separated by `|`, that leave a value of it in `%r`. Cases
/// that give poison are passed over, and all NaNs count as one.
fn assert_agrees_with_llvm(cases: &[(String, String)]) {
    let mut body = String::new();
    for (index, (ty, code)) in cases.iter().enumerate() {
        let mut code = code.replace('|', "\n");
        let mut result = "%r";
        if matches!(&ty[..], "half" | "float" | "double") {
            write!(code, "\n%nan = fcmp uno {ty} %r, %r\n%n = select i1 %nan, {ty} 42.0, {ty} %r").unwrap();
            result = "%n";
        }
        write!(code, "\n%p = getelementptr i8, OUT, i64 {}", index * SLOT_BYTES).unwrap();
        writeln!(code, "\nstore {ty} {result}, ptr addrspace(1) %p, align 8").unwrap();
        body += &code.replace('%', &format!("%c{index}")).replace("OUT", "ptr addrspace(1) %out");
    }
    let context = Context::create();
    let fold = || {
        let folded = parse(&context, "", &body);
        folded.run("instsimplify");
        folded
    };
    let text = fold().to_string();
    let stores: Vec<_> = text.lines().filter(|line| line.starts_with("  store")).collect();
    let blank = vec![0; cases.len() * SLOT_BYTES];
    let (found, expected) = (run(parse(&context, "", &body), &blank), run(fold(), &blank));
    let slots = found.chunks(SLOT_BYTES).zip(expected.chunks(SLOT_BYTES));
    let mut compared = 0;
    for (((_, code), store), (found, expected)) in cases.iter().zip(stores).zip(slots) {
        assert!(store.matches('%').count() == 1, "LLVM does not fold `{code}`");
        if !store.contains("poison") {
            assert_eq!(found, expected, "`{code}` should {store}");
            compared += 1;
        }
    }
    assert!(compared > cases.len() / 2);
}

/// Zero, small numbers, the extremes, and bits without a pattern.
fn integers(bits: u32) -> Vec<String> {
    let hexadecimal = |bit: &dyn Fn(u32) -> bool| {
        let digit =
            |digit| (0..4).filter(move |at| 4 * digit + at < bits && bit(4 * digit + at)).map(|at| 1 << at);
        let digits = (0..bits.div_ceil(4)).rev().map(|at| format!("{:x}", digit(at).sum::<u32>()));
        format!("u0x{}", digits.collect::<String>())
    };
    let small = |number: u32| hexadecimal(&|at| number.unbounded_shr(at) & 1 == 1);
    let noise = |at: u32| (at + 5).pow(3) % 23 < 11;
    let mut numbers = vec![
        small(0),
        small(1),
        small(bits / 2 + 1),
        small(bits - 1),
        hexadecimal(&|_| true),
        hexadecimal(&|at| at == bits - 1),
        hexadecimal(&|at| at != bits - 1),
        hexadecimal(&noise),
        hexadecimal(&|at| at < bits / 2 && !noise(at)),
    ];
    numbers.sort();
    numbers.dedup();
    numbers
}

/// Numbers at the edges of each class and of rounding.
fn floats(ty: &str) -> Vec<String> {
    let (bits, fraction) = match ty {
        "half" => (16, 10),
        "float" => (32, 23),
        _ => (64, 52),
    };
    let (unit, sign) = (1u64 << fraction, 1u64 << (bits - 1));
    let (infinity, one) = (sign - unit, sign / 2 - unit);
    let near_one = [one - unit - 1, one - unit, one + unit / 2, one + unit + unit / 4, one + 7 * unit];
    let large = [one + fraction * unit + 1, (one + 100 * unit + 5).min(infinity - unit), infinity - 1];
    let magnitudes =
        [0, 1, unit - 1, unit, infinity, infinity + unit / 2].into_iter().chain(near_one).chain(large);
    magnitudes.flat_map(|it| [it, it | sign]).map(|it| format!("bitcast (i{bits} {it} to {ty})")).collect()
}

/// Fills in each template, where `T` is the type, with all pairs `A` and `B` of the operands.
fn cases(
    ty: &str,
    operands: &[String],
    templates: &[(impl AsRef<str>, impl AsRef<str>)],
) -> Vec<(String, String)> {
    let mut cases = Vec::new();
    for (result, template) in templates {
        let template = template.as_ref().replace('T', ty);
        for a in operands {
            for b in &operands[..if template.contains('B') { operands.len() } else { 1 }] {
                cases.push((result.as_ref().replace('T', ty), template.replace('A', a).replace('B', b)));
            }
        }
    }
    cases
}

/// Templates from one in which `$` stands for each of the words.
fn each(result: &str, template: &str, words: &str) -> Vec<(String, String)> {
    words.split(' ').map(|word| (result.replace('$', word), template.replace('$', word))).collect()
}

fn check_integers(widths: &[u32], templates: &[Vec<(String, String)>]) {
    for &bits in widths {
        assert_agrees_with_llvm(&cases(&format!("i{bits}"), &integers(bits), &templates.concat()));
    }
}

#[test]
fn arithmetic_at_odd_widths() {
    let templates = [
        each("T", "%r = $ T A, B", "add sub mul udiv sdiv urem srem and or xor shl lshr ashr"),
        each("i1", "%r = icmp $ T A, B", "eq ne slt sle sgt sge ult ule ugt uge"),
        each("T", "%r = call T @llvm.$(T A, T B)", "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"),
        each("T", "%r = call T @llvm.$(T A, i1 false)", "abs ctlz cttz"),
        each("T", "%r = call T @llvm.$(T A)", "ctpop"),
        each("T", "%x = xor T A, -1 | %r = call T @llvm.$(T A, T %x, T B)", "fshl fshr"),
    ];
    check_integers(&ODD_WIDTHS, &templates);
}

#[test]
fn integer_intrinsics_without_an_opcode() {
    let overflow = "%s = call {T, i1} @llvm.$.with.overflow(T A, T B) | %r = extractvalue {T, i1} %s,";
    let templates = [
        each("T", &format!("{overflow} 0"), "sadd usub smul"),
        each("i1", &format!("{overflow} 1"), "sadd uadd ssub usub smul umul"),
        each("i8", "%r = call i8 @llvm.$(T A, T B)", "scmp ucmp"),
        each("T", "%r = call T @llvm.$(T A)", "bitreverse"),
        each("T", "%r = call T @llvm.vector.reduce.$(<3 x T> <T A, T B, T A>)", "add mul and xor smin umax"),
    ];
    check_integers(&[1, 4, 8, 32, 33, 64, 128], &templates);
    check_integers(&[16, 48, 96, 128], &[each("T", "%r = call T @llvm.$(T A)", "bswap")]);
}

#[test]
fn changes_of_width() {
    let templates = [
        each("i256", "%r = $ T A to i256", "zext sext"),
        each("$", "%w = sext T A to i256 | %r = trunc i256 %w to $", "i1 i5 i32 i40 i64 i72"),
        each("$", "%r = sitofp T A to $", "half float double"),
        each("$", "%r = uitofp T A to $", "half float double"),
    ];
    check_integers(&ODD_WIDTHS, &templates);
    check_integers(&[1, 4, 8], &[each("$", "%r = sext T A to $", "i9 i16 i33 i64")]);
}

#[test]
fn bitcasts_between_shapes() {
    for (lanes, element) in [(96, "i1"), (24, "i4"), (12, "i8"), (4, "i24"), (3, "float"), (2, "i48")] {
        let vector = format!("<{lanes} x {element}>");
        let template = format!(
            "%v = bitcast T A to {vector} | %e = extractelement {vector} %v, i32 1
            %w = insertelement {vector} %v, {element} %e, i32 0
            %i = bitcast {vector} %w to T | %r = bitcast T %i to <6 x i16>"
        );
        check_integers(&[96], &[vec![("<6 x i16>".into(), template)]]);
    }
}

#[test]
fn float_intrinsics_without_an_opcode() {
    let pair = "%s = call {T, i32} @llvm.frexp(T A) | %r = extractvalue {T, i32} %s, $";
    let templates = [
        each("T", "%r = call T @llvm.$(T A)", "round roundeven nearbyint"),
        each("T", "%r = call T @llvm.$(T A, T B)", "minimum maximum minimumnum maximumnum"),
        each(
            "T",
            "%r = call T @llvm.ldexp(T A, i32 $)",
            "0 -1 -11 -25 40 -127 -150 277 -300 -1075 2098 -2098",
        ),
        each("T", "%r = call T @llvm.ldexp(T A, i32 $)", "2147483647 -2147483648"),
        each("T", pair, "0"),
        each("i32", pair, "1"),
        each(
            "i1",
            "%r = call i1 @llvm.is.fpclass(T A, i32 $)",
            "1 2 4 8 16 32 64 128 256 512 504 96 0 34 612 24 1023",
        ),
        each("$", "%r = call $ @llvm.fptosi.sat(T A)", "i1 i8 i13 i32 i64 i128"),
        each("$", "%r = call $ @llvm.fptoui.sat(T A)", "i1 i8 i13 i32 i64 i128"),
    ];
    for ty in ["half", "float", "double"] {
        assert_agrees_with_llvm(&cases(ty, &floats(ty), &templates.concat()));
    }
}

#[test]
fn wide_constants_reach_memory_lowest_byte_first() {
    let found = run_text("", "store i72 u0x090807060504030201, ptr addrspace(1) %out, align 8", &[0xff; 10]);
    assert_eq!(found, [1, 2, 3, 4, 5, 6, 7, 8, 9, 0xff]);
}

#[test]
fn odd_integers_and_aggregates_are_loaded_by_their_bytes() {
    let body = "%s = load {i8, i24, [2 x i16]}, ptr addrspace(1) %out, align 4
        %a = extractvalue {i8, i24, [2 x i16]} %s, 1
        %b = extractvalue {i8, i24, [2 x i16]} %s, 2, 1
        %c = add i24 %a, u0x100000
        %t = insertvalue {i8, i24, [2 x i16]} %s, i24 %c, 1
        %u = insertvalue {i8, i24, [2 x i16]} %t, i16 %b, 2, 0
        store {i8, i24, [2 x i16]} %u, ptr addrspace(1) %out, align 4";
    let found = run_text("", body, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    assert_eq!(found, [0, 1, 2, 3, 4, 5, 0x16, 7, 10, 11, 10, 11]);
}

#[test]
fn lanes_are_chosen_at_run_time() {
    let body = "%v = load <4 x i8>, ptr addrspace(1) %out
        %i = extractelement <4 x i8> %v, i32 0
        %e = extractelement <4 x i8> %v, i8 %i
        %narrow = trunc i8 %i to i1
        %w = insertelement <4 x i8> %v, i8 %e, i1 %narrow
        store <4 x i8> %w, ptr addrspace(1) %out";
    assert_eq!(run_text("", body, &[3, 5, 6, 7]), [3, 7, 6, 7]);
    assert_eq!(run_text("", body, &[2, 5, 6, 7]), [6, 5, 6, 7]);
}

#[test]
fn transfers_of_any_length_and_overlap() {
    let before: Vec<u8> = (0..1200u32).map(|at| (at % 251) as u8).collect();
    for (length, align) in [(0, 1), (7, 4), (64, 8), (255, 4), (256, 4), (65, 1), (402, 2), (1024, 4)] {
        for (to, from) in [(0, 8), (8, 0)] {
            for length_text in [&length.to_string(), "%length"] {
                let transfer = |intrinsic: &str, source: &str| {
                    let body = format!(
                        "%to = getelementptr i8, ptr addrspace(1) %out, i64 {to}
                        %from = getelementptr i8, ptr addrspace(1) %out, i64 {from}
                        %length = add i64 {length}, 0
                        call void @llvm.{intrinsic}(ptr addrspace(1) align {align} %to, {source},
                            i64 {length_text}, i1 0)"
                    );
                    run_text("", &body, &before)
                };
                let (mut moved, mut filled) = (before.clone(), before.clone());
                moved.copy_within(from..from + length, to);
                filled[to..to + length].fill(0x93);
                assert!(
                    transfer("memmove", &format!("ptr addrspace(1) align {align} %from")) == moved,
                    "{length}"
                );
                assert!(transfer("memset", "i8 u0x93") == filled, "{length}");
            }
        }
    }
}

#[test]
fn a_large_switch_finds_each_case() {
    let keys = [-128, -3, 0, 1, 2, 9, 40, 41, 77, 100, 127];
    let cases = keys.map(|key| format!("i8 {key}, label %case{key}")).join(" ");
    let blocks = keys.map(|key| format!("case{key}: br label %join")).join("\n");
    let results = keys.map(|key| format!("[{}, %case{key}]", !key)).join(", ");
    let body = format!(
        "%key = load i8, ptr addrspace(1) %out
        switch i8 %key, label %join [{cases}]
        {blocks}
        join: %r = phi i8 [55, %start], {results}
        store i8 %r, ptr addrspace(1) %out"
    );
    for key in i8::MIN..=i8::MAX {
        let expected = if keys.contains(&key) { !key } else { 55 };
        assert_eq!(run_text("", &body, &[key as u8]), [expected as u8]);
    }
}

#[test]
fn constants_point_at_each_other() {
    let globals = "@text = addrspace(2) constant [3 x i16] [i16 1, i16 2, i16 772]
        @link = addrspace(2) constant {i8, ptr addrspace(2), ptr addrspace(2)}
            {i8 9, ptr addrspace(2) @link,
            ptr addrspace(2) getelementptr (i16, ptr addrspace(2) @text, i64 2)}";
    let body =
        "%self = load ptr addrspace(2), ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @link, i64 8)
        %field = getelementptr {i8, ptr addrspace(2), ptr addrspace(2)}, ptr addrspace(2) %self, i64 0, i32 2
        %text = load ptr addrspace(2), ptr addrspace(2) %field
        call void @llvm.memcpy(ptr addrspace(1) %out, ptr addrspace(2) %text, i64 2, i1 0)";
    assert_eq!(run_text(globals, body, &[0; 2]), [4, 3]);
}

#[test]
fn atomics_without_an_opcode() {
    let cases = [
        ("nand", "i32 6", 3, !2),
        ("uinc_wrap", "i32 6", 6, 0),
        ("udec_wrap", "i32 6", 0, 6),
        ("usub_cond", "i32 6", 5, 5),
        ("fadd", "float 2.0", 1f32.to_bits(), 3f32.to_bits()),
        ("xchg", "float 2.0", 0, 2f32.to_bits()),
    ];
    for (operation, operand, old, new) in cases {
        let ty = operand.split(' ').next().unwrap();
        let body = format!(
            "%old = atomicrmw {operation} ptr addrspace(1) %out, {operand} seq_cst
            %next = getelementptr i32, ptr addrspace(1) %out, i64 1
            store {ty} %old, ptr addrspace(1) %next"
        );
        let bytes = |words: [u32; 2]| words.map(u32::to_le_bytes).concat();
        assert_eq!(run_text("", &body, &bytes([old, 0])), bytes([new, old]), "{operation}");
    }
}

#[test]
fn what_the_ir_lacks_is_refused_with_a_reason() {
    let cases = [
        ("", "%r = call float @llvm.sin(float 1.0)", "the intrinsic `llvm.sin.f32`"),
        ("", "%r = fadd fp128 undef, undef", "the type `fp128`"),
        ("", "%r = load i8, ptr addrspace(7) null", "address space 7"),
        ("", "call void asm \"nop\", \"\"()", "assembly"),
        ("", "%n = load i32, ptr addrspace(1) %out \n %r = alloca i8, i32 %n", "variable length"),
        ("declare void @missing()", "call void @missing()", "undefined function `missing`"),
        ("define void @f(i8) { ret void }", "call void @f(float 1.0)", "other types"),
        ("@g = addrspace(1) global i8 0", "store i8 1, ptr addrspace(1) @g", "variable `g`"),
    ];
    for (globals, body, reason) in cases {
        let error = import_kernel(parse(&Context::create(), globals, body)).unwrap_err().to_string();
        assert!(error.contains(reason), "`{body}` gives `{error}`");
    }
}
