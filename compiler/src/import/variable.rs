//! Global variables with their initial contents, and the constant part of address arithmetic.

use ferrocl_ir::{Relocation, Space, Variable, VariableData};
use inkwell::llvm_sys::LLVMOpcode::{
    LLVMAddrSpaceCast, LLVMBitCast, LLVMGetElementPtr, LLVMIntToPtr, LLVMPtrToInt,
};

use super::{ModuleImporter, Result, unsupported};
use crate::llvm::{Form, Unit, Value};

/// What a `getelementptr` adds to its base.
pub struct Offset<'m> {
    pub constant: i64,
    /// Indices with their strides in bytes.
    pub terms: Vec<(Value<'m>, u64)>,
}

impl<'m> Offset<'m> {
    pub fn of(gep: Value<'m>, unit: &Unit<'m>) -> Result<Self> {
        let mut offset = Self { constant: 0, terms: Vec::new() };
        let mut ty = gep.indexed_type();
        for (position, index) in gep.operands().skip(1).enumerate() {
            match (position, ty.form(), index.as_signed()) {
                (0, ..) => {}
                (_, Form::Array(element, _) | Form::Vector(element, _), _) => ty = element,
                (_, Form::Struct(_), Some(field)) => {
                    let start;
                    (start, ty) = unit.members(ty)[field as usize];
                    offset.constant = offset.constant.wrapping_add_unsigned(start);
                    continue;
                }
                _ => return unsupported(format!("`{gep}`")),
            }
            let stride = unit.size_of(ty);
            match index.as_signed() {
                Some(index) => {
                    offset.constant = offset.constant.wrapping_add(index.wrapping_mul(stride as i64))
                }
                None => offset.terms.push((index, stride)),
            }
        }
        Ok(offset)
    }
}

/// The space that a pointer points into. Its origin knows better than its type: LLVM puts the tables
/// that it makes in the address space of private memory.
pub fn space_of(mut pointer: Value) -> Result<Space> {
    while matches!(pointer.operation(), Some(LLVMGetElementPtr | LLVMAddrSpaceCast)) {
        pointer = pointer.operand(0);
    }
    Ok(match pointer.ty().form() {
        Form::Pointer { space: 3 } => Space::Local,
        _ if pointer.is_variable() && pointer.is_read_only() => Space::Constant,
        Form::Pointer { space: 0 } => Space::Private,
        Form::Pointer { space: 1 } => Space::Global,
        Form::Pointer { space: 2 } => Space::Constant,
        _ => return unsupported(format!("an access through the generic pointer `{pointer}`")),
    })
}

impl<'m> ModuleImporter<'m> {
    pub fn add_variable(&mut self, space: Space, size: u64, align: u32) -> Variable {
        self.module.variables.push(VariableData {
            space,
            size,
            align,
            contents: Vec::new(),
            relocations: Vec::new(),
        })
    }

    pub fn global_variable(&mut self, global: Value<'m>) -> Result<Variable> {
        if let Some(&variable) = self.variables.get(&global) {
            return Ok(variable);
        }
        let (space, size) = (space_of(global)?, self.unit.size_of(global.value_type()));
        let variable = self.add_variable(space, size, self.unit.variable_alignment(global));
        self.variables.insert(global, variable);
        match (space, global.initializer()) {
            (Space::Local, _) => {}
            (Space::Constant, Some(initializer)) => {
                self.module.variables[variable].contents = vec![0; size as usize];
                self.initialize(variable, 0, initializer)?;
            }
            _ => return unsupported(format!("the writable or undefined variable `{}`", global.name())),
        }
        Ok(variable)
    }

    fn initialize(&mut self, variable: Variable, offset: u64, constant: Value<'m>) -> Result<()> {
        let size = self.unit.size_of(constant.ty()) as usize;
        if constant.is_zero() {
            return Ok(());
        }
        if let Some(data) = constant.data() {
            self.write(variable, offset, data.iter().copied());
        } else if let Some(words) = constant.words() {
            self.write(variable, offset, words.into_iter().flat_map(u64::to_le_bytes).take(size));
        } else if constant.member(0).is_some() {
            for (index, (start, _)) in (0..).zip(self.unit.members(constant.ty())) {
                let member = constant.member(index).expect("an aggregate has all its members");
                self.initialize(variable, offset + start, member)?;
            }
        } else {
            match self.constant_address(constant)? {
                (None, address) => self.write(variable, offset, address.to_le_bytes().into_iter()),
                (Some(target), addend) => {
                    self.module.variables[variable].relocations.push(Relocation { offset, target, addend });
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, variable: Variable, offset: u64, bytes: impl Iterator<Item = u8>) {
        let contents = &mut self.module.variables[variable].contents[offset as usize..];
        contents.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    }

    /// A 64-bit constant as an offset from a constant variable, or from nothing.
    fn constant_address(&mut self, constant: Value<'m>) -> Result<(Option<Variable>, i64)> {
        let refuse = || unsupported(format!("the initializer `{constant}`"));
        match constant.operation() {
            _ if self.unit.size_of(constant.ty()) != 8 => refuse(),
            Some(LLVMAddrSpaceCast | LLVMBitCast | LLVMIntToPtr | LLVMPtrToInt) => {
                self.constant_address(constant.operand(0))
            }
            Some(LLVMGetElementPtr) => {
                let (target, base) = self.constant_address(constant.operand(0))?;
                let offset = Offset::of(constant, self.unit)?;
                if offset.terms.is_empty() {
                    Ok((target, base.wrapping_add(offset.constant)))
                } else {
                    refuse()
                }
            }
            _ if constant.is_zero() => Ok((None, 0)),
            _ if constant.is_variable() && space_of(constant)? == Space::Constant => {
                Ok((Some(self.global_variable(constant)?), 0))
            }
            _ => constant.as_signed().map_or_else(refuse, |address| Ok((None, address))),
        }
    }
}
