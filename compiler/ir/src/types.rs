//! The types of values.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    /// A condition. It is never loaded or stored.
    I1,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// A 64-bit address. The access, not the pointer, names the address space.
    Ptr,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Ptr => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Ptr
    }

    pub fn integer(bits: u32) -> Option<Self> {
        [Self::I1, Self::I8, Self::I16, Self::I32, Self::I64].into_iter().find(|scalar| scalar.bits() == bits)
    }

    /// The integer type of the same width.
    pub fn as_integer(self) -> Self {
        Self::integer(self.bits()).expect("every width has an integer type")
    }

    /// Keeps the bits that this type has. Constants are always held in this form.
    pub fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.bits()))
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        ((bits << unused) as i64) >> unused
    }

    pub fn by(self, lanes: u32) -> Type {
        Type { scalar: self, lanes }
    }
}

/// A scalar, or with more than one lane a vector. Only vector modules have vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u32,
}

impl Type {
    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn with(self, scalar: Scalar) -> Self {
        scalar.by(self.lanes)
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        scalar.by(1)
    }
}
