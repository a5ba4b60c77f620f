//! Numbers the sites and objects of a module, and lays out its local memory.

use cranelift_entity::SecondaryMap;
use ferrocl_abi::ALIGNMENT;
use ferrocl_abi::check::{self, Bounds, Checks, Header, Site};
use ferrocl_abi::signature::Signature;
use rustc_hash::FxHashMap;

use crate::source::SourceMap;
use crate::transform::private::Area;
use crate::{Function, FunctionId, InstData, Location, Module, Op, Space, Variable};

pub struct Catalogue<'a> {
    pub checks: Checks,
    signature: &'a Signature,
    sites: FxHashMap<(Location, u32), usize>,
    variables: SecondaryMap<Variable, Option<Bounds>>,
    /// By their offsets.
    segment: FxHashMap<u64, Bounds>,
}

impl<'a> Catalogue<'a> {
    /// `own` are the functions that get checks.
    pub fn new(module: &Module, own: &[FunctionId], signature: &'a Signature) -> Self {
        let mut objects: Vec<_> =
            signature.arguments.iter().map(|it| format!("argument '{}'", it.name)).collect();
        let mut add = |name: &Option<String>, start, size, flags| {
            objects.push(
                name.as_ref().map_or("an unnamed variable".into(), |name| format!("variable '{name}'")),
            );
            Bounds { start, offset: 0, size, object: Bounds::object(objects.len() - 1, flags) }
        };
        let mut local = Area::default();
        let starts = local.place(module, Space::Local, 1);
        let (mut variables, mut local_variables) = (SecondaryMap::new(), Vec::new());
        for (variable, data) in &module.variables {
            let flags = if data.space == Space::Constant { Bounds::READ_ONLY } else { 0 };
            let bounds =
                add(&module.source.variable_names[variable], starts[variable].unwrap_or(0), data.size, flags);
            local_variables
                .extend(starts[variable].map(|start| (Bounds::number(bounds.object), start, data.size)));
            variables[variable] = Some(bounds);
        }
        let segment = module.source.segment_variables.iter().map(|it| {
            (
                it.offset,
                add(&it.name, it.offset, it.size, if it.is_read_only { Bounds::READ_ONLY } else { 0 }),
            )
        });
        let segment = segment.collect();
        let cells = own
            .iter()
            .map(|&id| &module.functions[id])
            .flat_map(|function| function.reachable_insts().filter_map(|it| largest_cell(function, it)));
        let checks = Checks {
            sites: vec![Site::default()],
            objects,
            local_variables,
            variable_bytes: local.reserve(0, ALIGNMENT as u32),
            cell_bytes: cells.fold(ALIGNMENT as u32, u32::min).into(),
        };
        Self { checks, signature, sites: FxHashMap::default(), variables, segment }
    }

    pub fn site(&mut self, source: &SourceMap, location: Location, bytes: u32) -> usize {
        *self.sites.entry((location, bytes)).or_insert_with(|| {
            self.checks.sites.push(Site { position: source.position(location), bytes });
            self.checks.sites.len() - 1
        })
    }

    pub fn variable(&self, variable: Variable) -> Bounds {
        self.variables[variable].expect("every variable is listed")
    }

    pub fn segment_variable(&self, offset: u64) -> Bounds {
        self.segment[&offset]
    }

    /// An offset in the argument block.
    pub fn ledger(&self) -> u32 {
        check::ledger_offset(self.signature)
    }

    /// The offset of an argument's bounds, from its own.
    pub fn bounds_of_argument(&self, offset: u32) -> u32 {
        let position = self.signature.arguments.iter().rposition(|argument| argument.offset <= offset);
        self.ledger() + (size_of::<Header>() + position.unwrap_or(0) * size_of::<Bounds>()) as u32
    }
}

/// The largest cells of local memory that an access covers whole.
fn largest_cell(function: &Function, inst: &InstData) -> Option<u32> {
    let (scalar, count) = (inst.op.space()? == Space::Local).then(|| function.accessed(inst))?;
    let align = if let Op::Load(access) | Op::Store(access) = inst.op { access.align } else { 0 };
    Some(1 << (align | (scalar.bytes() * count)).trailing_zeros())
}
