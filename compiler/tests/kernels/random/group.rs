//! What sub-groups and work-groups do together.

use super::scope::Scope;
use super::types::{Type, UINT};

impl Scope<'_> {
    /// An operation of the lanes that pass a condition. Deeper in divergent flow, compilers may differ in
    /// which lanes have met again.
    pub fn among_lanes(&self) -> String {
        let (tape, to) = (self.tape, self.variable());
        let ty = self.program.any_type().element();
        let value = ty.tidy(&self.expression(ty, tape.chance(10), 1));
        let words: &[&str] = if ty.is_float() {
            &["add", "mul", "min", "max"]
        } else {
            &["add", "mul", "min", "max", "and", "or", "xor"]
        };
        let (word, amount) = (tape.pick(words), self.index(32, tape.chance(40)));
        let call = match tape.range(0..=7) {
            0 | 1 => format!("sub_group_non_uniform_reduce_{word}({value})"),
            2 => format!(
                "sub_group_non_uniform_scan_{}_{word}({value})",
                tape.pick(&["inclusive", "exclusive"])
            ),
            3 => format!("sub_group_clustered_reduce_{word}({value}, {})", tape.pick(&[1, 2, 4])),
            4 => format!("sub_group_broadcast_first({value})"),
            5 => ty.convert(tape, UINT, &format!("sub_group_ballot({}).x", self.condition(false, 0))),
            _ => format!("sub_group_shuffle({value}, source)"),
        };
        let source = if tape.chance(50) { format!("get_sub_group_local_id() ^ ({amount})") } else { amount };
        let setup =
            format!("uint source = ({source}) % get_max_sub_group_size(), active = sub_group_ballot(1).x;\n");
        // The sum settles the sign of a zero.
        let result = to.ty.convert(tape, ty, &format!("({ty})(got + ({ty})0)"));
        let update = to.store("0", &self.operation(to.ty, &result, || to.load("0")));
        // Nor need they agree which lanes are in the same trip of a loop, once a lock has parted them.
        let guard = if tape.chance(50) && (self.program.lock.is_none() || self.depth == 0) {
            format!("if ({}) ", self.condition(false, 0))
        } else {
            String::new()
        };
        format!("{guard}{{\n{setup}{ty} got = {call};\nif (active >> source & 1) {update}}}\n")
    }

    pub fn collective(&self) -> String {
        let (tape, to) = (self.tape, self.variable());
        let ty = Type { signed: tape.chance(50), ..UINT };
        let name = format!(
            "work_group_{}_{}",
            tape.pick(&["reduce", "scan_inclusive", "scan_exclusive"]),
            tape.pick(&["add", "min", "max"])
        );
        to.store("0", &to.ty.convert(tape, ty, &format!("{name}({})", self.expression(ty, false, 1))))
    }
}
