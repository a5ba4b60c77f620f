//! Expressions without side effects. Each has exactly the type asked for, and can be an operand as it is.

use super::edge;
use super::scope::{Role, Scope};
use super::types::{Type, UINT};

// In a pattern, `$a`, `$b` and `$c` are operands, `$T` is their type and `$U` the unsigned one.

/// Signed overflow wraps.
const ARITHMETIC: [&str; 4] = ["($T)($a + $b)", "($T)($a + $b)", "($T)($a - $b)", "($T)($a * $b)"];

const INTEGER: &[&str] = &[
    "($T)($a ^ $b)",
    "($T)($a ^ $b)",
    "($T)($a & $b)",
    "($T)($a | $b)",
    "($T)($a << $b)",
    "($T)($a >> $b)",
    "($T)($a >> ($T)3)",
    "($T)(~$a)",
    "($T)($a / ($T)(($b & ($T)63) + ($T)1))",
    "($T)($a % ($T)(($b & ($T)63) + ($T)1))",
    "($T)($a / ($T)7)",
    "($T)($a % ($T)(-6))",
    "min($a, $b)",
    "max($a, $b)",
    "add_sat($a, $b)",
    "sub_sat($a, $b)",
    "mul_hi($a, $b)",
    "hadd($a, $b)",
    "rotate($a, $b)",
    "clz($a)",
    "popcount($a)",
    "as_$T(abs($a))",
    "bit_reverse($a)",
    "as_$T(abs_diff($a, $b))",
];

const FLOAT: &[&str] = &[
    "($a + $b)",
    "($a + $b)",
    "($a - $b)",
    "($a * $b)",
    "($a * $b)",
    "($a / $b)",
    "(-$a)",
    "fma($a, $b, $c)",
    "($a * $b + $c)",
    "($c - $a * $b)",
    "($a * $b + $c * $a)",
    "($a + $b + $c)",
    "mad($a, $b, $c)",
    "copysign($a, tidy_$T($b))",
    "sqrt(fabs($a))",
    "floor($a)",
    "ceil($a)",
    "trunc($a)",
    "rint($a)",
    "tidy_$T(as_$T(($U)(as_$U(tidy_$T($a)) ^ ($U)5)))",
];

/// Long functions, with rare inputs behind branches.
const MATH: [&str; 6] = ["exp($a)", "log($a)", "sin($a)", "tanh($a)", "fmod($a, $b)", "hypot($a, $b)"];

const RELATIONS: [&str; 6] = ["<", ">", "<=", ">=", "==", "!="];

#[derive(Clone, Copy)]
enum Form {
    Constant,
    Id,
    Edge,
    Read,
    Operation,
    Choice,
    Conversion,
    Components,
    Truth,
}

impl Scope<'_> {
    /// A uniform one has the same value in all of a group that is together.
    pub fn expression(&self, ty: Type, uniform: bool, depth: u32) -> String {
        let (tape, deep) = (self.tape, u32::from(depth > 0));
        let operand = |ty| self.expression(ty, uniform, depth - 1);
        let forms = [
            (2, Form::Constant),
            (3, Form::Id),
            (3, Form::Edge),
            (10, Form::Read),
            (14 * deep, Form::Operation),
            (2 * deep, Form::Choice),
            (2 * deep, Form::Conversion),
            (3 * deep * u32::from(ty.width > 1), Form::Components),
            (deep, Form::Truth),
        ];
        tape.nested("expression", || match tape.weighted(&forms) {
            Form::Constant => self.constant(ty),
            Form::Id => ty.convert(tape, ty.element(), &format!("({}){}", ty.element(), self.id(uniform))),
            Form::Edge => self.edge(ty),
            Form::Read => {
                let varying = u32::from(!uniform);
                let roles = [
                    (4, Role::Input),
                    (2, Role::Uniform),
                    (3, Role::Shared),
                    (8 * varying, Role::Private),
                    (varying, Role::Own),
                    (3 * varying, Role::Cursor),
                ];
                let place = self.place(&roles).expect("there is always an input");
                ty.convert(tape, place.ty, &self.read(&place, uniform))
            }
            Form::Operation => self.operation(ty, &operand(ty), || operand(ty)),
            Form::Choice if ty.width > 1 => {
                let [a, b, c] = [ty; 3].map(operand);
                format!("({a} {} {b} ? {c} : {a})", tape.pick(&RELATIONS))
            }
            Form::Choice => {
                format!("({ty})({} ? {} : {})", self.condition(uniform, 0), operand(ty), operand(ty))
            }
            Form::Conversion => {
                let from = self.program.any_type();
                ty.convert(tape, from, &operand(from))
            }
            Form::Components => {
                let parts = [ty.element(); 2].map(operand);
                let components: Vec<&str> = (0..ty.width as usize).map(|at| &*parts[at % 2]).collect();
                format!("({ty})({})", components.join(", "))
            }
            Form::Truth => ty.convert(tape, UINT, &format!("(uint)({})", self.condition(uniform, 0))),
        })
    }

    fn id(&self, uniform: bool) -> String {
        let queries = ["get_global_id", "get_global_size", "get_global_offset"];
        match self.tape.chance(10) {
            true => format!(
                "({}({}) % 1000)",
                self.tape.pick(&queries[usize::from(uniform)..]),
                self.tape.range(0..=2)
            ),
            false => self.affine(uniform).text,
        }
    }

    fn constant(&self, ty: Type) -> String {
        let least = 1u64 << (ty.scalar.bits() - 1);
        let edges =
            [least, least - 1, ty.scalar.truncate(0x9e37_79b9_7f4a_7c15)].map(|bits| format!("{bits:#x}"));
        let text = match ty.is_float() {
            true => {
                self.tape.pick(&["1", "0", "-0.0f", "0.5f", "-2.5f", "0.1f", "1000.25f", "3e-39f", "1e30f"])
            }
            false => self
                .tape
                .pick(&["1", "0", "2", "3", "-1", "-7", "31", "100", &edges[0], &edges[1], &edges[2]]),
        };
        ty.convert(self.tape, ty.element(), &format!("({}){text}", ty.element()))
    }

    /// An operation on `first` and as many other operands as it needs.
    pub fn operation(&self, ty: Type, first: &str, other: impl Fn() -> String) -> String {
        let tape = self.tape;
        let pattern = match tape.range(0..=19) {
            15.. => edge::operation(tape, ty),
            14 if ty.is_float() && ty.width == 1 => tape.pick(&MATH),
            _ if ty.is_float() => tape.pick(FLOAT),
            7.. => tape.pick(INTEGER),
            _ => tape.pick(&ARITHMETIC),
        };
        let mut text = pattern.replace("$T", &ty.to_string()).replace("$U", &ty.unsigned().to_string());
        for operand in ["$b", "$c"] {
            if text.contains(operand) {
                text = text.replace(operand, &other());
            }
        }
        text.replace("$a", first)
    }

    pub fn condition(&self, uniform: bool, depth: u32) -> String {
        let tape = self.tape;
        tape.nested("condition", || {
            match tape.weighted(&[(5, 0), (3, 1), (2, 2), (2 * u32::from(depth > 0), 3)]) {
                0 => self.id_condition(uniform),
                1 => {
                    let ty = self.program.any_type();
                    let [a, b] = [depth, 0].map(|depth| self.expression(ty, uniform, depth));
                    let comparison = format!("{a} {} {b}", tape.pick(&RELATIONS));
                    if ty.width == 1 {
                        comparison
                    } else {
                        format!("{}({comparison})", tape.pick(&["any", "all"]))
                    }
                }
                2 => format!(
                    "({} & {}) != 0",
                    self.expression(UINT, uniform, depth),
                    tape.pick(&[1, 2, 3, 15])
                ),
                _ => {
                    let [a, b] = [(); 2].map(|()| self.condition(uniform, depth - 1));
                    format!("({a} {} {b})", tape.pick(&["&&", "||"]))
                }
            }
        })
    }
}
