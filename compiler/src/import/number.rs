//! How one LLVM scalar is held in values of the small IR.

use ferrocl_ir::{Scalar, Value, Values};
use smallvec::{SmallVec, smallvec};

use super::{Result, unsupported};
use crate::llvm::{Form, Type};

/// The type of an LLVM scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    pub bits: u32,
    /// The type of each limb.
    pub scalar: Scalar,
}

impl Kind {
    pub fn integer(bits: u32) -> Self {
        let width = if bits == 1 { 1 } else { bits.next_power_of_two().clamp(8, 64) };
        Self { bits, scalar: Scalar::integer(width).expect("the IR has this width") }
    }

    /// The scalars in a value of any type, in order.
    pub fn list(ty: Type) -> Result<SmallVec<[Self; 4]>> {
        let repeat = |element, count| Ok(Self::list(element)?.repeat(count).into());
        Ok(match ty.form() {
            Form::Void => smallvec![],
            Form::Integer(bits) => smallvec![Self::integer(bits)],
            Form::Float(16) => smallvec![Scalar::F16.into()],
            Form::Float(32) => smallvec![Scalar::F32.into()],
            Form::Float(_) => smallvec![Scalar::F64.into()],
            Form::Pointer { .. } => smallvec![Scalar::Ptr.into()],
            Form::Opaque(name) if name == c"spirv.Image" => smallvec![Scalar::Ptr.into()],
            Form::Opaque(_) => smallvec![Scalar::I64.into()],
            Form::Vector(element, lanes) => repeat(element, lanes as usize)?,
            Form::Array(element, length) => repeat(element, length as usize)?,
            Form::Struct(fields) => fields
                .into_iter()
                .map(Self::list)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
            Form::Other => return unsupported(format!("the type `{ty}`")),
        })
    }

    pub fn limb_count(self) -> usize {
        self.bits.div_ceil(64) as usize
    }

    /// Whether the IR has this type, in memory too.
    pub fn is_native(self) -> bool {
        self.bits > 1 && self.bits == self.scalar.bits()
    }

    /// The width of the narrowest integer that holds this one and fills its limbs with whole bytes.
    pub fn padded_bits(self) -> u32 {
        self.scalar.bits().max(8) * self.limb_count() as u32
    }
}

impl From<Scalar> for Kind {
    fn from(scalar: Scalar) -> Self {
        Self { bits: scalar.bits(), scalar }
    }
}

/// An LLVM scalar. An integer of more than 64 bits has several limbs, lowest first. The bits of a limb
/// that lie past the integer's width are zero.
#[derive(Clone, Debug)]
pub struct Number {
    pub kind: Kind,
    pub limbs: Values,
}

/// An LLVM value of any type.
pub type Numbers = SmallVec<[Number; 1]>;

impl Number {
    /// The lowest limb, which is the whole of any scalar that the IR has.
    pub fn value(&self) -> Value {
        self.limbs[0]
    }
}

/// The types of the limbs of these scalars.
pub fn limb_types(kinds: &[Kind]) -> Vec<ferrocl_ir::Type> {
    kinds.iter().flat_map(|kind| std::iter::repeat_n(kind.scalar.into(), kind.limb_count())).collect()
}

pub fn flatten(numbers: &[Number]) -> Values {
    numbers.iter().flat_map(|number| number.limbs.iter().copied()).collect()
}

/// Undoes [`flatten`].
pub fn unflatten(kinds: &[Kind], limbs: &[Value]) -> Numbers {
    let mut limbs = limbs.iter().copied();
    kinds
        .iter()
        .map(|&kind| Number { kind, limbs: limbs.by_ref().take(kind.limb_count()).collect() })
        .collect()
}
