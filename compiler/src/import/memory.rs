//! Addresses, loads and stores.

use ferrocl_ir::{Access, Arith, Op, Scalar, Space, Value, Values};
use smallvec::smallvec;

use super::builder::SharedBuilder;
use super::function::FunctionImporter;
use super::number::{Kind, Number, Numbers, flatten};
use super::variable::{named, origin_space};
use super::{Result, unsupported};
use crate::data::Offset;
use crate::llvm::{self, Form};
use crate::ordering;

/// An address, with what is known of accesses to it.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Value,
    pub access: Access,
}

/// The greatest power of two, up to `align`, that divides `bytes`.
pub fn common_alignment(align: u32, bytes: u64) -> u32 {
    1 << (u64::from(align) | bytes).trailing_zeros()
}

/// The type in which untyped bytes are moved. Most private arrays hold 4-byte words, and they are
/// fastest if all accesses to them have one size.
pub fn word_for(align: u32) -> Scalar {
    Kind::integer(8 * align.min(4)).scalar
}

impl SharedBuilder {
    /// The place `offset` bytes further, where the offset is a multiple of `multiple`.
    pub fn advance(&self, place: Place, offset: Value, multiple: u64) -> Place {
        let access = Access { align: common_alignment(place.access.align, multiple), ..place.access };
        Place { address: self.op(Op::PtrAdd, &[place.address, offset], Scalar::Ptr), access }
    }

    pub fn displace(&self, pointer: Value, bytes: u64) -> Value {
        self.op(Op::PtrAdd, &[pointer, self.constant(Scalar::I64, bytes)], Scalar::Ptr)
    }

    pub fn advance_by(&self, place: Place, offset: u64) -> Place {
        if offset == 0 { place } else { self.advance(place, self.constant(Scalar::I64, offset), offset) }
    }

    pub fn load(&self, place: Place, scalar: Scalar, count: usize) -> Values {
        self.append(Op::Load(place.access), &[place.address], &vec![scalar.into(); count])
    }

    pub fn store(&self, place: Place, values: &[Value]) {
        self.append(Op::Store(place.access), &[&[place.address], values].concat(), &[]);
    }
}

impl<'m> FunctionImporter<'_, 'm> {
    pub fn alloca(&mut self, alloca: llvm::Value<'m>) -> Result<Numbers> {
        let Some(count) = alloca.operand(0).as_signed() else {
            return unsupported("a private array of variable length");
        };
        let size = self.module.unit.size_of(alloca.allocated_type()).saturating_mul(count as u64);
        let variable = self.module.add_variable(alloca, Space::Private, size, alloca.alignment());
        let address = self.builder.op(Op::Address(variable), &[], Scalar::Ptr);
        Ok(smallvec![self.builder.number(self.tagged(address, llvm::space::PRIVATE))])
    }

    pub fn element_address(&mut self, gep: llvm::Value<'m>) -> Result<Numbers> {
        let builder = self.builder;
        let Offset { constant, terms } = Offset::of(gep, self.module.unit)?;
        let operands: Vec<_> = [gep.operand(0)].into_iter().chain(terms.iter().map(|term| term.0)).collect();
        // A sum of integers is no longer taken to lie in its base's object.
        let is_far = gep.is_instruction() && gep.has_metadata(self.module.far);
        let add = |base, offset| match is_far {
            true => builder.bitcast(builder.arith(Arith::Add, &[builder.bits_of(base), offset]), Scalar::Ptr),
            false => builder.op(Op::PtrAdd, &[base, offset], Scalar::Ptr),
        };
        self.lanewise(&operands, |lane| {
            let scaled = lane[1..].iter().zip(&terms).map(|(index, &(_, stride))| {
                let index = builder.resize(index, 64, true).value();
                if stride == 1 { index } else { builder.arith_with(Arith::Mul, index, stride) }
            });
            let constant = (constant != 0).then(|| builder.constant(Scalar::I64, constant as u64));
            let offset = scaled.chain(constant).reduce(|sum, term| builder.arith(Arith::Add, &[sum, term]));
            let base = lane[0].value();
            builder.number(offset.map_or(base, |offset| add(base, offset)))
        })
    }

    pub fn place(&mut self, pointer: llvm::Value<'m>, align: u32, volatile: bool) -> Result<Place> {
        let space =
            self.assumed_spaces.get(&pointer).map_or_else(|| origin_space(pointer), |&space| Ok(space))?;
        let pointer = self.scalar(pointer)?.value();
        Ok(Place {
            address: self.untagged(pointer, space),
            access: Access { volatile, ..Access::plain(named(space)?, align) },
        })
    }

    pub fn load(&mut self, load: llvm::Value<'m>) -> Result<Numbers> {
        let builder = self.builder;
        let mut numbers = Numbers::new();
        for Part { place, kinds, stored } in self.parts(load, load.operand(0), load.ty())? {
            let values = builder.load(place, stored[0].scalar, stored.len());
            let loaded: Numbers = values.into_iter().map(|value| builder.number(value)).collect();
            numbers.extend(if stored == kinds { loaded } else { builder.regroup(&loaded, &kinds) });
        }
        Ok(numbers)
    }

    pub fn store(&mut self, store: llvm::Value<'m>) -> Result<Numbers> {
        if store.is_atomic() {
            return self.atomic_store(store);
        }
        let (builder, operands) = (self.builder, store.operands().collect::<Vec<_>>());
        let mut numbers = self.operand(operands[0])?.into_iter();
        for Part { place, kinds, stored } in self.parts(store, operands[1], operands[0].ty())? {
            let part: Vec<Number> = numbers.by_ref().take(kinds.len()).collect();
            let values =
                if stored == kinds { flatten(&part) } else { flatten(&builder.regroup(&part, &stored)) };
            builder.store(place, &values);
        }
        Ok(Numbers::new())
    }

    /// Splits a load or store into the scalars and vectors of its type.
    fn parts(
        &mut self,
        access: llvm::Value<'m>,
        pointer: llvm::Value<'m>,
        ty: llvm::Type<'m>,
    ) -> Result<Vec<Part>> {
        let mut place =
            self.place(pointer, access.alignment(), access.is_volatile() || access.is_atomic())?;
        place.access.ordering = access.is_atomic().then(|| ordering::of(self.module.unit, access));
        let mut parts = Vec::new();
        let mut pending = vec![(0, ty)];
        while let Some((offset, ty)) = pending.pop() {
            if matches!(ty.form(), Form::Array(..) | Form::Struct(_)) {
                let members = self.module.unit.members(ty).into_iter().rev();
                pending.extend(members.map(|(start, member)| (offset + start, member)));
            } else {
                parts.push(Part::new(self.builder.advance_by(place, offset), Kind::list(ty)?.into_vec()));
            }
        }
        Ok(parts)
    }
}

/// One access of the small IR.
struct Part {
    place: Place,
    kinds: Vec<Kind>,
    /// What holds those scalars in memory: themselves, or words if the IR cannot access their type.
    stored: Vec<Kind>,
}

impl Part {
    fn new(place: Place, kinds: Vec<Kind>) -> Self {
        if kinds[0].is_native() {
            return Self { place, stored: kinds.clone(), kinds };
        }
        let bytes = (kinds[0].bits * kinds.len() as u32).div_ceil(8);
        let word = word_for(common_alignment(place.access.align, bytes.into()));
        Self { place, kinds, stored: vec![word.into(); (bytes / word.bytes()) as usize] }
    }
}
