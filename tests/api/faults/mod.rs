//! What may go wrong around the driver. Each fault ends in a right result, or in an error code with its
//! reason, and the driver works again afterwards.

mod cache;
mod callbacks;
mod compiler;
mod fork;
mod memory;
mod signals;

use crate::programs::result;
use crate::support::Rig;

fn storing(value: i32) -> String {
    format!("kernel void k(global int *x) {{ *x = {value}; }}")
}

/// Whether a program of its own for each value builds and runs.
fn stores(rig: Rig, value: i32) -> bool {
    let program = rig.program(&storing(value), "");
    let stored = result(rig, program);
    ok!(clReleaseProgram(program));
    stored == value
}
