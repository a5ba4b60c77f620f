//! What kernels print.

use std::ffi::c_int;

use cl_sys::*;

use crate::support::{Rig, kernel_of, set_argument};
use crate::{alone, configure};

/// The sorted lines that `body` prints with the prefix `> `, in the process that has started it.
fn printed(body: impl FnOnce()) -> Option<Vec<String>> {
    let output = alone(|| {
        // SAFETY: the text is a C string. It ends the line with the test's name.
        unsafe { libc::puts(c"".as_ptr()) };
        body();
    })?;
    let mut lines: Vec<_> =
        output.lines().filter_map(|line| line.strip_prefix("> ")).map(String::from).collect();
    lines.sort_unstable();
    Some(lines)
}

fn run(rig: Rig, kernel: cl_kernel, global: &[usize], local: &[usize]) {
    assert_eq!(rig.launch(kernel, global, local), CL_SUCCESS);
    ok!(clFinish(rig.queue));
}

#[test]
fn records_are_whole() {
    const COUNT: usize = 3000;
    let source = r#"kernel void k(void) {
        int i = get_global_id(0);
        printf("> %s %04d %v2hd %.1f\n", "item", i, (short2)(-i, 7), i * 0.5f);
    }"#;
    let Some(lines) = printed(|| {
        let rig = Rig::new();
        run(rig, rig.kernel(source), &[COUNT], &[]);
    }) else {
        return;
    };
    let expected = (0..COUNT as i32).map(|i| format!("item {i:04} {},7 {:.1}", -i, f64::from(i) / 2.0));
    assert_eq!(lines, expected.collect::<Vec<_>>());
}

#[test]
fn what_is_no_string_prints_a_placeholder() {
    let source = r#"kernel void k(ulong wild) {
        printf("> %s %s %s %s\n", 5, 1.5f, (global char *)wild, (constant char *)0);
        printf("> %d\n", printf((constant char *)wild));
    }"#;
    let Some(lines) = printed(|| {
        let rig = Rig::new();
        let kernel = rig.kernel(source);
        set_argument(kernel, 0, 24u64);
        run(rig, kernel, &[1], &[]);
    }) else {
        return;
    };
    assert_eq!(lines, ["(invalid) (invalid) (invalid) (null)", "-1"]);
}

#[test]
fn strings_may_be_in_any_space() {
    const COUNT: usize = 96;
    let source = r#"
        __attribute__((noinline)) void show(int id, char *own, char *any) { printf("> %02d %s %s\n", id, own, any); }
        kernel void k(global char *given) {
            local char shared[2];
            int id = get_global_linear_id();
            char own[] = "a private ??";
            own[10] = '0' + id / 10, own[11] = '0' + id % 10;
            if (get_local_linear_id() == 0) shared[0] = 'l', shared[1] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            char *choices[] = { given, shared, own + 10 };
            show(id, own + id % 3, choices[id % 3]);
            printf("> %02d direct %s %s %s\n", id, own, shared, given);
        }"#;
    let Some(lines) = printed(|| {
        configure("FERROCL_VARIANTS", "thorough");
        let rig = Rig::new();
        for (options, global, local) in
            [("", [96, 1], [48, 1]), ("", [4, 24], [4, 12]), ("-cl-opt-disable", [96, 1], [3, 1])]
        {
            let kernel = kernel_of(rig.program(source, &format!("-cl-std=CL2.0 {options}")));
            set_argument(kernel, 0, rig.buffer(b"g\0"));
            run(rig, kernel, &global, &local);
        }
    }) else {
        return;
    };
    let of_item = |id: usize| {
        let own = format!("a private {id:02}");
        let any = ["g", "l", &own[10..]][id % 3];
        [format!("{id:02} {} {any}", &own[id % 3..]), format!("{id:02} direct {own} l g")]
    };
    let mut expected: Vec<_> = (0..COUNT).cycle().take(3 * COUNT).flat_map(of_item).collect();
    expected.sort_unstable();
    assert_eq!(lines, expected);
}

#[test]
fn numbers_round_to_nearest_whatever_mode_the_host_has() {
    const FE_UPWARD: c_int = 0x800;
    unsafe extern "C" {
        safe fn fesetround(mode: c_int) -> c_int;
        safe fn fegetround() -> c_int;
    }
    // The sum shows the kernel's own mode after a call.
    let source = r#"kernel void k(float x) {
        int zero = printf("> %.1f\n", x);
        printf("> sum %.0f\n", (16777216 + zero) + x);
    }"#;
    let Some(lines) = printed(|| {
        // Workers inherit the mode.
        fesetround(FE_UPWARD);
        let rig = Rig::new();
        let kernel = rig.kernel(source);
        set_argument(kernel, 0, 0.21f32);
        run(rig, kernel, &[1], &[]);
        assert_eq!(fegetround(), FE_UPWARD);
    }) else {
        return;
    };
    assert_eq!(lines, ["0.2", "sum 16777216"]);
}
