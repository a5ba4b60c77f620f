//! Locks around updates that commute, so that the order in which work-items get them does not show.

use super::scope::Scope;
use super::statement::BARRIER;
use super::tape::Tape;
use super::types::UINT;

/// The locks of the launch, or of each group. Each has two words, and guards one of `guarded`.
const LOCKS: u64 = 4;

const FENCE: &str = "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n";
const CLEAR: &str = "atomic_xchg(lock, 0);\n";

#[derive(Clone, Copy)]
pub struct Lock {
    /// The value of `ticket`, which is drawn before the first attempt.
    ticket: &'static str,
    /// An expression that is true if it has got `lock`.
    attempt: &'static str,
    release: &'static str,
}

impl Lock {
    pub fn random(tape: &Tape, modern: bool) -> Self {
        let plain = |attempt, release| Self { ticket: "0", attempt, release };
        let ticket =
            Self { ticket: "atomic_inc(lock + 1)", ..plain("*lock == ticket", "atomic_inc(lock);\n") };
        let flag = plain(
            "!atomic_flag_test_and_set((volatile atomic_flag *)lock)",
            "atomic_flag_clear((volatile atomic_flag *)lock);\n",
        );
        tape.weighted(&[
            (3, plain("atomic_cmpxchg(lock, 0, 1) == 0", CLEAR)),
            (2, plain("atomic_xchg(lock, 1) == 0", CLEAR)),
            (2, plain("(*lock == 0 && atomic_cmpxchg(lock, 0, 1) == 0)", "*lock = 0;\n")),
            (1, plain("(atomic_or(lock, 4) & 4) == 0", "atomic_and(lock, ~4);\n")),
            (1, plain("(atomic_inc(lock) == 0 || (atomic_dec(lock), false))", "atomic_dec(lock);\n")),
            (2, ticket),
            (2 * u32::from(modern), flag),
        ])
    }
}

impl Scope<'_> {
    pub fn locks(&self) {
        let program = self.program;
        self.buffer("guarded", "global", UINT, LOCKS * (1 + program.groups()), " = random");
        self.buffer("locks", "global", UINT, 2 * LOCKS, "");
        let setup = format!(
            "local uint latches[{0}];\nif (lid == 0) vstore{0}((uint{0})0, 0, latches);\n{BARRIER}",
            2 * LOCKS
        );
        program.declare("latches", "local uint *", String::new(), setup);
    }

    pub fn critical_section(&self) -> String {
        let (program, tape) = (self.program, self.tape);
        let Lock { ticket, attempt, release } = program.lock.expect("the weight is 0 without one");
        let (space, locks, first) = match tape.chance(30) && program.grouped {
            true => ("local", "latches", format!("(group + 1) * {LOCKS} + ")),
            false => ("global", "locks", String::new()),
        };
        let (slot, amount) = (self.index(LOCKS, tape.chance(50)), self.expression(UINT, false, 0));
        let setup = format!(
            "uint slot = {slot}, amount = {amount};\nvolatile {space} uint *lock = {locks} + 2 * slot;\nuint ticket = {ticket};\n"
        );
        let perhaps_called = |ty: &str, body: String, plain: String| {
            if !tape.chance(25) {
                return plain;
            }
            let name = program.fresh_name("locking");
            program.define(&format!("__attribute__((noinline)) {ty} {name}(volatile {space} uint *lock, uint ticket) {{\n{body}}}\n\n"));
            format!("{name}(lock, ticket){}", if ty == "void" { ";\n" } else { "" })
        };
        let statement = |text: String| perhaps_called("void", text.clone(), text);
        let attempt = perhaps_called("bool", format!("return {attempt};\n"), attempt.into());
        let section = format!("{FENCE}guarded[{first}slot] += amount;\n{FENCE}{}", statement(release.into()));
        let locked = match tape.weighted(&[(4, 0), (1, 1), (1, 2)]) {
            0 => statement(format!("while (!({attempt}));\n")) + &section,
            1 => format!("for (bool done = false; !done;) if ({attempt}) {{\n{section}done = true;\n}}\n"),
            _ => format!("for (;;) if ({attempt}) {{\n{section}break;\n}}\n"),
        };
        let may_meet = self.together && program.grouped && program.modern;
        let meeting = if tape.chance(60) && may_meet { self.among_lanes() } else { String::new() };
        format!("{{\n{setup}{locked}}}\n{meeting}")
    }
}
