//! What code reads from its launch and its scratch area.

use std::mem::offset_of;

use cranelift_entity::SecondaryMap;
use ferrocl_abi::facts::Facts;
use ferrocl_abi::frame::Frame;
use ferrocl_abi::{ALIGNMENT, Launch};
use rustc_hash::FxHashMap;

use crate::build::Builder;
use crate::transform::private::Area;
use crate::{Module, Op, Query, Scalar, Space, Value, Variable};

/// The start of the scratch area. Frames follow it.
pub struct ScratchLayout {
    pub local_variables: SecondaryMap<Variable, Option<u64>>,
    pub printf_slots: u64,
    pub bytes: u64,
}

impl ScratchLayout {
    /// The area starts with room for the widest access. Inactive lanes are pointed there.
    const SINK_BYTES: u64 = 256;

    pub fn new(module: &Module) -> Self {
        let mut area = Area { bytes: Self::SINK_BYTES };
        let insts = module.functions.values().flat_map(|function| function.insts.values());
        let most_slots = insts.filter(|inst| inst.op == Op::Printf).map(|inst| inst.operands.len()).max();
        let printf_slots =
            area.reserve(most_slots.map_or(0, |count| 8 * count + size_of::<Frame>()) as u64, 8);
        let local_variables = area.place(module, Space::Local, 64);
        Self { local_variables, printf_slots, bytes: area.reserve(0, ALIGNMENT as u32) }
    }
}

/// The pointers that every function of a vector module starts its parameters with.
pub struct Context<'a> {
    pub launch: Value,
    pub local_arguments: Value,
    pub scratch: Value,
    facts: &'a Facts,
    loaded: FxHashMap<(Value, usize, Scalar), Value>,
}

impl<'a> Context<'a> {
    pub fn new(builder: &mut Builder, facts: &'a Facts) -> Self {
        let [launch, local_arguments, scratch] =
            [(); 3].map(|()| builder.function.add_parameter(builder.block, Scalar::Ptr));
        Self { launch, local_arguments, scratch, facts, loaded: FxHashMap::default() }
    }

    pub fn pointers(&self) -> [Value; 3] {
        [self.launch, self.local_arguments, self.scratch]
    }

    /// Nothing changes a launch, so each field is loaded once, ahead of all loops.
    fn field(&mut self, builder: &mut Builder, base: Value, offset: usize, scalar: Scalar) -> Value {
        *self.loaded.entry((base, offset, scalar)).or_insert_with(|| {
            builder.in_entry(|builder| {
                let address = builder.offset(base, offset as i64);
                builder.load(address, scalar)
            })
        })
    }

    pub fn argument_block(&mut self, builder: &mut Builder) -> Value {
        self.field(builder, self.launch, offset_of!(Launch, arguments), Scalar::Ptr)
    }

    pub fn argument(&mut self, builder: &mut Builder, offset: u32, scalar: Scalar) -> Value {
        let block = self.argument_block(builder);
        self.field(builder, block, offset as usize, scalar)
    }

    pub fn segment(&mut self, builder: &mut Builder) -> Value {
        self.field(builder, self.launch, offset_of!(Launch, segment), Scalar::Ptr)
    }

    pub fn printf_sink(&mut self, builder: &mut Builder) -> Value {
        self.field(builder, self.launch, offset_of!(Launch, printf_sink), Scalar::Ptr)
    }

    /// The answer to a query that is not an id.
    pub fn size(&mut self, builder: &mut Builder, query: Query, dim: usize) -> Value {
        let field = match query {
            Query::GlobalSize => offset_of!(Launch, global_size),
            Query::LocalSize => offset_of!(Launch, local_size),
            Query::GroupCount => offset_of!(Launch, group_count),
            Query::GlobalOffset => offset_of!(Launch, global_offset),
            Query::WorkDim => offset_of!(Launch, work_dim),
            Query::GlobalId | Query::LocalId | Query::LinearId | Query::GroupId => {
                unreachable!("ids come from the loops")
            }
        };
        match query.answer(dim, self.facts) {
            Some(size) => builder.function.constant(Scalar::I64, size),
            None => self.field(builder, self.launch, field + 8 * dim, Scalar::I64),
        }
    }
}
