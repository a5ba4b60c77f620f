//! A kernel with the functions and variables that it uses.

use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};

use crate::source::SourceMap;
use crate::{Function, Op, Space};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "f");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

/// No function calls itself, directly or not. In a work-item module the entry has no parameters.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub variables: PrimaryMap<Variable, VariableData>,
    pub source: SourceMap,
}

impl Module {
    pub const ENTRY: FunctionId = FunctionId(0);

    pub fn entry(&self) -> &Function {
        &self.functions[Self::ENTRY]
    }

    /// The functions that the entry reaches, each after those that it calls.
    pub fn callees_first(&self) -> Vec<FunctionId> {
        fn visit(
            module: &Module,
            id: FunctionId,
            seen: &mut EntitySet<FunctionId>,
            order: &mut Vec<FunctionId>,
        ) {
            for inst in module.functions[id].reachable_insts() {
                if let Op::Call(callee) = inst.op
                    && seen.insert(callee)
                {
                    visit(module, callee, seen, order);
                }
            }
            order.push(id);
        }
        let mut order = Vec::new();
        visit(self, Self::ENTRY, &mut EntitySet::new(), &mut order);
        order
    }
}

/// Memory that exists once per work-item (private), per work-group (local) or per program (constant).
/// A vector module addresses only constant variables.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableData {
    pub space: Space,
    pub size: u64,
    pub align: u32,
    /// All the bytes of a constant variable; empty for the others.
    pub contents: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

/// Eight bytes of a variable's contents that hold an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relocation {
    pub offset: u64,
    pub target: Variable,
    pub addend: i64,
}
