//! Indices that stay in bounds, and conditions on the same ids.

use super::scope::{Place, Scope, Term};

impl Scope<'_> {
    pub fn term(&self, uniform: bool) -> Term {
        let weight = |term: &Term| if term.uniform { 1 } else { 3 * u32::from(!uniform) };
        self.tape.weighted(&self.terms.iter().map(|term| (weight(term), term)).collect::<Vec<_>>()).clone()
    }

    /// A sum of terms with small factors, in signed arithmetic that does not overflow.
    pub fn affine(&self, uniform: bool) -> Term {
        self.tape.nested("affine", || {
            let Term { text, max, uniform: mut all_uniform } = self.term(uniform);
            let mut second = || {
                let term = self.term(uniform);
                all_uniform &= term.uniform;
                term
            };
            let (text, max) =
                match self.tape.weighted(&[(8, 0), (3, 1), (3, 2), (3, 3), (2, 4), (1, 5), (1, 6)]) {
                    0 => (text, max),
                    1 => {
                        let addend = self.tape.range(1..=9);
                        (format!("({text} + {addend})"), max + addend)
                    }
                    2 => {
                        let (factor, addend) = (self.tape.pick(&[2, 3, 4, 8, 17]), self.tape.range(0..=3));
                        (format!("({text} * {factor} + {addend})"), max * factor + addend)
                    }
                    3 => {
                        let (other, factor) = (second(), self.tape.pick(&[1, 1, 2, 16, max + 1]));
                        (format!("({} * {factor} + {text})", other.text), other.max * factor + max)
                    }
                    4 => {
                        let other = second();
                        (format!("({} * n0 + {text})", other.text), other.max * self.terms[0].max + max)
                    }
                    5 => {
                        let other = second();
                        (format!("({text} + {} - {})", other.max, other.text), max + other.max)
                    }
                    _ => {
                        let divisor = self.tape.pick(&[2, 3, 4, 16]);
                        (format!("({text} / {divisor})"), max / divisor)
                    }
                };
            Term { text, max, uniform: all_uniform }
        })
    }

    /// An index below `length`, which tends to reach both ends.
    pub fn index(&self, length: u64, uniform: bool) -> String {
        self.tape.nested("index", || {
            let tape = self.tape;
            let form = tape.weighted(&[
                (2, 0),
                (6, 1),
                (2, 2),
                (2, 3),
                (2, 4),
                (2, 5),
                (1, 6),
                (1, 7),
                (2, 8),
                (1, 9),
            ]);
            let last = length - 1;
            if form == 0 || length == 1 {
                return tape.range(0..=last).to_string();
            }
            let Term { text, max, .. } = self.affine(uniform);
            let (fits, shift) = (max <= last, tape.range(1..=9));
            match form {
                1 if fits => text,
                2 if fits => format!("{text} + {}", last - max),
                3 if fits => format!("{last} - {text}"),
                1..=3 if length.is_power_of_two() => format!("{text} & {last}"),
                1..=3 => format!("{text} % {length}"),
                4 => format!("clamp((int){text} - {shift}, 0, {})", last.min(max.saturating_sub(2 * shift))),
                5 => format!("min((uint){text} + {}, {last}u)", (last + shift).saturating_sub(max)),
                6 if length >= 256 => format!("(uchar)({text} + {})", 256 - shift),
                6 => format!("((uint){text} + big) % {length}"),
                // Contiguous but for the lanes where the sum wraps.
                7 if max + 16 <= last => format!("((uint){text} + big) & {}", (1 << length.ilog2()) - 1),
                7 => format!("({text} ^ {shift}) % {length}"),
                9 => format!("(ulong)((int)big + (int){text} * e0) % {length}"),
                _ => format!("{} % {length}", self.expression(super::types::UINT, uniform, 0)),
            }
        })
    }

    /// Some reads are under a guard that keeps them from running off an end.
    pub fn read(&self, place: &Place, uniform: bool) -> String {
        let (length, ty) = (place.length, place.ty);
        let form = self.tape.weighted(&[(8, 0), (1, 1), (1, 2)]);
        if form == 0 || length == 1 {
            return place.load(&format!("({})", self.index(length, uniform)));
        }
        let Term { text, max, .. } = self.affine(uniform);
        let outside = self.tape.range(1..=max.clamp(1, 20));
        let index = match form {
            1 => format!("({text} + {})", (length + outside - 1).saturating_sub(max)),
            _ => format!("((uint){text} - {outside})"),
        };
        format!("({ty})({index} < {length} ? {} : ({ty})0)", place.load(&index))
    }

    pub fn id_condition(&self, uniform: bool) -> String {
        let Term { text, max, .. } = self.affine(uniform);
        let bound = self.tape.range(0..=max + 1);
        let relation = self.tape.pick(&["<", "<", ">=", ">", "<=", "==", "!="]);
        match self.tape.weighted(&[(5, 0), (3, 1), (1, 2), (1, 3), (1, 4), (1, 5)]) {
            0 => format!("{text} {relation} {bound}"),
            1 => format!("{text} {relation} {}", self.affine(uniform).text),
            2 => format!("{text} % {} == 0", self.tape.pick(&[2, 3, 4, 16])),
            3 => format!("(uint){text} - {} {relation} {bound}", self.tape.range(1..=9)),
            5 => format!("(int){text} + (int)big {relation} {bound}"),
            _ => format!("(int)((uint){text} + big) {relation} {bound}"),
        }
    }
}
