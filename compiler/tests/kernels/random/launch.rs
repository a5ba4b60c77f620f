//! The range of a random kernel, and the variant that it is compiled as.

use ferrocl_ir::interpret::NdRange;
use ferrocl_ir::spmd::GangChoice;
use ferrocl_protocol::cpu::CpuLevel;
use ferrocl_protocol::facts::Bias;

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

pub fn directive(range: &NdRange) -> String {
    let text = |sizes: [u64; 3]| sizes.map(|size| size.to_string())[..range.work_dim as usize].join("x");
    let offset = if range.global_offset == [0; 3] {
        String::new()
    } else {
        format!(" from {}", text(range.global_offset))
    };
    format!("//> launch {} by {}{offset}\n", text(range.global_size), text(range.local_size))
}

pub fn variant(tape: &Tape) -> Variant {
    let cpu = tape.pick(&CpuLevel::available().collect::<Vec<_>>());
    let options =
        OPTIONS.into_iter().filter(|&option| tape.chance(if option == "compact" { 80 } else { 50 }));
    Variant {
        cpu,
        options: options.collect(),
        gang: tape.chance(50).then(|| gang(tape, cpu)),
        bias: bias(tape),
    }
}

fn bias(tape: &Tape) -> Bias {
    Bias {
        passed_over: tape.weighted(&[(6, 0), (1, 1), (1, 2)]),
        doublings: tape.weighted(&[(6, 0), (2, 1), (1, 2), (1, -1)]),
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
