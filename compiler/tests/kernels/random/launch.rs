//! The range of a random kernel, the options of its build, and the variants that it is compiled as.

use ferrocl_abi::facts::Bias;
use ferrocl_ir::interpret::NdRange;
use ferrocl_ir::spmd::GangChoice;
use ferrocl_os::arch::CpuLevel;

use super::tape::Tape;
use crate::harness::{OPTIONS, Variant};

/// The interpreter's time grows with the number of work-items. Only one large group may exceed this.
const USUAL_ITEMS: u64 = 400;

pub fn range(tape: &Tape) -> NdRange {
    let work_dim = tape.weighted(&[(5, 1), (4, 2), (1, 3)]);
    let odd = tape.pick(&[1, 2, 3, 4, 5, 7, 8, 12, 17, 24, 31, 33, 65, 100, 255]);
    let round = tape.pick(&[8, 16, 16, 32, 32, 48, 64, 64, 128, 256]);
    let width = if tape.chance(50) { round } else { odd };
    let height = tape.pick(&[1, 2, 3, 4, 4, 5, 8, 8, 16]).min(1024 / width);
    let depth = tape.range(1..=4).min(1024 / (width * height));
    let mut range = NdRange { work_dim, global_offset: [0; 3], global_size: [1; 3], local_size: [1; 3] };
    let dims = ..work_dim as usize;
    range.local_size[dims].copy_from_slice(&[width, height, depth][dims]);
    range.global_size = range.local_size;
    let has_offset = tape.chance(30);
    for dim in 0..dims.end {
        let room = USUAL_ITEMS / range.global_size.iter().product::<u64>();
        range.global_size[dim] *= tape.range(1..=5).min(room.max(1));
        let offsets = [(2, 0), (2, 1), (2, 7), (2, 250), (1, 65_530), (1, (1 << 31) - 5), (1, (1 << 32) - 5)];
        range.global_offset[dim] = tape.weighted(&offsets) * u64::from(has_offset);
    }
    range
}

/// Makes the last groups smaller along some dimensions.
pub fn cut(tape: &Tape, mut range: NdRange) -> NdRange {
    for dim in 0..range.work_dim as usize {
        range.global_size[dim] -= tape.range(0..=range.local_size[dim] - 1) * u64::from(tape.chance(75));
    }
    range
}

pub fn options(tape: &Tape, modern: bool) -> String {
    let math = tape.weighted(&[
        (12, ""),
        (5, " -cl-fast-relaxed-math"),
        (1, " -cl-unsafe-math-optimizations"),
        (1, " -cl-mad-enable"),
        (1, " -cl-finite-math-only -cl-no-signed-zeros"),
    ]);
    let unoptimized = if tape.chance(3) { " -cl-opt-disable" } else { "" };
    format!("//> options -cl-std={}{math}{unoptimized}\n", if modern { "CL3.0" } else { "CL1.2" })
}

pub fn directive(range: &NdRange) -> String {
    let text = |sizes: [u64; 3]| sizes.map(|size| size.to_string())[..range.work_dim as usize].join("x");
    let offset = if range.global_offset == [0; 3] {
        String::new()
    } else {
        format!(" from {}", text(range.global_offset))
    };
    format!("//> launch {} by {}{offset}\n", text(range.global_size), text(range.local_size))
}

/// The quick variant, the thorough one at another level, and one more. The levels agree in having FMA, so
/// one run of the interpreter serves them all.
pub fn variants(tape: &Tape) -> Vec<Variant> {
    let weights = CpuLevel::available().map(|cpu| (if cpu.has_fma() { 4 } else { 1 }, cpu));
    let first = tape.weighted(&weights.collect::<Vec<_>>());
    let alike = CpuLevel::available().filter(|cpu| cpu.has_fma() == first.has_fma());
    let second = alike.filter(|&cpu| cpu != first).last().unwrap_or(first);
    let all = [
        Variant::plain(first, &["compact", "zero-offset", "local-size", "disjoint"]),
        Variant::plain(second, &OPTIONS),
        tape.nested("variant", || extra_variant(tape, tape.pick(&[first, second]))),
    ];
    let needed: Vec<_> = all.iter().filter(|_| tape.is_needed()).cloned().collect();
    if needed.is_empty() { all[..1].into() } else { needed }
}

/// The one for huge launches, or one with some facts and a forced gang or a challenger's bias.
fn extra_variant(tape: &Tape, cpu: CpuLevel) -> Variant {
    if tape.chance(25) {
        return Variant::plain(cpu, &[]);
    }
    let options =
        OPTIONS.into_iter().filter(|&option| tape.chance(if option == "compact" { 80 } else { 50 }));
    Variant {
        cpu,
        options: options.collect(),
        gang: tape.chance(60).then(|| gang(tape, cpu)),
        bias: bias(tape),
    }
}

fn bias(tape: &Tape) -> Bias {
    Bias {
        rank: tape.weighted(&[(6, 0), (1, 1), (1, 2)]),
        unroll_log2: tape.weighted(&[(6, 0), (2, 1), (1, 2), (1, -1)]),
        other_order: tape.chance(30),
    }
}

fn gang(tape: &Tape, cpu: CpuLevel) -> GangChoice {
    let full = cpu.register_bytes() / 4;
    let lanes = tape.weighted(&[(6, full), (1, 2), (1, 4), (1, 8), (1, 16)]);
    GangChoice {
        lanes,
        width: (lanes >> tape.weighted(&[(8, 0), (2, 1), (1, 2), (1, 3)])).max(1),
        registers: tape.weighted(&[(1, 0), (2, 1), (4, 2), (1, 4)]),
        lane_axis: tape.weighted(&[(10, 0), (2, 1), (1, 2), (2, 3)]),
        row_axis: tape.weighted(&[(4, 0), (4, 1), (1, 2), (2, 3)]),
    }
}
