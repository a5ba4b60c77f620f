//! Images that a random kernel reads and writes.

use ferrocl_ir::Scalar;

use super::scope::{Place, Role, Scope};
use super::types::{INT, Type, UINT};

const FLOAT: Type = Type { scalar: Scalar::F32, ..INT };

/// A channel, the words of its directive, and the type as which kernels see it.
const FORMATS: [(Scalar, &str, Type); 9] = [
    (Scalar::F32, "r", FLOAT),
    (Scalar::F32, "rgba", FLOAT),
    (Scalar::F16, "rg", FLOAT),
    (Scalar::I8, "rgba", FLOAT),
    (Scalar::I8, "bgra", FLOAT),
    (Scalar::I16, "rg signed", FLOAT),
    (Scalar::I8, "r", UINT),
    (Scalar::I32, "rg", UINT),
    (Scalar::I16, "rgba signed", INT),
];

/// The pixels in a row of the image that is written.
const CANVAS_WIDTH: u64 = 20;

const NORMALIZED: u64 = 0x1;
const NEAREST: u64 = 0x10;
const LINEAR: u64 = 0x20;
/// The ways to address beyond an edge. The last two need normalized coordinates.
const ADDRESSING: [u64; 5] = [0x0, 0x2, 0x4, 0x6, 0x8];

impl Scope<'_> {
    pub fn images(&mut self) {
        if self.tape.chance(8) {
            let place = self.tape.nested("image", || self.picture());
            self.places.extend(vec![place; 3]);
        }
    }

    /// Declares an image, and gives the type of a pixel and the last letters of the functions for it.
    fn image(&self, name: &str, ty: &str, size: &str) -> (Type, &'static str) {
        let (channel, words, seen) = self.tape.pick(&FORMATS);
        self.program.declare(
            name,
            ty,
            format!("//> image {name} {channel}[{size}] {words} = random\n"),
            String::new(),
        );
        let suffix = match seen {
            FLOAT => "f",
            INT => "i",
            _ => "ui",
        };
        (Type { width: 4, ..seen }, suffix)
    }

    /// An input whose indices reach a little past the image on each side.
    fn picture(&self) -> Place {
        let tape = self.tape;
        let (kind, size, width, at) = tape.weighted(&[
            (6, ("image2d_t", "13x5", 2, "(@) % 16 - 1, (@) / 16 - 1")),
            (1, ("image1d_t", "120", 1, "(@) - 3")),
            (1, ("image2d_array_t", "6x3x2", 4, "(@) % 8 - 1, (@) / 8 % 4, (@) / 32 - 1, 0")),
            (1, ("image3d_t", "6x3x2", 4, "(@) % 8 - 1, (@) / 8 % 4, (@) / 32 - 1, 0")),
        ]);
        let (ty, suffix) = self.image("picture", &format!("read_only {kind}"), size);
        let (whole, real) = (Type { width, ..INT }, Type { width, ..FLOAT });
        let at = format!("({whole})({})", at.replace("(@)", "(int)(@)"));
        let arguments = match tape.range(0..=2) {
            0 => at,
            1 => format!("{}, {at}", self.sampler(NEAREST | tape.pick(&ADDRESSING[..3]))),
            _ => {
                let filter = if tape.chance(40) && ty.is_float() { LINEAR } else { NEAREST };
                let (mode, scale) = match tape.chance(50) {
                    true => (NORMALIZED | tape.pick(&ADDRESSING), "0.11f"),
                    false => (tape.pick(&ADDRESSING[..3]), tape.pick(&["0.9f", "0.9f", "(8.0f / e0)"])),
                };
                format!("{}, convert_{real}({at}) * {scale}", self.sampler(filter | mode))
            }
        };
        Place::plain(ty, 128, &format!("read_image{suffix}(picture, {arguments})"), Role::Input)
    }

    /// An argument or a literal.
    fn sampler(&self, bits: u64) -> &'static str {
        match self.tape.chance(50) {
            true => self.program.declare_value("sampler", "sampler_t", &format!("i64 = {bits:#x}")),
            false => self.program.declare_variable("sampler", "const sampler_t", format!("{bits:#x}")),
        }
        "sampler"
    }

    /// Each work-item has a pixel of its own in a new image. The last row may lie outside it.
    pub fn image_write(&self) -> String {
        let (name, reads) = (self.program.fresh_name("canvas"), self.tape.chance(30) && self.program.modern);
        let size = format!("{CANVAS_WIDTH}x{}", (self.program.items() / CANVAS_WIDTH).max(1));
        let (ty, suffix) =
            self.image(&name, if reads { "read_write image2d_t" } else { "write_only image2d_t" }, &size);
        let at = format!("(int2)((int)item % {CANVAS_WIDTH}, (int)item / {CANVAS_WIDTH})");
        let (from, old) = (self.program.any_type(), format!("read_image{suffix}({name}, {at})"));
        let value = ty.convert(self.tape, from, &self.expression(from, false, 0));
        let value = if reads { format!("({value} + {old})") } else { value };
        format!("write_image{suffix}({name}, {at}, {});\n", ty.tidy(&value))
    }
}
