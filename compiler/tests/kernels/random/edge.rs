//! What C or LLVM leaves undefined, and arguments that lead there once they are facts.

use ferrocl_ir::Scalar;

use super::scope::{Place, Role, Scope};
use super::tape::Tape;
use super::types::{INT, Type};

/// The arguments and their types.
const EDGES: [(&str, Type); 3] =
    [("e0", INT), ("e1", Type { scalar: Scalar::I64, ..INT }), ("e2", Type { scalar: Scalar::I8, ..INT })];

// These are patterns as in `expression`.

const INTEGER: &[&str] = &[
    "($T)($a / $b)",
    "($T)($a % $b)",
    "($T)(-$a)",
    "($T)($a + $b > $a ? $a : $b)",
    "($T)($a * $b / $b)",
    "($T)($a * ($T)4 / ($T)2)",
    "($T)($a << $b >> $b)",
    "($T)(as_$T(abs($a)) < ($T)0 ? $a : $b)",
    "($T)($a < ($T)0 ? -$a : $a)",
    "clz(($T)($a & $b))",
    "clamp($a, $b, $c)",
    "mad_sat($a, $b, $c)",
    "bitfield_insert($a, $b, (uint)e0, (uint)e2)",
    "as_$T(bitfield_extract_signed($a, (uint)e2, (uint)e0))",
];

const OF_32_BITS: [&str; 2] = ["mul24($a, $b)", "mad24($a, $b, $c)"];

const FLOAT: &[&str] = &[
    "fmin($a, $b)",
    "fmax($a, $b)",
    "fmin($a * ($T)0, $b * ($T)0)",
    "fmax($a * ($T)0, $b * ($T)0)",
    "min($a, $b)",
    "max($a, $b)",
    "clamp($a, $b, $c)",
    "($a < $b ? $a : $b)",
    "ldexp($a, e0)",
];

pub fn operation(tape: &Tape, ty: Type) -> &'static str {
    match ty.scalar {
        _ if ty.is_float() => tape.pick(FLOAT),
        Scalar::I32 if tape.chance(20) => tape.pick(&OF_32_BITS),
        _ => tape.pick(INTEGER),
    }
}

impl Scope<'_> {
    pub fn edge_arguments(&self) {
        for (name, Type { scalar, .. }) in EDGES {
            let (bits, least) = (i64::from(scalar.bits()), scalar.sign_extend(1 << (scalar.bits() - 1)));
            // The last has the bits of a signalling NaN.
            let values = [
                0,
                0,
                0,
                -1,
                1,
                least,
                !least,
                least + 1,
                bits - 1,
                bits,
                33,
                64,
                -4,
                200,
                1 << 24,
                0x7f80_0001,
            ];
            let value = scalar.truncate(self.tape.pick(&values) as u64);
            self.program.declare_value(name, Type { scalar, ..INT }, &format!("{scalar} = {value:#x}"));
        }
    }

    /// One of those arguments, or a zero, an infinity, a NaN or a huge number that is made of it.
    pub fn edge(&self, ty: Type) -> String {
        let (name, declared) = self.tape.pick(&EDGES);
        if !self.tape.chance(if ty.is_float() { 80 } else { 35 }) {
            return ty.convert(self.tape, declared, name);
        }
        let pattern =
            self.tape.pick(&["(1000.0f / @)", "(@ * 1.5f)", "(@ * -1.0f)", "(0.0f / @)", "as_float((int)@)"]);
        ty.convert(self.tape, Type { scalar: Scalar::F32, ..INT }, &pattern.replace('@', name))
    }

    /// The components of a vector variable, at an index that may lie outside it.
    pub fn components(&self, name: &str, ty: Type) -> Place {
        let index = self.tape.pick(&["@", "@", "@ + e0", "e2", "@ * 5 - 3"]);
        Place::plain(ty.element(), ty.width, &format!("{name}[{index}]"), Role::Private)
    }

    /// Uses a variable that is not always written, or only in part.
    pub fn unwritten(&self) -> String {
        let (ty, to) = (self.program.any_type(), self.variable());
        let (part, part_ty) =
            if self.tape.chance(60) && ty.width > 1 { (".s1", ty.element()) } else { ("", ty) };
        let (condition, value) =
            (self.condition(self.tape.chance(50), 0), self.expression(part_ty, false, 0));
        let update =
            to.store("0", &self.operation(to.ty, &to.ty.convert(self.tape, ty, "blank"), || to.load("0")));
        format!("{{\n{ty} blank;\nif ({condition}) blank{part} = {value};\n{update}}}\n")
    }

    /// A promise that may be false, and a branch that would go if it were believed.
    pub fn assumption(&self) -> String {
        let condition = self.condition(self.tape.chance(50), 0);
        // Clang ignores an assumption that calls a function.
        format!(
            "{{\nbool holds = {condition};\n__builtin_assume(holds);\nif (!holds) {{\n{}}}\n}}\n",
            self.inner(false).block()
        )
    }
}
