//! What a module says ahead of its definitions: its dialect, entry points, names and decorations.

use ferrocl_protocol::spirv::{BUILT_IN_SET, CAPABILITIES, DEBUG_SET, EXTENSIONS};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, LinkageType, MemoryModel, Op,
};

use super::{Id, Operands, Result, quoted, unsupported};

#[derive(Default)]
pub struct Notes<'m> {
    /// Each function that is a kernel, with its name.
    pub entry_points: Vec<(Id, String)>,
    pub modes: FxHashMap<Id, Vec<(ExecutionMode, Operands<'m>)>>,
    pub names: FxHashMap<Id, String>,
    /// Then nothing but an access's own operand tells its alignment.
    pub has_packed_structures: bool,
    kernel_names: FxHashSet<String>,
    decorations: FxHashMap<Id, Vec<(Decoration, Operands<'m>)>>,
    /// The groups of decorations that each id has joined.
    groups: FxHashMap<Id, Vec<Id>>,
    /// The members of each structure that are volatile, or have joined a group of decorations.
    members: FxHashMap<Id, Vec<(u32, Option<Id>)>>,
    /// For each imported set of instructions, whether it is only for debuggers.
    sets: FxHashMap<Id, bool>,
}

/// How a function or variable is known to the linker.
pub struct Symbol {
    /// With its sigil.
    pub name: String,
    /// LLVM's word for it, if this module defines it.
    pub linkage: Option<&'static str>,
}

impl<'m> Notes<'m> {
    /// Tells whether the instruction is one of these.
    pub fn take(&mut self, op: Op, operands: &mut Operands<'m>) -> Result<bool> {
        match op {
            Op::Capability => match operands.choice(Capability::from_u32)? {
                capability if CAPABILITIES.contains(&capability) => {}
                other => return unsupported(other),
            },
            Op::Extension => match operands.string()? {
                name if EXTENSIONS.contains(&&*name) => {}
                other => return unsupported(other),
            },
            Op::ExtInstImport => match (operands.word()?, operands.string()?) {
                (id, name) if [BUILT_IN_SET, DEBUG_SET].contains(&&*name) => {
                    _ = self.sets.insert(id, name == DEBUG_SET)
                }
                (_, other) => return unsupported(other),
            },
            Op::MemoryModel => {
                match (operands.choice(AddressingModel::from_u32)?, operands.choice(MemoryModel::from_u32)?) {
                    (AddressingModel::Physical64, MemoryModel::OpenCL) => {}
                    other => return unsupported(other),
                }
            }
            Op::EntryPoint => {
                match (operands.choice(ExecutionModel::from_u32)?, operands.word()?, operands.string()?) {
                    (ExecutionModel::Kernel, function, name) => {
                        self.kernel_names.insert(name.clone());
                        self.entry_points.push((function, name));
                    }
                    (other, ..) => return unsupported(other),
                }
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                let (function, mode) = (operands.word()?, operands.choice(ExecutionMode::from_u32)?);
                self.modes.entry(function).or_default().push((mode, *operands));
            }
            Op::Name => _ = self.names.insert(operands.word()?, operands.string()?),
            Op::Decorate | Op::DecorateId => {
                let (target, decoration) = (operands.word()?, operands.choice(Decoration::from_u32)?);
                self.has_packed_structures |= decoration == Decoration::CPacked;
                self.decorations.entry(target).or_default().push((decoration, *operands));
            }
            Op::GroupDecorate => {
                let group = operands.word()?;
                operands.rest().iter().for_each(|&target| self.groups.entry(target).or_default().push(group));
            }
            Op::MemberDecorate => {
                if let [structure, member, decoration] = operands.words()?
                    && decoration == Decoration::Volatile as u32
                {
                    self.members.entry(structure).or_default().push((member, None));
                }
            }
            Op::GroupMemberDecorate => {
                let group = operands.word()?;
                for &[structure, member] in operands.rest().as_chunks().0 {
                    self.members.entry(structure).or_default().push((member, Some(group)));
                }
            }
            // These change nothing that a kernel does.
            Op::Nop
            | Op::Source
            | Op::SourceContinued
            | Op::SourceExtension
            | Op::String
            | Op::Line
            | Op::NoLine
            | Op::ModuleProcessed
            | Op::MemberName
            | Op::DecorationGroup
            | Op::DecorateString
            | Op::MemberDecorateString
            | Op::LoopMerge
            | Op::SelectionMerge
            | Op::LifetimeStart
            | Op::LifetimeStop
            | Op::AssumeTrueKHR => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Of the operands of an `OpExtInst`.
    pub fn is_debug_information(&self, operands: &[u32]) -> bool {
        operands.get(2).and_then(|set| self.sets.get(set)) == Some(&true)
    }

    pub fn check_set(&self, set: Id) -> Result<()> {
        self.sets.get(&set).map(drop).ok_or_else(|| format!("%{set} is no set of instructions"))
    }

    fn all(&self, target: Id, wanted: Decoration) -> impl Iterator<Item = Operands<'m>> {
        let holders = std::iter::once(target).chain(self.groups.get(&target).into_iter().flatten().copied());
        let all = holders.flat_map(|holder| self.decorations.get(&holder)).flatten();
        all.filter(move |(decoration, _)| *decoration == wanted).map(|&(_, operands)| operands)
    }

    pub fn find(&self, target: Id, decoration: Decoration) -> Option<Operands<'m>> {
        self.all(target, decoration).next()
    }

    pub fn has(&self, target: Id, decoration: Decoration) -> bool {
        self.find(target, decoration).is_some()
    }

    /// The operand of a decoration that has one.
    pub fn number(&self, target: Id, decoration: Decoration) -> Option<u32> {
        self.find(target, decoration)?.optional()
    }

    pub fn volatile_members(&self, structure: Id) -> FxHashSet<u64> {
        let members = self.members.get(&structure).into_iter().flatten();
        let volatile =
            members.filter(|(_, group)| group.is_none_or(|group| self.has(group, Decoration::Volatile)));
        volatile.map(|&(member, _)| member.into()).collect()
    }

    pub fn parameter_is(&self, parameter: Id, attribute: spirv::FunctionParameterAttribute) -> bool {
        self.all(parameter, Decoration::FuncParamAttr).any(|operands| operands.rest() == [attribute as u32])
    }

    pub fn symbol(&self, id: Id) -> Result<Symbol> {
        let own = |name: &str| (format!("{name}.{id}"), Some("internal"));
        let (name, linkage) = match self.find(id, Decoration::LinkageAttributes) {
            None => own(self.names.get(&id).map_or("", String::as_str)),
            Some(mut operands) => match (operands.string()?, operands.choice(LinkageType::from_u32)?) {
                (name, LinkageType::Import) => (name, None),
                // The kernel takes the name, and calls this function.
                (name, _) if self.kernel_names.contains(&name) => own(&name),
                (name, LinkageType::Export) => (name, Some("")),
                (name, _) => (name, Some("weak_odr")),
            },
        };
        Ok(Symbol { name: format!("@{}", quoted(&name)), linkage })
    }
}
