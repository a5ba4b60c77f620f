//! Second ways to a buffer: another argument.

use super::scope::{Place, Scope};

impl Scope<'_> {
    /// Adds another way to an output, whose buffer is the last declaration.
    pub fn twin(&mut self, place: Place, number: usize) {
        let program = self.program;
        let [name, twin] = ["out", "twin"].map(|prefix| format!("{prefix}{number}"));
        let ty = program.declarations.borrow().last().expect("the buffer").ty.clone();
        // An argument that names the buffer keeps it among the arguments.
        let argument = |argument: &str, ty: &str, directive: String| {
            program.declare(argument, ty, format!("//> {directive}\n"), format!("(void){name};\n"));
        };
        argument(&twin, &ty, format!("global {twin} aliases {name}"));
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
