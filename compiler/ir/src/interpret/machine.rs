//! Executes one work-item's instructions.

use std::mem;

use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::SmallVec;

use super::memory::{Memory, UNWRITTEN};
use super::waiting::{Polls, Watch};
use super::{Fault, NdRange, PrintfRecord, Trap};
use crate::eval::evaluate;
use crate::{
    Access, Block, Definition, Function, FunctionId, InstData, Module, Op, Query, Space, Terminator, Value,
    Variable,
};

type Bits = SmallVec<[u64; 16]>;

/// A block, and how many of its instructions have run.
pub(super) type Position = (Block, usize);

/// One function's values, literals included.
#[derive(Clone, Default)]
struct Frame(Vec<u64>);

impl Frame {
    fn new(function: &Function) -> Self {
        let initial = |value| match function.definition(value) {
            Definition::Constant(bits) => *bits,
            _ => function.type_of(value).scalar.truncate(u64::from_le_bytes([UNWRITTEN; 8])),
        };
        Self((0..function.value_count()).map(Value::new).map(initial).collect())
    }

    fn get(&self, value: Value) -> u64 {
        self.0[value.index()]
    }

    fn get_all(&self, values: &[Value]) -> Bits {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set_all(&mut self, values: &[Value], bits: impl IntoIterator<Item = u64>) {
        values.iter().zip(bits).for_each(|(value, bits)| self.0[value.index()] = bits);
    }
}

/// What a work-item keeps while others run.
pub(super) struct Item {
    group_id: [u64; 3],
    local_id: [u64; 3],
    pub linear_id: u64,
    private: Vec<u8>,
    frame: Frame,
    /// In the entry.
    pub position: Position,
    /// The calls in which it has given way, the innermost first.
    calls: Vec<(Frame, Position)>,
    polls: Polls,
}

impl Item {
    pub fn get(&self, value: Value) -> u64 {
        self.frame.get(value)
    }

    /// Moves past an instruction that its sub-group has done together.
    pub fn pass(&mut self, results: &[Value], bits: u64) {
        self.frame.set_all(results, [bits]);
        self.position.1 += 1;
    }
}

/// Why a work-item has stopped.
pub(super) enum Stop {
    Barrier,
    /// Others of its sub-group may have to catch up.
    Meeting,
    /// It is in a loop that only another work-item can end.
    Waiting,
    Return(Bits),
}

pub(super) struct Machine<'a> {
    module: &'a Module,
    range: &'a NdRange,
    memory: &'a mut Memory,
    arguments: u64,
    variables: PrimaryMap<Variable, u64>,
    private_bytes: usize,
    /// Without recursion, one frame serves every call of a function.
    frames: PrimaryMap<FunctionId, Frame>,
    /// Work-items stop at each block of the entry.
    pub in_step: bool,
    pub watch: Watch,
    steps_left: u64,
    records: Vec<PrintfRecord>,
}

impl<'a> Machine<'a> {
    pub fn new(
        module: &'a Module,
        range: &'a NdRange,
        arguments: &[u8],
        memory: &'a mut Memory,
        steps_left: u64,
    ) -> Self {
        let mut private_bytes = 0;
        let mut variables = PrimaryMap::new();
        for data in module.variables.values() {
            let size = data.size as usize;
            variables.push(match data.space {
                Space::Private => {
                    private_bytes += size;
                    memory.add_object(Space::Private, private_bytes - size..private_bytes, 0)
                }
                Space::Constant => memory.add(Space::Constant, &data.contents),
                space => memory.add(space, &vec![UNWRITTEN; size]),
            });
        }
        for (variable, data) in &module.variables {
            for relocation in &data.relocations {
                let address: u64 = variables[relocation.target];
                let place = &mut memory.contents_mut(variables[variable])[relocation.offset as usize..][..8];
                write(place, address.wrapping_add_signed(relocation.addend));
            }
        }
        let arguments = memory.add(Space::Constant, arguments);
        let frames = module.functions.values().map(Frame::new).collect();
        Self {
            module,
            range,
            memory,
            arguments,
            variables,
            private_bytes,
            frames,
            in_step: false,
            watch: Watch::new(module),
            steps_left,
            records: Vec::new(),
        }
    }

    pub fn into_records(self) -> Vec<PrintfRecord> {
        self.records
    }

    pub fn start_group(&mut self) {
        self.memory.forget_local();
    }

    /// A work-item at its start, in the storage of one that has finished if there is one.
    pub fn start_item(
        &self,
        finished: Option<Item>,
        group_id: [u64; 3],
        local_id: [u64; 3],
        linear_id: u64,
    ) -> Item {
        let (mut private, frame) = match finished {
            Some(item) => (item.private, item.frame),
            None => (vec![0; self.private_bytes], self.frames[Module::ENTRY].clone()),
        };
        private.fill(UNWRITTEN);
        let (position, calls, polls) = ((Function::ENTRY, 0), Vec::new(), Polls::default());
        Item { group_id, local_id, linear_id, private, frame, position, calls, polls }
    }

    pub fn resume(&mut self, item: &mut Item) -> Result<Stop, Trap> {
        let (mut frame, mut position) = (mem::take(&mut item.frame), item.position);
        let stop = self.run(Module::ENTRY, &mut frame, &mut position, item);
        (item.frame, item.position) = (frame, position);
        stop.map_err(|fault| self.trap(item, fault))
    }

    pub fn trap(&self, item: &Item, fault: Fault) -> Trap {
        Trap { global_id: [0, 1, 2].map(|dim| self.query(item, Query::GlobalId, dim)), fault }
    }

    fn run(
        &mut self,
        id: FunctionId,
        frame: &mut Frame,
        (block, done): &mut Position,
        item: &mut Item,
    ) -> Result<Stop, Fault> {
        let function = &self.module.functions[id];
        loop {
            let data = &function.blocks[*block];
            for &inst in &data.insts[*done..] {
                let inst = &function.insts[inst];
                self.step()?;
                match inst.op {
                    Op::SubGroup(..) => return Ok(Stop::Meeting),
                    Op::Barrier => {
                        *done += 1;
                        return Ok(Stop::Barrier);
                    }
                    Op::Call(callee) => match self.call(callee, frame.get_all(&inst.operands), item)? {
                        Some(returned) => frame.set_all(&inst.results, returned),
                        None => return Ok(Stop::Waiting),
                    },
                    Op::Load(Access { volatile: true, .. }) | Op::Atomic(..) | Op::CompareSwap(..) => {
                        self.execute(function, frame, inst, item)?;
                        self.watch.note(&mut item.polls, (id, inst.results[0]), frame.get(inst.results[0]));
                    }
                    _ => self.execute(function, frame, inst, item)?,
                }
                *done += 1;
            }
            self.step()?;
            let edge = match &data.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch(condition, edges) => &edges[usize::from(frame.get(*condition) == 0)],
                Terminator::Return(values) => return Ok(Stop::Return(frame.get_all(values))),
            };
            frame.set_all(&function.blocks[edge.target].parameters, frame.get_all(&edge.arguments));
            let gives_way = self.watch.gives_way(&mut item.polls, id, *block, edge.target);
            (*block, *done) = (edge.target, 0);
            if gives_way {
                return Ok(Stop::Waiting);
            }
            if self.in_step && id == Module::ENTRY {
                return Ok(Stop::Meeting);
            }
        }
    }

    fn step(&mut self) -> Result<(), Fault> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Fault::StepLimit)?;
        Ok(())
    }

    #[inline]
    fn execute(
        &mut self,
        function: &Function,
        frame: &mut Frame,
        inst: &InstData,
        item: &mut Item,
    ) -> Result<(), Fault> {
        let (operands, results) = (&inst.operands[..], &inst.results[..]);
        let operand = |position: usize| frame.get(operands[position]);
        let scalar = |value| function.type_of(value).scalar;
        let size = |value| scalar(value).bytes() as usize;
        let result = match inst.op {
            Op::Address(variable) => self.variables[variable],
            Op::Segment => self.memory.segment,
            Op::Load(access) => {
                let size = size(results[0]);
                let bytes =
                    self.memory.access(&mut item.private, operand(0), size * results.len(), access, false)?;
                frame.set_all(results, bytes.chunks_exact(size).map(read));
                return Ok(());
            }
            Op::Store(access) => {
                let (values, size) = (&operands[1..], size(operands[1]));
                let bytes =
                    self.memory.access(&mut item.private, operand(0), size * values.len(), access, true)?;
                bytes
                    .chunks_exact_mut(size)
                    .zip(values)
                    .for_each(|(place, &value)| write(place, frame.get(value)));
                return Ok(());
            }
            Op::Atomic(_, space, _) | Op::CompareSwap(space, _) => {
                let ty = scalar(results[0]);
                let access = Access::plain(space, ty.bytes());
                let place =
                    self.memory.access(&mut item.private, operand(0), ty.bytes() as usize, access, true)?;
                let (old, given) = (read(place), operand(1));
                let new = match inst.op {
                    Op::Atomic(atomic, ..) => (atomic.combiner())
                        .and_then(|arith| evaluate(Op::Arith(arith), ty, ty, &[old, given]))
                        .unwrap_or(given),
                    _ if old == given => operand(2),
                    _ => old,
                };
                write(place, new);
                old
            }
            Op::Fence(_) => return Ok(()),
            Op::MayExitEarly => 1,
            Op::Query(query, dimension) => self.query(item, query, dimension.into()),
            Op::Argument(offset) | Op::ImageArgument(offset) | Op::LocalArgument(offset) => {
                read(self.constant(self.arguments + u64::from(offset), size(results[0]))?)
            }
            Op::ArgumentAddress(offset) => self.arguments + u64::from(offset),
            Op::Printf => {
                let format = self.string(operand(0))?;
                self.records.push(PrintfRecord { format, slots: frame.get_all(&operands[1..]).into_vec() });
                0
            }
            op => {
                let bits =
                    [0, 1, 2].map(|position| operands.get(position).map_or(0, |&value| frame.get(value)));
                evaluate(op, scalar(operands[0]), scalar(results[0]), &bits)
                    .expect("a work-item module has no other operation")
            }
        };
        frame.set_all(results, [result]);
        Ok(())
    }

    /// Gives nothing if the work-item has given way. Then the same call takes it on from there.
    fn call(&mut self, callee: FunctionId, arguments: Bits, item: &mut Item) -> Result<Option<Bits>, Fault> {
        let (mut frame, mut position) = item.calls.pop().unwrap_or_else(|| {
            let mut frame = mem::take(&mut self.frames[callee]);
            frame.set_all(self.module.functions[callee].parameters(), arguments);
            (frame, (Function::ENTRY, 0))
        });
        let returned = match self.run(callee, &mut frame, &mut position, item)? {
            Stop::Return(values) => Some(values),
            Stop::Waiting => {
                item.calls.push((frame.clone(), position));
                None
            }
            Stop::Barrier | Stop::Meeting => unreachable!("work-items meet only in the entry"),
        };
        self.frames[callee] = frame;
        Ok(returned)
    }

    fn query(&self, item: &Item, query: Query, dim: usize) -> u64 {
        let range = self.range;
        match query {
            Query::GlobalId => {
                range.global_offset[dim] + item.group_id[dim] * range.local_size[dim] + item.local_id[dim]
            }
            Query::LocalId => item.local_id[dim],
            Query::LinearId => item.linear_id,
            Query::GroupId => item.group_id[dim],
            Query::GlobalSize => range.global_size[dim],
            Query::LocalSize => range.local_size[dim],
            Query::GroupCount => range.group_count()[dim],
            Query::GlobalOffset => range.global_offset[dim],
            Query::WorkDim => range.work_dim,
        }
    }

    fn constant(&mut self, address: u64, bytes: usize) -> Result<&[u8], Fault> {
        let access = Access::plain(Space::Constant, 1);
        Ok(self.memory.access(&mut [], address, bytes, access, false)?)
    }

    fn string(&mut self, address: u64) -> Result<Vec<u8>, Fault> {
        let bytes = (address..).map(|address| self.constant(address, 1).map(|byte| byte[0]));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }
}

fn read(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

fn write(place: &mut [u8], bits: u64) {
    place.iter_mut().zip(bits.to_le_bytes()).for_each(|(place, byte)| *place = byte);
}
