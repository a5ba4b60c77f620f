//! Runs single operations as native code, at each level of CPU, beside the IR's evaluator.

use std::ffi::c_void;
use std::ptr;

use ferrocl_abi::code::Code;
use ferrocl_abi::facts::Effort;
use ferrocl_ir::Scalar::*;
use ferrocl_ir::eval::{evaluate, float_bits, float_value};
use ferrocl_ir::spmd::Lowered;
use ferrocl_ir::{
    Access, Arith, Conversion, Function, Module, Op, Scalar, Space, Stage, Type, Value, verify,
};
use ferrocl_os::LoadedCode;
use ferrocl_os::arch::CpuLevel;
use strum::VariantArray;

use crate::pipeline::machine_code;

const INTEGERS: [Scalar; 4] = [I8, I16, I32, I64];
const FLOATS: [Scalar; 3] = [F16, F32, F64];
/// Room for the longest vector.
const SLOT_BYTES: usize = 512;
const ACCESS: Access = Access::plain(Space::Global, 1);

fn compile(module: &Module, cpu: CpuLevel, effort: Effort) -> Code {
    verify(module, Stage::Vector).unwrap();
    machine_code(&Lowered::verbatim(module.clone()), cpu, effort).unwrap()
}

fn map(code: &Code) -> LoadedCode {
    extern "C" fn count_slots(_: *const c_void, _: *const u8, _: *const u64, count: u32) -> i32 {
        count as i32
    }
    LoadedCode::new(code, count_slots).unwrap()
}

/// Calls an entry that touches nothing but its scratch area.
fn call(mapping: &LoadedCode, scratch: &mut [u8]) {
    // SAFETY: each test gives its code as much scratch as it uses.
    unsafe { mapping.entry()(ptr::null(), ptr::null_mut(), scratch.as_mut_ptr(), 0, 0) }
}

/// Code that loads operands from slots of the scratch area and stores a result to the slot after them.
struct Probe {
    mapping: LoadedCode,
    operands: Vec<Type>,
    result: Type,
}

impl Probe {
    /// `op` takes the operands, of which a scalar among vectors is repeated in every lane.
    fn new(op: Op, operands: &[Type], result: Type, cpu: CpuLevel) -> Self {
        let mut function = Function::new("probe");
        let scratch = [Ptr, Ptr, Ptr, I64, I64].map(|ty| function.add_parameter(Function::ENTRY, ty))[2];
        let offsets: Vec<_> =
            (0..=operands.len()).map(|at| function.constant(I64, (at * SLOT_BYTES) as u64)).collect();
        let mut append = |op, operands: &[Value], ty: Option<Type>| {
            function.append(Function::ENTRY, op, operands, ty.as_slice()).first().copied()
        };
        let slots: Vec<_> =
            offsets.iter().flat_map(|&at| append(Op::PtrAdd, &[scratch, at], Some(Ptr.into()))).collect();
        let load = |(&slot, &ty): (&Value, &Type)| {
            let value = append(Op::Load(ACCESS), &[slot], Some(ty))?;
            if ty.lanes < result.lanes {
                append(Op::Splat, &[value], Some(result.with(ty.scalar)))
            } else {
                Some(value)
            }
        };
        let values: Vec<_> = slots.iter().zip(operands).flat_map(load).collect();
        let value = append(op, &values, Some(result)).unwrap();
        append(Op::Store(ACCESS), &[slots[operands.len()], value], None);
        let module = Module { functions: [function].into_iter().collect(), ..Module::default() };
        Self { mapping: map(&compile(&module, cpu, Effort::Quick)), operands: operands.into(), result }
    }

    fn run(&self, operands: &[Vec<u64>]) -> Vec<u64> {
        let mut scratch = [0; 4 * SLOT_BYTES];
        for ((slot, ty), lanes) in scratch.chunks_mut(SLOT_BYTES).zip(&self.operands).zip(operands) {
            for (place, lane) in slot.chunks_mut(ty.scalar.bytes() as usize).zip(lanes) {
                place.copy_from_slice(&lane.to_le_bytes()[..place.len()]);
            }
        }
        call(&self.mapping, &mut scratch);
        let lanes = scratch[operands.len() * SLOT_BYTES..].chunks(self.result.scalar.bytes() as usize);
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        lanes.take(self.result.lanes as usize).map(number).collect()
    }
}

fn samples(ty: Scalar) -> Vec<u64> {
    let sign = 1 << (ty.bits() - 1);
    let mut samples = vec![0, 1, 2, 3, 7, 49, 98, u64::from(ty.bits()), sign - 1, sign / 2, sign / 3];
    samples.extend((1..6u64).map(|seed| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (11 * (seed - 1))));
    if ty.is_float() {
        let numbers = [0.5, 1.0, 1.5, 2.5, 100.7, 65519.0, 65520.0, 3e9, 1e19, 3e-8, 6.1e-5, f64::INFINITY];
        samples.extend(numbers.map(|number| float_bits(ty, number)));
        // Just past a tie between two halves, by less than a float can hold.
        samples.push(float_bits(ty, 1.0 + 2f64.powi(-11) + 2f64.powi(-40)));
    }
    samples
        .into_iter()
        .flat_map(|bits| [bits, bits ^ sign, bits.wrapping_neg()])
        .map(|bits| ty.truncate(bits))
        .collect()
}

/// Whether the IR allows `found` where the evaluator gives `expected`.
fn agrees(ty: Scalar, found: u64, expected: u64) -> bool {
    let numbers = || [found, expected].map(|bits| float_value(ty, bits));
    found == expected || ty.is_float() && numbers().iter().all(|it| it.is_nan())
}

/// Tries each of `firsts` with each of the samples, which is the same in all lanes.
fn check(op: Op, operands: &[Type], result: Type, cpu: CpuLevel, firsts: &[u64]) {
    let (probe, scalar) = (Probe::new(op, operands, result, cpu), operands[0].scalar);
    let seconds = if operands.len() > 1 { samples(scalar) } else { vec![0] };
    for (second, firsts) in
        seconds.iter().flat_map(|second| firsts.chunks(result.lanes as usize).map(move |it| (*second, it)))
    {
        let thirds: Vec<_> = firsts.iter().rev().copied().collect();
        let inputs = &[firsts.into(), vec![second; firsts.len()], thirds][..operands.len()];
        for (lane, found) in probe.run(inputs).into_iter().take(firsts.len()).enumerate() {
            let inputs: Vec<_> = inputs.iter().map(|lanes| lanes[lane]).collect();
            let expected = evaluate(op, scalar, result.scalar, &inputs).unwrap();
            let case = format_args!("{op:?} of {operands:?} {inputs:#x?} to {result} for {cpu}");
            assert!(agrees(result.scalar, found, expected), "{case}: {found:#x}, not {expected:#x}");
        }
    }
}

/// Scalars, and vectors with as many lanes as a register has words.
fn shapes() -> impl Iterator<Item = (CpuLevel, u32)> {
    CpuLevel::available().flat_map(|cpu| [(cpu, 1), (cpu, cpu.register_bytes() / 4)])
}

#[test]
fn arithmetic() {
    for (cpu, lanes) in shapes() {
        for &arith in Arith::VARIANTS {
            for &scalar in if arith.is_float() { &FLOATS[..] } else { &INTEGERS } {
                let ty = scalar.by(lanes);
                check(Op::Arith(arith), &vec![ty; arith.operand_count()], ty, cpu, &samples(scalar));
            }
        }
    }
}

#[test]
fn division_by_a_shared_divisor() {
    for (cpu, lanes) in shapes().filter(|&(_, lanes)| lanes > 1) {
        for scalar in INTEGERS {
            let multiples =
                samples(scalar).into_iter().flat_map(|bits| [3, 49].map(|by| bits.wrapping_mul(by)));
            let dividends: Vec<_> =
                multiples.map(|bits| scalar.truncate(bits)).chain(samples(scalar)).collect();
            for arith in [Arith::SDiv, Arith::UDiv, Arith::SRem, Arith::URem] {
                check(
                    Op::Arith(arith),
                    &[scalar.by(lanes), scalar.into()],
                    scalar.by(lanes),
                    cpu,
                    &dividends,
                );
            }
        }
    }
}

#[test]
fn long_division_beside_exact_multiples() {
    let noise = |seed: u64| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29).wrapping_mul(seed | 1);
    for cpu in CpuLevel::available() {
        let probe = Probe::new(Op::Arith(Arith::UDiv), &[I64.by(4); 2], I64.by(4), cpu);
        for seed in 0..100_000 {
            let divisor = (noise(seed) >> (seed % 64)).max(1);
            let multiple = (noise(!seed) >> (seed / 64 % 64)) / divisor * divisor;
            let dividends = [multiple, multiple.wrapping_sub(1), multiple.wrapping_add(1), u64::MAX];
            let quotients = probe.run(&[dividends.into(), vec![divisor; 4]]);
            assert_eq!(quotients, dividends.map(|dividend| dividend / divisor), "{dividends:?} by {divisor}");
        }
    }
}

#[test]
fn conversions() {
    use Conversion::*;
    for (cpu, lanes) in shapes() {
        let convert = |conversion, from: Scalar, to: Scalar, inputs: &[u64]| {
            check(Op::Convert(conversion), &[from.by(lanes)], to.by(lanes), cpu, inputs);
        };
        for float in FLOATS {
            for integer in INTEGERS {
                [FToS, FToU].into_iter().for_each(|it| convert(it, float, integer, &samples(float)));
                [SToF, UToF].into_iter().for_each(|it| convert(it, integer, float, &samples(integer)));
            }
            FLOATS
                .into_iter()
                .filter(|&to| to != float)
                .for_each(|to| convert(FResize, float, to, &samples(float)));
        }
        convert(FResize, F16, F32, &(0..1 << 16).collect::<Vec<_>>());
        let ties = (0..0x7c00)
            .map(|half| float_bits(F32, (float_value(F16, half) + float_value(F16, half + 1)) / 2.0));
        convert(FResize, F32, F16, &ties.flat_map(|tie| [tie - 1, tie, tie + 1]).collect::<Vec<_>>());
    }
}

#[test]
fn permutations_count_modulo_the_lanes() {
    for cpu in CpuLevel::available() {
        for (scalar, lanes) in
            [I8, F16, F32, Ptr].into_iter().flat_map(|ty| [2, 3, 4, 8, 16, 32].map(|n| (ty, n)))
        {
            let probe = Probe::new(Op::Permute, &[scalar.by(lanes), I32.by(lanes)], scalar.by(lanes), cpu);
            let lanes = u64::from(lanes);
            let vector: Vec<_> =
                (1..=lanes).map(|lane| scalar.truncate(lane * 0x0103_0507_0b0d_1113)).collect();
            let positions: Vec<_> = (0..lanes).map(|lane| I32.truncate((lane + 1) * 0x9e37_79b7)).collect();
            let expected: Vec<_> =
                positions.iter().map(|position| vector[(position % lanes) as usize]).collect();
            assert_eq!(probe.run(&[vector, positions]), expected, "{lanes} of {scalar} for {cpu}");
        }
    }
}

fn compile_text(variables: &str, body: &str, functions: &str, cpu: CpuLevel, effort: Effort) -> Code {
    let entry = "function \"k\" {\nentry(launch: ptr, locals: ptr, scratch: ptr, first: i64, end: i64):";
    compile(&format!("{variables}\n{entry}\n{body}\nreturn\n}}\n{functions}").parse().unwrap(), cpu, effort)
}

#[test]
fn code_reaches_its_constants_and_the_driver() {
    let variables = "var0 = constant size 2 align 1 bytes 052a
        var1 = constant size 9 align 8 bytes 000000000000000000 relocate 0 var0 1";
    let body = "table: ptr = address.var1
        place: ptr = load.constant.align8.volatile table
        byte: i8 = load.constant.align1 place
        count: i32 = zext byte
        printed: i32 = host_printf launch, place, place, count
        store.global.align1 scratch, printed";
    for (cpu, effort) in CpuLevel::available().flat_map(|cpu| [(cpu, Effort::Quick), (cpu, Effort::Thorough)])
    {
        let mut scratch = [0; 4];
        call(&map(&compile_text(variables, body, "", cpu, effort)), &mut scratch);
        assert_eq!(scratch, [42, 0, 0, 0]);
    }
}

#[test]
fn the_stack_bound_covers_what_is_kept_across_a_call() {
    let names: Vec<_> = (0..100).map(|index| format!("v{index}")).collect();
    let results = names.iter().map(|name| format!("{name}: i32x16")).collect::<Vec<_>>().join(", ");
    let body = format!(
        "{results} = load.global.align1.volatile scratch\ncall.f1 scratch\nstore.global.align1 scratch, {}",
        names.join(", ")
    );
    let callee =
        "function \"memcpy\" {\nentry(place: ptr):\nstore.global.align1.volatile place, i8 0\nreturn\n}";
    let code = compile_text("", &body, callee, CpuLevel::LOWEST, Effort::Quick);
    let (kept, registers) = (100 * 64, 16 * 16);
    assert!((kept - registers..2 * kept).contains(&code.stack_bytes), "{}", code.stack_bytes);
    let mut scratch = [7; 100 * 64];
    call(&map(&code), &mut scratch);
    assert_eq!(scratch, [7; 100 * 64]);
}
