//! What the interpreter reports. The compiler's file tests cover what it computes.

use super::*;
use crate::{Stage, verify};

/// Returns once it has swapped a 0 at its argument for a 1.
const ACQUIRE: &str = "function f1 \"acquire\" {\nb(lock: ptr):\njump spin\nspin:\n\
    was: i32 = compare_swap.global.acquire.system lock, i32 0, i32 1\nfree: i1 = icmp.eq was, i32 0\nbranch free, end, spin\nend:\nreturn\n}";

/// Runs two work-items with `out`, a buffer of 8 bytes, their `id`, and [`ACQUIRE`].
fn launch(body: &str) -> Result<(Vec<u8>, Vec<PrintfRecord>), Trap> {
    let text = format!(
        "var0 = constant size 11 align 8 bytes 0000000000000000256400 relocate 0 var0 8\n\
         var1 = private size 1 align 1\n\
         function \"k\" {{\nb:\nout: ptr = argument.0\nid: i64 = global_id.0\n{}\nreturn\n}}\n{ACQUIRE}",
        body.replace(" | ", "\n")
    );
    let module: Module = text.parse().unwrap();
    verify(&module, Stage::WorkItem).unwrap();
    let range = NdRange { work_dim: 1, global_offset: [0; 3], global_size: [2, 1, 1], local_size: [2, 1, 1] };
    let mut memory = Memory::default();
    let out = memory.add(Space::Global, &[0; 8]);
    let records = run(&module, &range, &out.to_le_bytes(), &mut memory, 100_000)?;
    Ok((memory.contents(out).to_vec(), records))
}

#[test]
fn each_work_item_keeps_its_own_memory_across_a_barrier() {
    let body = "own: ptr = address.var1 | low: i8 = trunc id | x: i8 = add low, i8 5 \
                | store.private.align1 own, x | barrier | y: i8 = load.private.align1 own \
                | p: ptr = ptr_add out, id | store.global.align1 p, y";
    assert_eq!(launch(body).unwrap().0, [5, 6, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn printf_follows_a_relocated_pointer() {
    let body =
        "table: ptr = address.var0 | format: ptr = load.constant.align8 table | x: i32 = printf format, id";
    let record = |id| PrintfRecord { format: b"%d".to_vec(), slots: vec![id] };
    assert_eq!(launch(body).unwrap().1, [record(0), record(1)]);
}

#[test]
fn a_work_item_may_wait_for_a_later_one() {
    let body = "second: i1 = trunc id | branch second, set, spin \
                | set: | store.global.align1.volatile out, i8 7 | jump end \
                | spin: | x: i8 = load.global.align1.volatile out | idle: i1 = icmp.eq x, i8 0 \
                | branch idle, spin, copy \
                | copy: | p: ptr = ptr_add out, i64 1 | store.global.align1 p, x | jump end | end:";
    assert_eq!(launch(body).unwrap().0[..2], [7, 7]);
}

#[test]
fn a_sub_group_parts_for_a_lock_and_meets_after_it() {
    let vote = "votes: i32 = sub_group.4.ballot i1 1 | low: i8 = trunc votes \
                | own: ptr = ptr_add out, id | p: ptr = ptr_add own, i64 4 | store.global.align1 p, low";
    let release = "jump release | release: | store.global.align4.volatile out, i32 0";
    assert_eq!(launch(&format!("call.f1 out | {release} | {vote}")).unwrap().0[4..6], [0b11, 0b11]);
    assert_eq!(launch(&format!("call.f1 out | {vote} | {release}")).unwrap().0[4..6], [0b01, 0b10]);
}

#[test]
fn undefined_behaviour_is_a_trap() {
    for (body, expected) in [
        (
            "p: ptr = ptr_add out, id | store.global.align1 p, i32 0, i32 0",
            "work-item [1, 0, 0]: 8 bytes at offset 1 are outside a global object of 8 bytes",
        ),
        ("p: ptr = index out, i32 -1 | x: i8 = load.global.align1 p", "at offset -1 are outside"),
        ("x: i8 = load.global.align1 ptr 0", "0x0 is in no object"),
        ("store.local.align1 out, i8 0", "an access to local space reaches a global object"),
        ("p: ptr = address.var0 | store.global.align1 p, i8 0", "reaches a constant object"),
        (
            "c: i1 = trunc id | branch c, wait, end | wait: | barrier | jump end | end: | barrier",
            "the same barrier",
        ),
        ("jump spin | spin: | jump spin | end:", "used up its steps"),
    ] {
        let trap = launch(body).unwrap_err().to_string();
        assert!(trap.contains(expected), "`{body}` gives `{trap}`");
    }
}
