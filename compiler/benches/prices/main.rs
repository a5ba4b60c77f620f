//! Measures the prices of this machine's family of CPUs, and prints them as the file that the compiler includes.

mod probe;

use ferrocl_compiler::cpu::host_family;
use ferrocl_ir::Scalar::{self, F32, I32, I64};
use ferrocl_ir::target::{Latencies, Price, Prices};
use ferrocl_os::arch::CpuLevel;

use self::probe::Probe;

/// Three operations. The compiler merges none of them.
const SIMPLE: &str = "$a: $T = add $x, $y; $b: $T = lshr $a, $T 1; $next: $T = xor $b, $y";
/// Two operations.
const BITWISE: &str = "$a: $T = xor $x, $y; $next: $T = and $a, $T 1023";
const DIVIDE: &str = "$next: $T = fdiv $x, $y";
const FLOAT_MULTIPLY: &str = "$next: $T = fmul $x, $y";
/// Memory holds zeros, so this gathers from one line.
const GATHER: &str =
    "$all: ptrxL = splat $at; $each: ptrxL = index $all, $x; $next: $T = gather $each, i1xL 1";

struct Meter {
    level: CpuLevel,
    /// In seconds.
    cycle: f64,
}

impl Meter {
    fn new(level: CpuLevel) -> Self {
        // Each of these takes one cycle on any core.
        let step = "$a: $T = add $x, $y; $next: $T = xor $a, $y";
        Self { level, cycle: Probe { scalar: I64, lanes: 1, step }.latency(level) / 2.0 }
    }

    fn lanes(&self, scalar: Scalar) -> u32 {
        self.level.register_bytes() / scalar.bytes()
    }

    /// In a step, `xL` makes a type a vector of as many lanes as `$T` has.
    fn cycles(&self, scalar: Scalar, lanes: u32, step: &str, time: fn(Probe, CpuLevel) -> f64) -> f32 {
        let step = &step.replace("xL", &format!("x{lanes}"));
        (time(Probe { scalar, lanes, step }, self.level) / self.cycle) as f32
    }

    fn scalar(&self, scalar: Scalar, step: &str) -> f32 {
        self.cycles(scalar, 1, step, |probe, level| probe.throughput(level))
    }

    fn vector(&self, scalar: Scalar, step: &str) -> f32 {
        self.cycles(scalar, self.lanes(scalar), step, |probe, level| probe.throughput(level))
    }

    fn both(&self, scalar: Scalar, step: &str, operations: f32) -> Price {
        Price {
            scalar: self.scalar(scalar, step) / operations,
            vector: self.vector(scalar, step) / operations,
        }
    }

    fn latency(&self, scalar: Scalar, step: &str) -> f32 {
        self.cycles(scalar, self.lanes(scalar), step, |probe, level| probe.latency(level))
    }

    /// A step of a random sequence, and a branch on some of its bits that half of all numbers take, or none.
    fn branch(&self, bits: u32) -> f32 {
        let step = format!(
            "$a: $T = mul $x, $T 1664525; $next: $T = add $a, $T 1013904223; $b: $T = and $next, $T {bits}; \
            $is: i1 = icmp.ugt $b, $y; branch $is, $taken, $after; \
            $taken:; store.global.align4.volatile $at, $y; jump $after; $after:"
        );
        self.cycles(I32, 1, &step, |probe, level| probe.latency(level))
    }

    fn prices(&self) -> Prices {
        let lanes = self.lanes(I32);
        let list = |item: &dyn Fn(u32) -> String, gap| (0..lanes).map(item).collect::<Vec<_>>().join(gap);
        let evens = list(&|lane| (2 * lane).to_string(), ", ");
        let shuffle = format!("$next: $T = shuffle $x, $y, $T [{evens}]");
        let insert = |lane| {
            let before = if lane == 0 { "$T undef".into() } else { format!("$v{}", lane - 1) };
            format!(
                "$p{lane}: ptr = ptr_add $at, i64 {}; $e{lane}: i32 = load.global.align4.volatile $p{lane}; \
                $v{lane}: $T = insert {before}, $e{lane}, i32 {lane}",
                64 * lane
            )
        };
        let strided = format!("{}; $next: $T = add $x, $v{}", list(&insert, "; "), lanes - 1);
        let table = format!(
            "$table: i32x{} = load.global.align4.volatile $at; $next: $T = permute $table, $x",
            4 * lanes
        );
        let not_taken = "$is: i1 = icmp.eq $x, $T 0; branch $is, $taken, $after; \
            $taken:; store.global.align4.volatile $at, $y; jump $after; $after:; $next: $T = add $x, $y";
        Prices {
            simple: self.both(I32, SIMPLE, 3.0),
            bitwise: self.both(I32, BITWISE, 2.0),
            float_multiply: self.both(F32, FLOAT_MULTIPLY, 1.0),
            divide: self.both(F32, DIVIDE, 1.0),
            divide_by_constant: self.both(I32, "$next: $T = sdiv $x, $T 7", 1.0),
            divide_longs: self.both(I64, "$a: $T = or $x, $T 0x10000000000; $next: $T = udiv $a, $y", 1.0),
            branch: self.scalar(I32, not_taken),
            misprediction: 2.0 * (self.branch(1 << 30) - self.branch(3)),
            // The other chains are live across it, as a kernel's values are.
            call: self.vector(I32, "$next: $T = call.f1 $x"),
            spill: self.vector(I32, "store.global.align64.volatile $at, $x; $next: $T = load.global.align64.volatile $at"),
            local_atomic: self.scalar(
                I32,
                "$bin: ptr = index $at, $x; $next: $T = load.global.align4.volatile $bin; $a: $T = and $next, $y; \
                store.global.align4.volatile $bin, $a",
            ),
            global_atomic: self.scalar(I32, "$next: $T = atomic.add.global.sequential.system $at, $y"),
            broadcast: self.vector(I32, "$one: i32 = load.global.align4.volatile $at; $all: $T = splat $one; $next: $T = add $x, $all"),
            // Off by one element, as most are.
            vector_move: self.vector(I32, "$p: ptr = ptr_add $at, i64 36; $a: $T = load.global.align4.volatile $p; $next: $T = add $x, $a"),
            shuffle: self.vector(I32, &shuffle),
            strided_lane: self.vector(I32, &strided) / lanes as f32,
            scattered_lane: self.vector(I32, GATHER) / lanes as f32,
            table_register: self.vector(I32, &table) / 4.0,
            latencies: Latencies {
                simple: self.latency(I32, SIMPLE) / 3.0,
                multiply: self.latency(I32, "$next: $T = mul $x, $x"),
                float: self.latency(F32, "$next: $T = fma $x, $y, $y"),
                divide: self.latency(F32, DIVIDE),
                load: self.latency(I32, "$i: i32 = extract $x, i32 0; $p: ptr = index $at, $i; $next: $T = load.global.align4 $p"),
                gather: self.latency(I32, GATHER),
                cross_lane: self.latency(I32, "$a: $T = permute $x, $y; $next: $T = add $a, $y"),
            },
        }
    }
}

fn main() {
    let level = CpuLevel::of_host().expect("this CPU can be a device");
    println!("// Measured by `make prices` on {} at {level}.", host_family());
    println!("{:#.2?}", Meter::new(level).prices());
}
