//! Pointers, loads, stores and copies.

use spirv::{MemoryAccess, MemorySemantics, Op};

use super::types::{Form, Type};
use super::value::{Value, emit, list};
use super::{Operands, Reader, Result};
use crate::llvm::space;

#[derive(Clone, Copy)]
struct Access {
    align: u64,
    is_volatile: bool,
}

impl Access {
    fn volatile(self) -> &'static str {
        if self.is_volatile { "volatile" } else { "" }
    }
}

impl Reader<'_> {
    pub fn memory(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Option<Value>> {
        Ok(Some(match op {
            Op::Load => {
                let (pointer, access) = (self.next(operands)?, self.access(ty, operands)?);
                let (stored, volatile) = (ty.stored(), access.volatile());
                emit!(self, &stored, "load {volatile} {stored}, {pointer}, align {}", access.align)
                    .and_then(|value| self.out_of_storage(value, ty))?
            }
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(op, ty, operands)?
            }
            Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                self.next(operands).and_then(|pointer| self.convert_pointer(&pointer, ty))?
            }
            Op::GenericCastToPtrExplicit => {
                let name = match ty.form {
                    Form::Pointer { space: space::LOCAL, .. } => "__to_local",
                    Form::Pointer { space: space::PRIVATE, .. } => "__to_private",
                    _ => "__to_global",
                };
                self.generic_pointer(operands).and_then(|pointer| self.call_plain(name, &[pointer], ty))?
            }
            Op::GenericPtrMemSemantics => {
                let pointer = self.generic_pointer(operands)?;
                let local = self.call_plain("__to_local", &[pointer], &Type::pointer(space::LOCAL, 0))?;
                let is_other = self.compare("icmp eq", &local, &Value::new(&local.ty, "null"))?;
                let [other, local] =
                    [MemorySemantics::CROSS_WORKGROUP_MEMORY, MemorySemantics::WORKGROUP_MEMORY]
                        .map(|bits| Value::int(bits.bits()));
                self.select(&is_other, &other, &local)?
            }
            Op::ConvertPtrToU => {
                self.next(operands).and_then(|pointer| self.cast("ptrtoint", &pointer, ty))?
            }
            Op::ConvertUToPtr => self.next(operands).and_then(|number| self.cast("inttoptr", &number, ty))?,
            Op::Bitcast => self.next(operands).and_then(|value| self.reinterpret(&value, ty))?,
            Op::SizeOf => self
                .next(operands)
                .and_then(|pointer| self.pointee(&pointer.ty))
                .map(|pointee| Value::new(ty, pointee.size))?,
            Op::PtrDiff => {
                let ([end, start], long) = (self.several(operands)?, Type::integer(64));
                let stride = Value::new(&long, self.pointee(&end.ty)?.size);
                let (end, start) =
                    (self.cast("ptrtoint", &end, &long)?, self.cast("ptrtoint", &start, &long)?);
                let bytes = self.binary("sub", &end, &start)?;
                self.binary("sdiv", &bytes, &stride).and_then(|count| self.resize(&count, ty, true))?
            }
            _ => return Ok(None),
        }))
    }

    fn generic_pointer(&mut self, operands: &mut Operands) -> Result<Value> {
        self.next(operands)
            .and_then(|pointer| self.convert_pointer(&pointer, &Type::pointer(space::GENERIC, 0)))
    }

    pub fn convert_pointer(&mut self, pointer: &Value, ty: &Type) -> Result<Value> {
        match (&pointer.ty.form, &ty.form) {
            (Form::Pointer { space: from, .. }, Form::Pointer { space: to, .. }) if from == to => {
                Ok(Value { ty: ty.clone(), ..pointer.clone() })
            }
            _ => self.cast("addrspacecast", pointer, ty),
        }
    }

    fn reinterpret(&mut self, value: &Value, ty: &Type) -> Result<Value> {
        let long = Type::integer(64);
        match (&value.ty.form, &ty.form) {
            (Form::Pointer { .. }, Form::Pointer { .. }) => self.convert_pointer(value, ty),
            (Form::Pointer { .. }, _) => {
                self.cast("ptrtoint", value, &long).and_then(|bits| self.cast("bitcast", &bits, ty))
            }
            (_, Form::Pointer { .. }) => {
                self.cast("bitcast", value, &long).and_then(|bits| self.cast("inttoptr", &bits, ty))
            }
            _ => self.cast("bitcast", value, ty),
        }
    }

    fn access_chain(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let base = self.next(operands)?;
        let steps_over_base = matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain);
        // For a single step both types should be the same, but llvm-spirv 19 leaves out a cast of the base.
        let element =
            self.pointee(if steps_over_base && operands.rest().len() == 1 { ty } else { &base.ty })?;
        let mut indices = vec![if steps_over_base { self.next(operands)? } else { Value::int(0) }];
        let (mut reached, mut is_volatile) = (element.clone(), false);
        for &index in operands.rest() {
            let field = matches!(reached.form, Form::Struct(_)).then(|| self.literal(index)).transpose()?;
            is_volatile |= field.is_some_and(|field| reached.volatile_members.contains(&field));
            reached = match &reached.form {
                Form::Array(element, _) => element.clone(),
                _ => reached.member(field.unwrap_or(0))?,
            };
            indices.push(field.map_or_else(|| self.value(index), |field| Ok(Value::int(field as i64)))?);
        }
        let bounds =
            if matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain) { "inbounds" } else { "" };
        let pointer =
            emit!(self, &base.ty, "getelementptr {bounds} {}, {base}, {}", element.stored(), list(&indices))?;
        self.volatile.extend(is_volatile.then(|| pointer.text.clone()));
        Ok(pointer)
    }

    fn access(&self, ty: &Type, operands: &mut Operands) -> Result<Access> {
        let flags = MemoryAccess::from_bits_truncate(operands.optional().unwrap_or(0));
        let usual = if self.notes.has_packed_structures { 1 } else { ty.align };
        let align = if flags.contains(MemoryAccess::ALIGNED) { operands.word()?.into() } else { usual };
        Ok(Access { align, is_volatile: flags.contains(MemoryAccess::VOLATILE) || ty.has_volatile_member })
    }

    pub fn store(&mut self, operands: &mut Operands) -> Result<()> {
        let [pointer, value] = self.several(operands)?;
        let (access, value) = (self.access(&value.ty, operands)?, self.for_storage(value)?);
        self.write(&format!("store {} {value}, {pointer}, align {}", access.volatile(), access.align))
    }

    pub fn copy_memory(&mut self, op: Op, operands: &mut Operands) -> Result<()> {
        let [target, source] = self.several(operands)?;
        let (size, unit) = match op {
            Op::CopyMemory => {
                self.pointee(&target.ty).map(|ty| (Value::new(&Type::integer(64), ty.size), ty))?
            }
            _ => (
                self.next(operands).and_then(|size| self.resize(&size, &Type::integer(64), false))?,
                Type::integer(8),
            ),
        };
        let written = self.access(&unit, operands)?;
        let read = if operands.rest().is_empty() { written } else { self.access(&unit, operands)? };
        let [target, source] = [(target, written), (source, read)]
            .map(|(pointer, access)| format!("{} align {} {}", pointer.ty, access.align, pointer.text));
        self.write(&format!(
            "call void @llvm.memcpy({target}, {source}, {size}, i1 {})",
            written.is_volatile || read.is_volatile
        ))
    }
}
