//! Global variables, and the spaces of pointers.

use ferrocl_ir::source::SegmentVariable;
use ferrocl_ir::{Relocation, Space, Variable, VariableData};
use llvm_sys::LLVMOpcode::{LLVMAddrSpaceCast, LLVMGetElementPtr};

use super::{ModuleImporter, Result, unsupported};
use crate::data::Contents;
use crate::front::offset_in_segment;
use crate::llvm::{Form, Value, space};

/// The space that a pointer points into. Its origin knows better than its type: LLVM puts the tables
/// that it makes in the address space of private memory.
pub fn origin_space(mut pointer: Value) -> Result<u32> {
    while matches!(pointer.operation(), Some(LLVMGetElementPtr | LLVMAddrSpaceCast))
        && !pointer.operand(0).ty().is_generic()
    {
        pointer = pointer.operand(0);
    }
    match pointer.ty().form() {
        Form::Pointer { space }
            if space != space::LOCAL && pointer.is_variable() && pointer.is_read_only() =>
        {
            Ok(space::CONSTANT)
        }
        Form::Pointer { space } => Ok(space),
        _ => unsupported(format!("an access through `{pointer}`")),
    }
}

pub fn named(space: u32) -> Result<Space> {
    Ok(match space {
        space::PRIVATE => Space::Private,
        space::GLOBAL => Space::Global,
        space::CONSTANT => Space::Constant,
        space::LOCAL => Space::Local,
        _ => return unsupported(format!("address space {space}")),
    })
}

impl<'m> ModuleImporter<'m> {
    pub fn add_variable(&mut self, source: Value<'m>, space: Space, size: u64, align: u32) -> Variable {
        let (contents, relocations) = Default::default();
        let variable = self.module.variables.push(VariableData { space, size, align, contents, relocations });
        self.module.source.variable_names[variable] = source.name_in_source();
        variable
    }

    /// The offset of a variable that is in the segment.
    pub fn segment_variable(&mut self, global: Value<'m>) -> Option<u64> {
        let (offset, known) = (offset_in_segment(global)?, &mut self.module.source.segment_variables);
        if known.iter().all(|variable| variable.offset != offset) {
            let (name, size) = (global.name_in_source(), self.unit.size_of(global.value_type()));
            known.push(SegmentVariable { name, offset, size, is_read_only: global.is_read_only() });
        }
        Some(offset)
    }

    /// One that is not in the segment.
    pub fn global_variable(&mut self, global: Value<'m>) -> Result<Variable> {
        if let Some(&variable) = self.variables.get(&global) {
            return Ok(variable);
        }
        let (space, size) = (named(origin_space(global)?)?, self.unit.size_of(global.value_type()));
        let variable = self.add_variable(global, space, size, self.unit.variable_alignment(global));
        self.variables.insert(global, variable);
        match space {
            Space::Local => {}
            Space::Constant => {
                let Contents { mut bytes, pointers } = Contents::of(self.unit, global)?;
                bytes.resize(size as usize, 0);
                self.module.variables[variable].contents = bytes;
                for (offset, target, addend) in pointers {
                    let target = self.global_variable(target)?;
                    self.module.variables[variable].relocations.push(Relocation { offset, target, addend });
                }
            }
            _ => return unsupported(format!("the writable variable `{}`", global.name())),
        }
        Ok(variable)
    }
}
