//! Second ways to a buffer: another argument, or an address in an integer, a structure or a table.

use super::scope::{Place, Scope};

impl Scope<'_> {
    /// Adds another way to an output, whose buffer is the last declaration.
    pub fn twin(&mut self, place: Place, number: usize) {
        let program = self.program;
        let [name, twin, holder] = ["out", "twin", "holder"].map(|prefix| format!("{prefix}{number}"));
        let ty = program.declarations.borrow().last().expect("the buffer").ty.clone();
        // An argument that names the buffer keeps it among the arguments.
        let argument = |argument: &str, ty: &str, directive: String| {
            program.declare(argument, ty, format!("//> {directive}\n"), format!("(void){name};\n"));
        };
        let hold = |holder_ty: &str, kind: &str, contents: &str, address: &str| {
            argument(&holder, holder_ty, format!("{kind} {holder} {}", contents.replace('@', &name)));
            program.declare_variable(&twin, &ty, format!("({ty})({})", address.replace('@', &holder)));
        };
        let link = format!("Link{number}");
        let member = if self.tape.chance(50) && program.modern { &ty } else { "ulong" };
        program.define(&format!("typedef struct {{ ulong tag; {member} address; }} {link};\n"));
        match self.tape.weighted(&[(3, 0), (4, 1), (1, 2), (2, 3), (1, 4), (1, 5), (1, 6), (1, 7), (1, 8)]) {
            0 => argument(&twin, &ty, format!("global {twin} aliases {name}")),
            1 => hold("ulong", "value", "i64 = &@", "@"),
            2 => hold("ulong2", "value", "i64[2] = 0 &@", "@.x + @.y"),
            3 => hold(&link, "value", "i64[2] = 0 &@", "@.address"),
            4 => hold("global ulong *", "global", "i64[2] = &@", "@[item % 2]"),
            5 => hold("constant ulong *", "constant", "i64[2] = 0 &@", "@[1]"),
            6 => hold(&format!("global {link} *"), "global", "i64[2] = 0 &@", "@->address"),
            7 => hold("ulong", "value", "i64 = &@", &format!("(global char *){name} + (@ - (ulong){name})")),
            _ => program.declare_variable(&twin, &ty, format!("({ty})((ulong){name} + e0 - (long)e0)")),
        }
        let (read, write) = (place.read.replace(&name, &twin), place.write.replace(&name, &twin));
        let other = Place { read, write, ..place.clone() };
        self.places.push(other.clone());
        self.twins.push([place, other]);
    }

    /// Writes the same memory one way, the other way, and the first way again.
    pub fn through_both(&self) -> String {
        let (pair, first) = (self.tape.pick(&self.twins), self.tape.range(0..=1) as usize);
        let index = format!("({})", self.index(pair[0].length, true));
        let update = |place: &Place| {
            let value = self.operation(place.ty, &place.load(&index), || self.expression(place.ty, false, 0));
            place.store(&index, &value)
        };
        [first, 1 - first, first].map(|side| update(&pair[side])).concat()
    }
}
