//! The initial contents of variables.

use llvm_sys::LLVMOpcode::{LLVMAddrSpaceCast, LLVMBitCast, LLVMGetElementPtr, LLVMIntToPtr, LLVMPtrToInt};

use super::Offset;
use crate::llvm::{Unit, Value, space};
use crate::unsupported::{Result, unsupported};

#[derive(Default)]
pub struct Contents<'m> {
    /// Zeros at the end may be left out.
    pub bytes: Vec<u8>,
    /// The offset of each pointer, with the variable that it points into and the offset there.
    pub pointers: Vec<(u64, Value<'m>, i64)>,
}

impl<'m> Contents<'m> {
    pub fn of(unit: &Unit<'m>, variable: Value<'m>) -> Result<Self> {
        let Some(initializer) = variable.initializer() else {
            return unsupported(format!("the undefined variable `{}`", variable.name()));
        };
        let mut contents = Self::default();
        contents.add(unit, 0, initializer).map(|()| contents)
    }

    fn add(&mut self, unit: &Unit<'m>, offset: u64, constant: Value<'m>) -> Result<()> {
        let size = unit.size_of(constant.ty()) as usize;
        if constant.is_zero() {
            return Ok(());
        }
        if let Some(data) = constant.data() {
            self.write(offset, data.iter().copied());
        } else if let Some(words) = constant.words() {
            self.write(offset, words.into_iter().flat_map(u64::to_le_bytes).take(size));
        } else if constant.member(0).is_some() {
            for (index, (start, _)) in (0..).zip(unit.members(constant.ty())) {
                self.add(
                    unit,
                    offset + start,
                    constant.member(index).expect("an aggregate has all its members"),
                )?;
            }
        } else {
            match address(unit, constant)? {
                (None, address) => self.write(offset, address.to_le_bytes()),
                (Some(target), addend) => self.pointers.push((offset, target, addend)),
            }
        }
        Ok(())
    }

    /// Members come in the order of their offsets.
    fn write(&mut self, offset: u64, bytes: impl IntoIterator<Item = u8>) {
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend(bytes);
    }
}

/// A 64-bit constant as an offset from a variable, or from nothing.
fn address<'m>(unit: &Unit<'m>, constant: Value<'m>) -> Result<(Option<Value<'m>>, i64)> {
    let refuse = || unsupported(format!("the initializer `{constant}`"));
    match constant.operation() {
        _ if unit.size_of(constant.ty()) != 8 => refuse(),
        Some(LLVMAddrSpaceCast | LLVMBitCast | LLVMIntToPtr | LLVMPtrToInt) => {
            address(unit, constant.operand(0))
        }
        Some(LLVMGetElementPtr) => {
            let (target, base) = address(unit, constant.operand(0))?;
            let offset = Offset::of(constant, unit)?;
            if offset.terms.is_empty() { Ok((target, base.wrapping_add(offset.constant))) } else { refuse() }
        }
        _ if constant.is_zero() => Ok((None, 0)),
        _ if constant.is_variable() && constant.ty().space() != space::LOCAL => Ok((Some(constant), 0)),
        _ => constant.as_signed().map_or_else(refuse, |address| Ok((None, address))),
    }
}
