//! Variables: those of a function, those of the module, and the built-in ones.

use std::fmt::Write;

use spirv::{BuiltIn, Decoration, Op};

use super::types::{Form, Type};
use super::value::{Definition, Value, emit};
use super::{Id, Operands, Reader, Result, unsupported};
use crate::llvm::space;

impl<'m> Reader<'m> {
    pub fn define_variable(&mut self, operands: &mut Operands<'m>) -> Result<()> {
        let (ty, id) = (self.next_type(operands)?, operands.word()?);
        let contents = self.pointee(&ty)?.stored();
        if self.notes.has(id, Decoration::BuiltIn) || matches!(contents.form, Form::Sampler) {
            return self.define(id, Definition::Deferred(Op::Variable, ty, *operands));
        }
        let Form::Pointer { space: space @ (space::GLOBAL | space::CONSTANT | space::LOCAL), .. } = ty.form
        else {
            return Err("only a function has variables of this storage class".into());
        };
        let (symbol, _class) = (self.notes.symbol(id)?, operands.word()?);
        let initial = match (space, operands.optional()) {
            (space::LOCAL, None) => Value::undefined(&contents),
            (space::LOCAL, Some(_)) => return Err("local memory has no initial value".into()),
            (_, None) => Value::new(&contents, "zeroinitializer"),
            (_, Some(initial)) => self.stored_constant(initial)?,
        };
        let is_constant = space == space::CONSTANT || self.notes.has(id, Decoration::Constant);
        let kind = format!("addrspace({space}) {}", if is_constant { "constant" } else { "global" });
        let (name, align) = (symbol.name, self.alignment(id, &contents)?);
        if let Some(linkage) = symbol.linkage {
            _ = writeln!(self.text, "{name} = {linkage} {kind} {contents} {}, align {align}", initial.text);
        }
        self.symbols.insert(
            name.clone(),
            (format!("{name} = external {kind} {contents}\n"), symbol.linkage.is_some()),
        );
        self.define(id, Definition::Value(Value::new(&ty, name)))
    }

    /// A decoration can only add to that of the type, on which accesses rely.
    pub fn alignment(&mut self, id: Id, contents: &Type) -> Result<u64> {
        let asked = self.amount(id, [Decoration::Alignment, Decoration::AlignmentId])?.unwrap_or(0);
        // Clang writes 128 as a signed byte, so only the lowest bit that is set counts.
        Ok((asked & asked.wrapping_neg()).max(contents.align))
    }

    pub fn private_variable(&mut self, ty: &Type, id: Id, operands: &mut Operands) -> Result<Value> {
        let (contents, _class) = (self.pointee(ty)?, operands.word()?);
        let initial = match self.notes.find(id, Decoration::BuiltIn) {
            Some(mut which) => Some(self.built_in_value(which.choice(BuiltIn::from_u32)?, &contents)?),
            None => operands.optional().map(|initial| self.value(initial)).transpose()?,
        };
        let (align, contents) = (self.alignment(id, &contents)?, contents.stored());
        let variable = self.at_entry(|reader| {
            emit!(reader, &Type::pointer(space::PRIVATE, id), "alloca {contents}, align {align}")
        })?;
        if let Some(initial) = initial {
            let initial = self.for_storage(initial)?;
            self.write(&format!("store {initial}, {variable}, align {align}"))?;
        }
        self.convert_pointer(&variable, ty)
    }

    fn built_in_value(&mut self, which: BuiltIn, ty: &Type) -> Result<Value> {
        let (name, has_dimensions) = match which {
            BuiltIn::GlobalInvocationId => ("get_global_id", true),
            BuiltIn::LocalInvocationId => ("get_local_id", true),
            BuiltIn::WorkgroupId => ("get_group_id", true),
            BuiltIn::GlobalSize => ("get_global_size", true),
            BuiltIn::WorkgroupSize => ("get_local_size", true),
            BuiltIn::EnqueuedWorkgroupSize => ("get_enqueued_local_size", true),
            BuiltIn::NumWorkgroups => ("get_num_groups", true),
            BuiltIn::GlobalOffset => ("get_global_offset", true),
            BuiltIn::WorkDim => ("get_work_dim", false),
            BuiltIn::GlobalLinearId => ("get_global_linear_id", false),
            BuiltIn::LocalInvocationIndex => ("get_local_linear_id", false),
            BuiltIn::SubgroupSize => ("get_sub_group_size", false),
            BuiltIn::SubgroupMaxSize => ("get_max_sub_group_size", false),
            BuiltIn::NumSubgroups => ("get_num_sub_groups", false),
            BuiltIn::NumEnqueuedSubgroups => ("get_enqueued_num_sub_groups", false),
            BuiltIn::SubgroupId => ("get_sub_group_id", false),
            BuiltIn::SubgroupLocalInvocationId => ("get_sub_group_local_id", false),
            BuiltIn::SubgroupEqMask => ("get_sub_group_eq_mask", false),
            BuiltIn::SubgroupGeMask => ("get_sub_group_ge_mask", false),
            BuiltIn::SubgroupGtMask => ("get_sub_group_gt_mask", false),
            BuiltIn::SubgroupLeMask => ("get_sub_group_le_mask", false),
            BuiltIn::SubgroupLtMask => ("get_sub_group_lt_mask", false),
            _ => return unsupported(which),
        };
        if !has_dimensions {
            return self.built_in(name, "u", &[], ty);
        }
        let along = |dim| {
            let size = self.built_in(name, "u", &[Value::int(dim)], &Type::integer(64))?;
            self.resize(&size, ty.scalar(), false)
        };
        let members: Vec<_> = (0..3).map(along).collect::<Result<_>>()?;
        self.construct(ty, &members)
    }
}
