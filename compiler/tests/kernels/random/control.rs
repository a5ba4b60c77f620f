//! Branches, loops, jumps and calls. Every loop has a counter that bounds it.

use super::scope::{Place, Role, Scope, Term, identifiers};
use super::types::UINT;

/// The counters are `i0` and so on. They outlive their loops.
pub const MAX_LOOPS: usize = 3;
pub const MAX_TRIPS: u64 = 5;

/// An exit that is taken like any other.
pub const UNREACHABLE: &str = "__builtin_unreachable()";

impl Scope<'_> {
    /// Whether the next statement's conditions are uniform.
    fn uniformity(&self) -> bool {
        self.tape.chance(if self.together && self.program.grouped { 60 } else { 30 })
    }

    pub fn conditional(&self) -> String {
        let uniform = self.uniformity();
        let (condition, inner) = (self.condition(uniform, 1), self.inner(uniform));
        let (then, otherwise) =
            (inner.block(), if self.tape.chance(40) { inner.block() } else { String::new() });
        match &*otherwise {
            "" => format!("if ({condition}) {{\n{then}}}\n"),
            _ => format!("if ({condition}) {{\n{then}}} else {{\n{otherwise}}}\n"),
        }
    }

    pub fn exit(&self) -> String {
        let exit = self.tape.pick(&self.exits);
        let uniform = self.tape.chance(20) || exit.together;
        let condition = self.condition(uniform, 1);
        let last_words = if self.tape.chance(30) { self.inner(uniform).block() } else { String::new() };
        format!("if ({condition}) {{\n{last_words}{};\n}}\n", exit.statement)
    }

    pub fn labelled_block(&self) -> String {
        let label = self.program.fresh_name("after");
        let inner = self.inner(self.uniformity()).with_exit(&format!("goto {label}"));
        format!("{}{label}:;\n", inner.block())
    }

    pub fn switch(&self) -> String {
        let uniform = self.uniformity();
        let inner = self.inner(uniform).with_exit("break");
        let selector = self.expression(UINT, uniform, 1);
        let mut labels = ["case 1", "default", "case 0", "case 4"].into_iter();
        let cases = self.tape.list(2..=4, || {
            self.tape.nested("case", || {
                let ending = if self.tape.chance(70) { "break;\n" } else { "" };
                format!("{}:;\n{}{ending}", labels.next().unwrap_or("case 5"), inner.block())
            })
        });
        format!("switch ({selector} % 6) {{\n{}}}\n", cases[..cases.len().min(5)].concat())
    }

    /// The scope of a loop's body, its counter and its number of trips.
    fn loop_parts(&self, uniform: bool) -> (Self, String, String) {
        let counter = format!("i{}", self.loops);
        let trips = self.index(MAX_TRIPS + 1, self.tape.chance(40) || uniform);
        // The bound is a variable, or the body could change it.
        let trips = format!("trips{} = {trips}", self.loops);
        let mut inner = Self { loops: self.loops + 1, ..self.inner(uniform) };
        inner.terms.retain(|term| term.text != counter);
        inner.terms.extend(vec![Term { text: counter.clone(), max: MAX_TRIPS, uniform: true }; 4]);
        (inner, counter, trips)
    }

    /// What else must hold for a loop to go on.
    fn proviso(&self, uniform: bool) -> String {
        if self.tape.chance(25) { format!(" && {}", self.condition(uniform, 0)) } else { String::new() }
    }

    pub fn counted_loop(&self) -> String {
        let uniform = self.uniformity();
        let (inner, i, setup) = self.loop_parts(uniform);
        let (trips, proviso) = (format!("trips{}", self.loops), inner.proviso(uniform));
        let form = self.tape.weighted(&[(4, 0), (1, 1), (2, 2)]);
        let body = inner.with_exit("break").with_exit("continue").block();
        match form {
            0 => format!("for ({setup}, {i} = 0; {i} < {trips}{proviso}; {i}++) {{\n{body}}}\n"),
            1 => format!("for ({setup}, {i} = {trips}; {i} > 0{proviso}; {i}--) {{\n{body}}}\n"),
            _ => format!("{setup}, {i} = 0;\ndo {{\n{body}}} while (++{i} < {trips}{proviso});\n"),
        }
    }

    /// A loop with two entries.
    pub fn irreducible_loop(&self) -> String {
        let uniform = self.uniformity();
        let (inner, i, setup) = self.loop_parts(uniform);
        let [top, middle] = ["top", "middle"].map(|prefix| self.program.fresh_name(prefix));
        let (entry, proviso) = (self.condition(uniform, 0), inner.proviso(uniform));
        let (first, second) = (inner.clone().with_exit(&format!("goto {middle}")).block(), inner.block());
        format!(
            "{setup}, {i} = 0;\nif ({entry}) goto {middle};\n{top}:;\n{first}{middle}:;\n{second}\
             if (++{i} < trips{}{proviso}) goto {top};\n",
            self.loops
        )
    }

    /// The work-items of the launch, or of a group, share out a range.
    pub fn strided_loop(&self) -> String {
        let program = self.program;
        let in_group = self.tape.chance(40) && program.grouped;
        let (start, stride, count) = match in_group {
            true => ("lid", "group_items", program.group_items()),
            false => ("item", "items", program.items()),
        };
        let end = self.tape.range(1..=3 * count);
        let bound = if self.tape.chance(50) {
            format!("{end} + n1 - {}", self.terms[1].max)
        } else {
            end.to_string()
        };
        let mut inner = Self { loops: 1, ..self.inner(false) }.with_exit("break").with_exit("continue");
        inner.terms.extend(vec![Term { text: "j".into(), max: end - 1, uniform: false }; 6]);
        if !in_group {
            inner.places.push(Place::plain(UINT, 1, "spread[j]", Role::Own));
        }
        format!("for (j = {start}; j < {bound}; j += {stride}) {{\n{}}}\n", inner.block())
    }

    /// Moves a block into a function, which takes every name that it uses: arrays by pointer and the
    /// rest by value.
    pub fn call(&self) -> String {
        let (program, tape) = (self.program, self.tape);
        let target = self.variable();
        let (ty, attribute) = (target.ty, if tape.chance(70) { "__attribute__((noinline)) " } else { "" });
        let mut inner = self.inner(self.uniformity());
        inner.exits.retain(|exit| exit.statement == UNREACHABLE);
        let inner = inner.with_exit(&format!("return {}", self.expression(ty, false, 0)));
        let body = format!("{}return {};\n", inner.block(), inner.expression(ty, tape.chance(20), 1));

        let used = identifiers(&body);
        let (parameters, arguments): (Vec<_>, Vec<_>) = (program.declarations.borrow().iter())
            .filter(|declaration| used.contains(&*declaration.name))
            .map(|passed| (format!("{} {}", passed.ty, passed.name), passed.name.clone()))
            .unzip();
        let name = program.fresh_name("function");
        let function = format!("{attribute}{ty} {name}({}) {{\n{body}}}\n\n", parameters.join(", "));
        program.define(&function);

        let call = target.store("0", &format!("{name}({})", arguments.join(", ")));
        // A second call finds other values in the same arguments.
        if tape.chance(30) { format!("{call}{}{call}", self.inner(true).block()) } else { call }
    }
}
