//! Buffers at odd addresses, casts from pointers to bytes, and packed structures.

use ferrocl_ir::Scalar;

use super::scope::{Place, Role, Scope};
use super::types::{Type, UINT};

const BYTE: Type = Type { scalar: Scalar::I8, ..UINT };

impl Scope<'_> {
    /// The end of the directive of a buffer that no atomic touches.
    pub fn random_contents(&self) -> String {
        match self.tape.weighted(&[(6, 0), (2, 1), (2, 2), (1, 3), (1, 4), (1, 8)]) {
            skew if skew > 0 && self.program.is_misaligned => format!(" skew {skew} = random"),
            _ => " = random".into(),
        }
    }

    pub fn misaligned_places(&mut self) {
        if !self.program.is_misaligned {
            return;
        }
        let ty = self.program.any_type();
        // The fourth component of three may hold anything.
        let ty = if ty.width == 3 { ty.element() } else { ty };
        self.program.define(&format!(
            "typedef struct __attribute__((packed)) {{ char tag; {ty} pair[2]; }} Packed;\n"
        ));
        let kinds: [fn(&Self, Type) -> Vec<Place>; _] = [
            Self::cast_input,
            Self::packed_output,
            Self::packed_private,
            Self::packed_local,
            Self::cast_private,
        ];
        for kind in kinds {
            let places = self
                .tape
                .nested("misaligned", || if self.tape.chance(40) { kind(self, ty) } else { Vec::new() });
            self.places.extend(places);
        }
    }

    fn cast_input(&self, ty: Type) -> Vec<Place> {
        const LENGTH: u64 = 256;
        let (stride, start) = (self.tape.pick(&[ty.bytes(), 1, ty.bytes() + 1]), self.tape.range(0..=3));
        let space = self.tape.pick(&["const global", "constant"]);
        self.buffer("raw", space, BYTE, start + (LENGTH - 1) * stride + ty.bytes(), " = random");
        let pattern = match stride == ty.bytes() {
            true => format!("(({space} {ty} *)(raw + {start}))[@]"),
            false => format!("(*({space} {ty} *)(raw + {start} + (@) * {stride}))"),
        };
        vec![Place::plain(ty, LENGTH, &pattern, Role::Input)]
    }

    fn packed_output(&self, ty: Type) -> Vec<Place> {
        let directive =
            format!("//> global parts i8[{}] = random\n", self.program.items() * (1 + 2 * ty.bytes()));
        self.program.declare("parts", "global Packed *", directive, String::new());
        vec![self.pair_of("parts[item]", "global", ty, Role::Own)]
    }

    fn packed_private(&self, ty: Type) -> Vec<Place> {
        let value = self.expression(ty, false, 0);
        let setup = format!("Packed tight[3] = {{{{1, {{{value}}}}}, {{2, {{1, {value}}}}}}};\n");
        self.program.declare("tight", "Packed *", String::new(), setup);
        let record = format!("tight[{}]", self.tape.pick(&["item % 3", "1", "n0 % 3"]));
        vec![
            self.pair_of(&record, "", ty, Role::Private),
            Place::plain(ty, 3, "tight[@].pair[1]", Role::Private),
        ]
    }

    fn packed_local(&self, ty: Type) -> Vec<Place> {
        // Local memory has room for only so many vectors.
        if !self.program.grouped || ty.bytes() > 16 {
            return Vec::new();
        }
        let (length, value) = (self.program.group_items(), self.expression(ty, false, 0));
        let setup = format!("local Packed lodged[{length}];\nlodged[lid] = (Packed){{1, {{{value}}}}};\n");
        self.program.declare("lodged", "local Packed *", String::new(), setup);
        vec![self.pair_of("lodged[lid]", "local", ty, Role::Private)]
    }

    /// The array in a packed structure, either directly or behind a pointer that claims the usual alignment.
    fn pair_of(&self, record: &str, space: &str, ty: Type, role: Role) -> Place {
        if self.tape.chance(50) {
            return Place::plain(ty, 2, &format!("{record}.pair[@]"), role);
        }
        let name = self.program.fresh_name("member");
        self.program.declare_variable(&name, format!("{space} {ty} *"), format!("{record}.pair"));
        Place::plain(ty, 2, &format!("{name}[@]"), role)
    }

    /// Its elements are integers, since a NaN's bits would show in the bytes.
    fn cast_private(&self, ty: Type) -> Vec<Place> {
        let (ty, start) = (ty.element().unsigned(), self.tape.pick(&["1", "2", "item % 4", "n0 % 4"]));
        let length = 3 + 2 * ty.bytes();
        let setup = format!("uchar octets[{length}] = {{1, item, 3, 4, 5}};\n");
        self.program.declare("octets", "uchar *", String::new(), setup);
        self.program.declare_variable("loose", format!("{ty} *"), format!("({ty} *)(octets + {start})"));
        vec![
            Place::plain(ty, 2, "loose[@]", Role::Private),
            Place::plain(BYTE, length, "octets[@]", Role::Private),
        ]
    }
}
