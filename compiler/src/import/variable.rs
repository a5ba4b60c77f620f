//! Global variables with their initial contents, and the constant part of address arithmetic.

use ferrocl_ir::{Relocation, Space, Variable, VariableData};
use inkwell::llvm_sys::LLVMOpcode::{
    LLVMAddrSpaceCast, LLVMBitCast, LLVMGetElementPtr, LLVMIntToPtr, LLVMPtrToInt,
};

use super::llvm::{Layout, TypeKind, Value};
use super::{ModuleImporter, Result, unsupported};

/// What a `getelementptr` adds to its base.
pub struct Offset<'m> {
    pub constant: i64,
    /// Indices with their strides in bytes.
    pub terms: Vec<(Value<'m>, u64)>,
}

impl<'m> Offset<'m> {
    pub fn of(gep: Value<'m>, layout: Layout<'m>) -> Result<Self> {
        let mut offset = Self { constant: 0, terms: Vec::new() };
        let mut ty = gep.indexed_type();
        for (position, &index) in gep.operands()[1..].iter().enumerate() {
            match (position, ty.kind(), index.as_signed()) {
                (0, ..) => {}
                (_, TypeKind::Array(element, _) | TypeKind::Vector(element, _), _) => ty = element,
                (_, TypeKind::Struct(_), Some(field)) => {
                    let start;
                    (start, ty) = layout.members(ty)[field as usize];
                    offset.constant = offset.constant.wrapping_add_unsigned(start);
                    continue;
                }
                _ => return unsupported(gep),
            }
            let stride = layout.size(ty);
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
    while matches!(pointer.opcode(), Some(LLVMGetElementPtr | LLVMAddrSpaceCast)) {
        pointer = pointer.operands()[0];
    }
    Ok(match pointer.ty().kind() {
        TypeKind::Pointer { space: 3 } => Space::Local,
        _ if pointer.is_variable() && pointer.is_read_only() => Space::Constant,
        TypeKind::Pointer { space: 0 } => Space::Private,
        TypeKind::Pointer { space: 1 } => Space::Global,
        TypeKind::Pointer { space: 2 } => Space::Constant,
        _ => return unsupported(format!("an access through the generic pointer {pointer}")),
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
        let (space, size) = (space_of(global)?, self.layout.size(global.value_type()));
        let variable = self.add_variable(space, size, self.layout.variable_alignment(global));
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
        let size = self.layout.size(constant.ty()) as usize;
        if constant.is_zero() {
            return Ok(());
        }
        if let Some(data) = constant.data() {
            self.write(variable, offset, data.iter().copied());
        } else if let Some(words) = constant.words() {
            self.write(variable, offset, words.into_iter().flat_map(u64::to_le_bytes).take(size));
        } else if constant.member(0).is_some() {
            for (index, (start, _)) in (0..).zip(self.layout.members(constant.ty())) {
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
        let refuse = || unsupported(format!("the initializer {constant}"));
        match constant.opcode() {
            _ if self.layout.size(constant.ty()) != 8 => refuse(),
            Some(LLVMAddrSpaceCast | LLVMBitCast | LLVMIntToPtr | LLVMPtrToInt) => {
                self.constant_address(constant.operands()[0])
            }
            Some(LLVMGetElementPtr) => {
                let (target, base) = self.constant_address(constant.operands()[0])?;
                let offset = Offset::of(constant, self.layout)?;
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
