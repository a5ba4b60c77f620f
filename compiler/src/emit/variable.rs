//! Constant variables, as structures of byte strings and addresses.

use ferrocl_ir::{Module, Space, Variable, VariableData};

use super::Emitter;
use crate::llvm::{Linkage, Value};

impl<'c> Emitter<'c> {
    pub fn define_constants(&mut self, source: &Module) {
        let constants = || source.variables.iter().filter(|(_, data)| data.space == Space::Constant);
        // Variables may point at each other, so all are declared before any has its contents.
        for (variable, data) in constants() {
            let ty = self.contents(data, |_| self.unit.pointer(0).zero()).ty();
            let global = self.unit.add_variable(ty, c"constant");
            global.set_read_only();
            global.set_linkage(Linkage::LLVMPrivateLinkage);
            global.set_alignment(data.align);
            self.variables.insert(variable, global);
        }
        for (variable, data) in constants() {
            self.variables[&variable].set_initializer(self.contents(data, |target| self.variables[&target]));
        }
    }

    fn contents(&self, data: &VariableData, address: impl Fn(Variable) -> Value<'c>) -> Value<'c> {
        let mut relocations = data.relocations.clone();
        relocations.sort_by_key(|relocation| relocation.offset);
        let mut fields = Vec::new();
        let mut written = 0;
        for relocation in relocations {
            fields.push(Value::bytes(self.context, &data.contents[written..relocation.offset as usize]));
            fields.push(
                self.offset(address(relocation.target), self.unit.long().constant(relocation.addend as u64)),
            );
            written = relocation.offset as usize + size_of::<u64>();
        }
        fields.push(Value::bytes(self.context, &data.contents[written..]));
        Value::packed(self.context, &fields)
    }
}
