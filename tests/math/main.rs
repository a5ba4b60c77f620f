//! The accuracy of the math functions, through the loader.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod accuracy;
mod format;
mod overloads;
mod reference;
mod sweep;

use std::env;
use std::process::Command;
use std::sync::LazyLock;

use cl_sys::CL_SUCCESS;
use ferrocl_os::arch::CpuLevel;

use support::{Rig, kernel_of, set_argument};

/// Runs the kernel `k(input, results)` on this many work-items.
fn run(source: &str, options: &str, items: usize, input: &[f64], result_count: usize) -> Vec<f64> {
    static RIG: LazyLock<Rig> = LazyLock::new(Rig::new);
    let rig = RIG.with_queue(0);
    let kernel = kernel_of(rig.program(source, options));
    let (input, results) = (rig.buffer(input), rig.buffer(&vec![0.0; result_count]));
    assert_eq!([set_argument(kernel, 0, input), set_argument(kernel, 1, results)], [CL_SUCCESS; 2]);
    assert_eq!(rig.launch(kernel, &[items], &[]), CL_SUCCESS);
    let values = rig.read(results);
    ok!(clReleaseMemObject(input));
    ok!(clReleaseMemObject(results));
    values
}

/// The driver reads its level once, so each needs a process. The lowest has no fused multiply-add.
#[test]
fn lower_cpu_levels_pass_too() {
    for level in CpuLevel::available().filter(|&level| Some(level) != CpuLevel::of_host()) {
        let mut tests = Command::new(env::current_exe().unwrap());
        let output = tests.arg("their_limits").env("FERROCL_CPU", level.to_string()).output().unwrap();
        assert!(output.status.success(), "on {level}: {}", String::from_utf8_lossy(&output.stdout));
    }
}
