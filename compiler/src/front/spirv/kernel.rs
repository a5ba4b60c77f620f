//! Entry points. Each becomes a kernel that calls its function, with the metadata that Clang would write.

use std::fmt::Write;

use spirv::{Decoration, ExecutionMode, FunctionParameterAttribute as Attribute};

use super::types::{Form, Type};
use super::value::{Value, list};
use super::{Id, Operands, Reader, Result, quoted, unsupported};
use crate::front::signature::SIZE_LIMITS;
use crate::llvm::space;

/// The lists that describe a kernel's arguments.
const COLUMNS: [&str; 5] = ["name", "type", "base_type", "access_qual", "type_qual"];

impl Reader<'_> {
    pub fn define_kernels(&mut self) -> Result<()> {
        for (function, name) in self.notes.entry_points.clone() {
            self.define_kernel(function, &name).map_err(|reason| format!("kernel {name:?}: {reason}"))?;
        }
        Ok(())
    }

    fn define_kernel(&mut self, function: Id, name: &str) -> Result<()> {
        let parameters = self.parameters.get(&function).cloned().ok_or("its function has no body")?;
        let (mut declared, mut passed, mut loads, mut rows) =
            (Vec::new(), Vec::new(), String::new(), Vec::new());
        for (id, ty) in &parameters {
            rows.push(self.describe(*id, ty)?);
            passed.push(format!("{ty} %id{id}"));
            if let Form::Struct(_) | Form::Array(..) = ty.form {
                declared.push(format!("ptr byval({ty}) align {} %copy{id}", ty.align));
                _ = writeln!(loads, "%id{id} = load {ty}, ptr %copy{id}");
            } else {
                declared.push(self.parameter(*id, ty)?);
            }
        }
        let mut metadata = String::new();
        for (column, title) in COLUMNS.iter().enumerate() {
            let cells: Vec<_> = rows.iter().map(|row| format!("!{}", quoted(&row[column]))).collect();
            _ = write!(metadata, " !kernel_arg_{title} !{{{}}}", list(&cells));
        }
        metadata += &self.size_limits(&parameters)?;
        for (mode, operands) in self.notes.modes.get(&function).cloned().unwrap_or_default() {
            metadata += &self.mode(mode, operands)?;
        }
        let call = format!("call spir_func void {}({})", self.notes.symbol(function)?.name, list(&passed));
        let text = format!(
            "define spir_kernel void @{}({}){metadata} {{\n{loads}{call}\nret void\n}}\n",
            quoted(name),
            list(&declared)
        );
        self.spend(text.len()).map(|()| self.text += &text)
    }

    /// A cell for each of [`COLUMNS`].
    fn describe(&self, id: Id, ty: &Type) -> Result<[String; 5]> {
        let is = |attribute| self.notes.parameter_is(id, attribute);
        let name_of = |ty: &Type| ty.name(!is(Attribute::Zext)).unwrap_or_else(|| "struct".into());
        let type_name = match ty.form {
            Form::Pointer { space: space::PRIVATE, .. } if is(Attribute::ByVal) => {
                name_of(&self.pointee(ty)?)
            }
            Form::Pointer { space: space::GLOBAL | space::CONSTANT | space::LOCAL, .. }
                if !is(Attribute::ByVal) =>
            {
                name_of(&self.pointee(ty)?) + "*"
            }
            Form::Struct(_) | Form::Array(..) => name_of(ty),
            _ => ty.name(!is(Attribute::Zext)).ok_or_else(|| format!("no argument can be {ty}"))?,
        };
        let access = ty
            .image()
            .map_or("none", |image| ["read_only", "write_only", "read_write"][image.access as usize]);
        let qualifiers = [(Attribute::NoWrite, "const "), (Attribute::NoAlias, "restrict ")].into_iter();
        let qualifiers = qualifiers.filter_map(|(attribute, word)| is(attribute).then_some(word));
        let qualifiers =
            qualifiers.chain(self.notes.has(id, Decoration::Volatile).then_some("volatile")).collect();
        Ok([
            self.notes.names.get(&id).cloned().unwrap_or_default(),
            type_name.clone(),
            type_name,
            access.into(),
            qualifiers,
        ])
    }

    /// The position and the limit of each argument that has one.
    fn size_limits(&mut self, parameters: &[(Id, Type)]) -> Result<String> {
        let mut numbers = Vec::new();
        for (position, &(id, _)) in parameters.iter().enumerate() {
            let limit = self.amount(id, [Decoration::MaxByteOffset, Decoration::MaxByteOffsetId])?;
            numbers.extend(limit.map(|limit| format!("i32 {position}, i64 {limit}")));
        }
        Ok(if numbers.is_empty() {
            String::new()
        } else {
            format!(" !{SIZE_LIMITS} !{{{}}}", list(&numbers))
        })
    }

    fn mode(&mut self, mode: ExecutionMode, operands: Operands) -> Result<String> {
        let (title, count, takes_ids) = match mode {
            ExecutionMode::LocalSize => ("reqd_work_group_size", 3, false),
            ExecutionMode::LocalSizeId => ("reqd_work_group_size", 3, true),
            ExecutionMode::LocalSizeHint => ("work_group_size_hint", 3, false),
            ExecutionMode::LocalSizeHintId => ("work_group_size_hint", 3, true),
            ExecutionMode::SubgroupSize => ("intel_reqd_sub_group_size", 1, false),
            ExecutionMode::SubgroupsPerWorkgroup => ("sub_groups_per_group", 1, false),
            ExecutionMode::SubgroupsPerWorkgroupId => ("sub_groups_per_group", 1, true),
            // Nothing is contracted unless it says so itself.
            ExecutionMode::VecTypeHint | ExecutionMode::ContractionOff => return Ok(String::new()),
            other => return unsupported(other),
        };
        let number = |&word: &u32| if takes_ids { self.literal(word) } else { Ok(word.into()) };
        let numbers: Vec<u64> = operands.rest().iter().map(number).collect::<Result<_>>()?;
        if numbers.len() != count || !numbers.iter().all(|number| (1..=i32::MAX as u64).contains(number)) {
            return Err(format!("{mode:?} cannot be {numbers:?}"));
        }
        let numbers: Vec<_> = numbers.into_iter().map(|number| Value::int(number as i64)).collect();
        Ok(format!(" !{title} !{{{}}}", list(&numbers)))
    }
}
