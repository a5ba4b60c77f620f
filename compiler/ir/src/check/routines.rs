//! The functions of `kernels/builtins/check.cl` that checks call.

use strum::VariantArray;

use crate::build::Builder;
use crate::transform::private::PLACE;
use crate::{Access, FunctionId, Module, Op, Scalar, Space, Type, Value, Values, Variable, VariableData};

/// The size of an `Item`.
const STATE_BYTES: u64 = 72;

/// Each takes the work-item's state first. The kernel calls the first three itself, with null for that.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", prefix = "__ferrocl_check_")]
pub enum Routine {
    Start,
    Join,
    Meet,
    Find,
    Report,
    Watch,
}

impl Routine {
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::VARIANTS.iter().map(Into::into)
    }
}

pub struct Routines {
    functions: Vec<(FunctionId, Vec<Type>)>,
    state: Variable,
}

impl Routines {
    pub fn new(module: &mut Module) -> Self {
        let find = |name| {
            let found = module.functions.iter().find(|(_, function)| function.name == name);
            found.map(|(id, function)| (id, function.returns.clone())).expect("the routines are imported")
        };
        let functions = Routine::names().map(find).collect();
        let (contents, relocations) = Default::default();
        let state =
            VariableData { space: Space::Private, size: STATE_BYTES, align: 8, contents, relocations };
        Self { functions, state: module.variables.push(state) }
    }

    pub fn named_by(&self, callee: FunctionId) -> Option<Routine> {
        self.functions.iter().position(|&(id, _)| id == callee).map(|position| Routine::VARIANTS[position])
    }

    pub fn call(&self, builder: &mut Builder, routine: Routine, arguments: &[Value]) -> Values {
        let ((callee, results), state) = (&self.functions[routine as usize], self.state(builder));
        builder.inst(Op::Call(*callee), &[&[state], arguments].concat(), results)
    }

    /// Sets the first fields of the state.
    pub fn initialize(&self, builder: &mut Builder, fields: &[Value]) {
        let state = self.state(builder);
        builder.inst(Op::Store(Access { align: 8, ..PLACE }), &[&[state], fields].concat(), &[]);
    }

    fn state(&self, builder: &mut Builder) -> Value {
        builder.pure(Op::Address(self.state), &[], Scalar::Ptr)
    }
}
