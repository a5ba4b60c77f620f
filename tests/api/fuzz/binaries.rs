//! Program binaries, most with a checksum that matches the damage.

use cl_sys::*;
use fastrand::Rng;
use ferrocl_abi::signature::ArgumentKind;
use ferrocl_protocol::container::{decode, encode};
use ferrocl_protocol::program::{Program, ProgramKind, Segment};

use super::{OPTIONS, SOURCE, exercise};
use crate::fuzzing::{edge, fuzz, mutate};
use crate::process::{assert_no_panic, watched_rig};
use crate::programs::{binary, from_binary, object};
use crate::support::{Rig, build};
use crate::{alone, configure};

const CHECKSUM: std::ops::Range<usize> = 12..44;

fn change_a_field(rng: &mut Rng, program: &mut Program) {
    let (number, choice) = (edge(rng), rng.u8(..14));
    if program.kernels.is_empty() {
        program.kind = ProgramKind::Executable;
        return;
    }
    let kernel = rng.usize(..program.kernels.len());
    let kernel = &mut program.kernels[kernel];
    let segment = program.segment.get_or_insert_default();
    let argument = rng.usize(..kernel.arguments.len().max(1));
    match (choice, kernel.arguments.get_mut(argument)) {
        (0, Some(argument)) => argument.offset = number as u32,
        (1, Some(argument)) => argument.size = number as u32,
        (2, Some(argument)) => {
            use ArgumentKind::*;
            argument.kind = rng.choice([Integer, Value, Global, Local, Sampler]).unwrap();
        }
        (3, _) => kernel.argument_bytes = number as u32,
        (4, _) => kernel.required_local_size = Some([number as u32, edge(rng) as u32, 1]),
        (5, _) => kernel.required_sub_group_size = Some(number as u32),
        (6, _) => kernel.required_sub_groups = Some(number as u32),
        (7, _) => (kernel.local_bytes, kernel.private_bytes) = (number, edge(rng)),
        (8, _) => kernel.observes_groups ^= true,
        (9, _) => segment.size = number,
        (10, _) => segment.pointers.push((number, edge(rng) as i64)),
        (11, _) => segment.constructor = Some(kernel.clone()),
        (12, _) => kernel.name = rng.choice(["", "k", "k\0"]).unwrap().into(),
        _ => {
            kernel.arguments.truncate(argument);
            kernel.argument_bytes =
                kernel.arguments.last().map_or(0, |last| last.offset.wrapping_add(last.size));
        }
    }
}

#[test]
fn program_binaries() {
    alone(|| {
        configure("FERROCL_VARIANTS", "quick");
        configure("FERROCL_CACHE_MIB", "0");
        let (rig, reasons) = watched_rig();
        let originals = [
            binary(rig.program(SOURCE, OPTIONS)),
            binary(object(rig, "kernel void k(global int *x) { *x = 1; }", &[])),
            include_bytes!("../stored/executable-1.bin").to_vec(),
        ];
        let mut built = 0;
        fuzz(3000, |rng| {
            let mut bytes = rng.choice(&originals).unwrap().clone();
            let mut contents = decode(&bytes).unwrap();
            let bitcode = contents.bitcode.clone();
            if rng.bool() {
                (0..=rng.usize(..2)).for_each(|_| change_a_field(rng, &mut contents));
                bytes = encode(&contents).0;
            } else {
                mutate(rng, &mut bytes);
                if let Some(checksum) =
                    bytes.get(CHECKSUM.end..).filter(|_| rng.u8(..8) > 0).map(blake3::hash)
                {
                    bytes[CHECKSUM].copy_from_slice(checksum.as_bytes());
                }
            }
            let program = match from_binary(rig, &bytes) {
                Ok(program) => program,
                Err(code) => return assert!(matches!(code, CL_INVALID_BINARY | CL_INVALID_VALUE), "{code}"),
            };
            // The compiler is slow, and LLVM's reader of bitcode is not what this tests.
            let changed = decode(&bytes).unwrap();
            let may_compile = changed.bitcode == bitcode && rng.u8(..100) == 0;
            if may_compile || changed.kind == ProgramKind::Executable {
                match build(program, "") {
                    CL_SUCCESS => exercise(rig, program, may_compile),
                    code => assert_eq!(code, CL_BUILD_PROGRAM_FAILURE),
                }
                built += 1;
            }
            ok!(clReleaseProgram(program));
            assert_no_panic(&reasons);
        });
        assert!(built > 300, "only {built} binaries got past their checks");
    });
}

#[test]
fn a_binary_that_contradicts_itself_is_refused_with_the_reason() {
    fn segment(program: &mut Program) -> &mut Segment {
        program.segment.as_mut().unwrap()
    }
    let original = decode(&binary(Rig::new().program(SOURCE, OPTIONS))).unwrap();
    let (rig, reasons) = watched_rig();
    let refused = |change: fn(&mut Program), reason: &str| {
        let mut program = original.clone();
        change(&mut program);
        assert_eq!(from_binary(rig, &encode(&program).0), Err(CL_INVALID_BINARY), "{reason}");
        let told = reasons.next();
        assert!(told.contains(reason), "{told}");
    };
    refused(|program| program.kernels[0].arguments[1].offset = 4000, "argument 1 of 8 bytes at offset 4000");
    refused(|program| program.kernels[0].arguments[1].offset = 0, "argument 1 of 8 bytes at offset 0");
    refused(|program| program.kernels[0].arguments[0].size = 4, "argument 0 of 4 bytes");
    refused(|program| program.kernels[0].argument_bytes = u32::MAX, "in a block of 4294967295");
    refused(|program| program.kernels[0].required_sub_group_size = Some(0), "sub-groups of 0");
    refused(|program| program.kernels[0].required_local_size = Some([1, 0, 1]), "empty work-group");
    refused(|program| program.kernels[0].required_sub_groups = Some(0), "empty work-group");
    refused(|program| program.kernels.push(program.kernels[0].clone()), "does not name one kernel");
    refused(|program| program.kind = ProgramKind::Object, "only an executable");
    refused(|program| segment(program).size = 1 << 40, "exceed");
    refused(|program| segment(program).pointers.push((u64::MAX, 0)), "lie outside");
    refused(|program| segment(program).constructor = program.kernels.pop(), "constructor has arguments");
}
