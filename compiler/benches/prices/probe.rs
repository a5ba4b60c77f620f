//! Times a few lines of the small IR in a loop, as the compiler translates them for this machine.

use std::ffi::c_void;
use std::ptr;
use std::time::Instant;

use ferrocl_abi::facts::Effort;
use ferrocl_compiler::pipeline::machine_code;
use ferrocl_ir::spmd::Lowered;
use ferrocl_ir::{Module, Scalar, Stage, verify};
use ferrocl_os::LoadedCode;
use ferrocl_os::arch::CpuLevel;

/// Enough independent chains to fill a core, and few enough to stay in registers.
const SCALAR_CHAINS: usize = 8;
const VECTOR_CHAINS: usize = 10;
const TRIPS: u64 = 20_000;
const RUNS: usize = 50;

/// Zeros, in the nearest cache. Each chain has a stretch of its own.
#[repr(align(4096))]
struct Memory([u8; 16 << 10]);
const STRETCH_BYTES: usize = 1088;

/// A step is lines of the small IR, divided by `;`, that make `$next` of `$x`.
///
/// `$y` is a number that the compiler does not know, and `$at` is memory. `$T` is the type of all three numbers. A
/// name that starts with `$` differs from step to step. A load that is not volatile may be moved out of the loop.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub scalar: Scalar,
    pub lanes: u32,
    pub step: &'a str,
}

impl Probe<'_> {
    /// The seconds for one step among many that are independent.
    pub fn throughput(self, level: CpuLevel) -> f64 {
        self.time(level, if self.lanes == 1 { SCALAR_CHAINS } else { VECTOR_CHAINS }, 1)
    }

    /// The seconds for one step that needs the one before.
    pub fn latency(self, level: CpuLevel) -> f64 {
        self.time(level, 1, 4)
    }

    fn time(self, level: CpuLevel, chains: usize, length: usize) -> f64 {
        let text = self.text(chains, length);
        let module: Module = text.parse().unwrap_or_else(|error| panic!("{error} in\n{text}"));
        verify(&module, Stage::Vector).expect("the probe is valid");
        // Quick code is not optimized, so each step stays.
        let code =
            machine_code(&Lowered::verbatim(module), level, Effort::Quick).expect("the probe compiles");
        let code = LoadedCode::new(&code, never_prints).expect("code can be mapped");
        let run = |_| {
            let (mut memory, start) = (Memory([0; _]), Instant::now());
            // SAFETY: a probe touches only its stretches of this memory.
            unsafe { code.entry()(ptr::null(), ptr::null_mut(), memory.0.as_mut_ptr(), 3, TRIPS) };
            start.elapsed()
        };
        (0..RUNS).map(run).min().expect("it has run").as_secs_f64()
            / (TRIPS as usize * chains * length) as f64
    }

    fn text(self, chains: usize, length: usize) -> String {
        let (scalar, ty) = (self.scalar, self.scalar.by(self.lanes));
        let each = |line: &dyn Fn(usize) -> String, gap| (0..chains).map(line).collect::<Vec<_>>().join(gap);
        let number = match scalar {
            Scalar::I64 => "add three, i64 0",
            // Near enough to 1 that no product leaves the normal numbers.
            Scalar::F32 => "fadd tiny, f32 1.0",
            _ => "trunc three",
        };
        let spread = if ty.is_vector() { "splat" } else { "bitcast" };
        let step = |chain, round: usize| {
            let lines = self
                .step
                .replace("$next", &format!("x{chain}_{}", round + 1))
                .replace("$x", &format!("x{chain}_{round}"));
            let lines =
                lines.replace("$y", "y").replace("$at", &format!("at{chain}")).replace("$T", &ty.to_string());
            lines.replace('$', &format!("s{chain}_{round}_")).replace(';', "\n")
        };
        let places =
            each(&|chain| format!("at{chain}: ptr = ptr_add memory, i64 {}", chain * STRETCH_BYTES), "\n");
        let (firsts, parameters) =
            (each(&|_| "y".into(), ", "), each(&|chain| format!("x{chain}_0: {ty}"), ", "));
        let steps = each(&|chain| (0..length).map(|round| step(chain, round) + "\n").collect(), "");
        let lasts = each(&|chain| format!("x{chain}_{length}"), ", ");
        format!(
            "function \"probe\" {{
            entry(launch: ptr, locals: ptr, memory: ptr, three: i64, trips: i64):
                small: f32 = stof three
                tiny: f32 = fmul small, f32 1e-7
                number: {scalar} = {number}
                y: {ty} = {spread} number
                jump loop(trips, {firsts})
            loop(left: i64, {parameters}):
                {places}
                {steps}
                fewer: i64 = sub left, i64 1
                more: i1 = icmp.ne fewer, i64 0
                branch more, loop(fewer, {lasts}), done
            done:
                store.global.align1 memory, {lasts}
                return
            }}
            function \"callee\" -> {ty} {{
            entry(given: {ty}):
                return given
            }}"
        )
    }
}

extern "C" fn never_prints(_: *const c_void, _: *const u8, _: *const u64, _: u32) -> i32 {
    unreachable!("no probe prints")
}
