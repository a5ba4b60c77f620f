//! OpenCL C's number types, and the conversions between them.

use std::fmt;

use ferrocl_ir::Scalar;

use super::tape::Tape;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub scalar: Scalar,
    pub signed: bool,
    pub width: u64,
}

pub const UINT: Type = Type { scalar: Scalar::I32, signed: false, width: 1 };
pub const INT: Type = Type { signed: true, ..UINT };
pub const ULONG: Type = Type { scalar: Scalar::I64, ..UINT };

impl Type {
    pub fn random(tape: &Tape) -> Self {
        use Scalar::*;
        let scalar = tape.weighted(&[(8, I32), (3, I8), (3, I16), (4, I64), (6, F32), (3, F64), (1, F16)]);
        let signed = tape.chance(50) || scalar.is_float();
        Self { scalar, signed, width: tape.weighted(&[(50, 1), (6, 2), (4, 3), (8, 4), (2, 8), (1, 16)]) }
    }

    pub fn is_float(self) -> bool {
        self.scalar.is_float()
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.scalar.bytes()) * self.width.next_power_of_two()
    }

    pub fn element(self) -> Self {
        Self { width: 1, ..self }
    }

    pub fn unsigned(self) -> Self {
        Self { scalar: self.scalar.as_integer(), signed: false, ..self }
    }

    /// A value with each NaN made 0, because the bits of a NaN are not specified.
    pub fn tidy(self, value: &str) -> String {
        if self.is_float() { format!("tidy_{self}({value})") } else { value.into() }
    }

    pub fn tidy_function(ty: &str) -> String {
        format!("{ty} tidy_{ty}({ty} value) {{ return value == value ? value : ({ty})0; }}\n")
    }

    /// Between widths it takes random components.
    pub fn convert(self, tape: &Tape, from: Self, value: &str) -> String {
        let first = tape.range(0..=from.width - 1);
        let (from, value) = if from.width == 1 || from.width == self.width {
            (from, value.to_string())
        } else {
            let components: String =
                (0..self.width).map(|at| format!("{:x}", (first + at) % from.width)).collect();
            (Self { width: self.width, ..from }, format!("({value}).s{components}"))
        };
        let to = Self { width: from.width, ..self };
        let value = match () {
            () if from == to => value,
            () if from.is_float() && !to.is_float() => {
                match tape.weighted(&[
                    (3, ""),
                    (3, "_rtz"),
                    (2, "_sat"),
                    (1, "_rte"),
                    (1, "_rtn"),
                    (1, "_sat_rtp"),
                ]) {
                    "" if to.width == 1 => format!("({to}){value}"),
                    mode => format!("convert_{to}{mode}({value})"),
                }
            }
            () if to.width == 1 => format!("({to}){value}"),
            () => format!("convert_{to}({value})"),
        };
        if to == self { value } else { format!("({self})({value})") }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.scalar {
            Scalar::I8 => "char",
            Scalar::I16 => "short",
            Scalar::I32 => "int",
            Scalar::F16 => "half",
            Scalar::F32 => "float",
            Scalar::F64 => "double",
            _ => "long",
        };
        write!(f, "{}{name}", if self.signed { "" } else { "u" })?;
        if self.width > 1 { write!(f, "{}", self.width) } else { Ok(()) }
    }
}
