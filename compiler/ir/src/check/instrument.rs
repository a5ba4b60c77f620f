//! Puts the checks into one function.

use std::mem::offset_of;

use cranelift_entity::SecondaryMap;
use ferrocl_abi::check::{Bounds, Fault};

use super::catalogue::Catalogue;
use super::routines::{Routine, Routines};
use crate::build::Builder;
use crate::{
    Arith, AtomicOp, Block, Function, FunctionId, InstData, IntCondition, LaneOp, Module, Op, Scalar, Space,
    Terminator, Value, Values,
};

/// A pointer's offset, size and object, as in [`Bounds`].
type Companions = [Value; 3];

/// What an access does, as `check.cl` is told.
const READS: i64 = 1;
const WRITES: i64 = 2;
const ATOMIC: i64 = 4;

/// The companions of a block's pointer parameters follow all of its parameters. So it is for a function's.
pub fn function(
    function: Function,
    id: FunctionId,
    module: &Module,
    routines: &Routines,
    catalogue: &mut Catalogue,
) -> Function {
    let (blocks, builder) = (function.reverse_postorder(), Builder::new(function));
    let (copies, companions) = Default::default();
    let mut pass = Instrumenter { builder, module, routines, catalogue, copies, companions };
    for block in blocks {
        pass.block(block, id == Module::ENTRY && block == Function::ENTRY);
    }
    pass.builder.finish()
}

struct Instrumenter<'a, 's> {
    builder: Builder,
    module: &'a Module,
    routines: &'a Routines,
    catalogue: &'a mut Catalogue<'s>,
    /// These two are by the old values.
    copies: SecondaryMap<Value, Option<Value>>,
    companions: SecondaryMap<Value, Option<Companions>>,
}

impl AsMut<Builder> for Instrumenter<'_, '_> {
    fn as_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Instrumenter<'_, '_> {
    fn block(&mut self, block: Block, starts_kernel: bool) {
        let joins_sub_groups = |inst: &InstData| match inst.op {
            Op::SubGroup(LaneOp::Barrier, size) => Some(size),
            _ => None,
        };
        let team = starts_kernel.then(|| self.builder.function.reachable_insts().find_map(joins_sub_groups));
        self.builder.block = block;
        let data = &mut self.builder.function.blocks[block];
        let (insts, mut terminator) = (std::mem::take(&mut data.insts), data.terminator.clone());
        for parameter in self.pointers(&self.builder.function.blocks[block].parameters) {
            self.companions[parameter] =
                Some([(); 3].map(|()| self.builder.function.add_parameter(block, Scalar::I64)));
        }
        if let Some(team) = team {
            self.start_kernel(team.unwrap_or(1));
        }
        for inst in insts {
            let inst = self.builder.function.insts[inst].clone();
            self.builder.function.location = inst.location;
            for (&old, new) in inst.results.iter().zip(self.inst(&inst)) {
                self.copies[old] = Some(new);
                if self.builder.type_of(old).scalar == Scalar::Ptr {
                    self.companions[old] = Some(self.derive_companions(&inst, new));
                }
            }
        }
        self.finish_block(&mut terminator);
        self.builder.terminate(terminator);
    }

    fn finish_block(&mut self, terminator: &mut Terminator) {
        for edge in terminator.edges_mut() {
            let companions = self.companions_among(&edge.arguments);
            edge.arguments.extend(companions);
        }
        terminator.map_uses(|value| self.copy(value));
    }

    /// Accesses of one team are never taken for a race.
    fn start_kernel(&mut self, team: u8) {
        let ledger = self.builder.pure(Op::ArgumentAddress(self.catalogue.ledger()), &[], Scalar::Ptr);
        let addresses =
            [ledger, self.local_memory()].map(|pointer| self.builder.bitcast(pointer, Scalar::I64));
        let sizes =
            [self.catalogue.checks.cell_bytes.ilog2(), team.into()].map(|size| self.word(size.into()));
        self.routines.initialize(&mut self.builder, &[addresses, sizes].concat());
    }

    fn inst(&mut self, inst: &InstData) -> Values {
        let mut operands: Values = inst.operands.iter().map(|&operand| self.copy(operand)).collect();
        match inst.op {
            op if op.space().is_some() => return self.access(inst, &operands),
            Op::Barrier => {
                let site = self.site(inst, 0);
                self.routines.call(&mut self.builder, Routine::Meet, &[site]);
            }
            Op::Call(callee) if let Some(routine) = self.routines.named_by(callee) => {
                return self.routines.call(&mut self.builder, routine, &operands[1..]);
            }
            Op::Call(callee) if !self.module.source.is_built_in[callee] => {
                operands.extend(self.companions_among(&inst.operands));
            }
            // All of local memory becomes one piece, so that an address is enough to find its history.
            Op::Address(variable) if self.module.variables[variable].space == Space::Local => {
                let memory = self.local_memory();
                return Values::from_elem(
                    self.builder.offset(memory, self.catalogue.variable(variable).start as i64),
                    1,
                );
            }
            Op::LocalArgument(_) => {
                let start = self.builder.pure(inst.op, &[], Scalar::Ptr);
                return Values::from_elem(
                    self.builder.offset(start, self.catalogue.checks.variable_bytes as i64),
                    1,
                );
            }
            _ => {}
        }
        self.builder.inst(inst.op, &operands, &self.builder.function.types_of(&inst.results))
    }

    /// A bad access is not performed, and gives zeros.
    fn access(&mut self, inst: &InstData, operands: &[Value]) -> Values {
        let (scalar, count) = self.builder.function.accessed(inst);
        let (bytes, types) = (scalar.bytes() * count, self.builder.function.types_of(&inst.results));
        let manner = match inst.op {
            Op::Load(access) if access.ordering.is_some() => READS | ATOMIC,
            Op::Load(_) => READS,
            Op::Store(_) => WRITES,
            Op::Atomic(AtomicOp::Swap, ..) => WRITES | ATOMIC,
            _ => READS | WRITES | ATOMIC,
        };
        let [offset, size, object] = self.companions(inst.operands[0]);
        let b = &mut self.builder;
        let limit = b.binary_by(Arith::USubSat, size, i64::from(bytes) - 1);
        let is_inside = b.compare(IntCondition::Ult, offset, limit);
        let forbidden =
            b.binary_by(Arith::And, object, if manner & WRITES == 0 { 0 } else { Bounds::READ_ONLY as i64 });
        let is_allowed = b.compare_to(IntCondition::Eq, forbidden, 0);
        let is_good = b.binary(Arith::And, is_inside, is_allowed);
        Builder::either(self, is_good, |this, is_good| {
            if is_good {
                if inst.op.space() == Some(Space::Local) {
                    this.watch(inst, operands, bytes, manner);
                }
                return this.builder.inst(inst.op, operands, &types);
            }
            let outside = if manner & WRITES == 0 { Fault::ReadOutside } else { Fault::WriteOutside };
            let [read_only, outside] = [Fault::ReadOnly, outside].map(|fault| this.word(fault as u64));
            let (site, fault) = (this.site(inst, bytes), this.builder.select(is_inside, read_only, outside));
            this.routines.call(&mut this.builder, Routine::Report, &[site, fault, offset, size, object]);
            types.iter().map(|&ty| this.builder.int(ty, 0)).collect()
        })
    }

    fn watch(&mut self, inst: &InstData, operands: &[Value], bytes: u32, manner: i64) {
        let (site, bytes, manner) =
            (self.site(inst, bytes), self.word(bytes.into()), self.word(manner as u64));
        let b = &mut self.builder;
        let mut digest = b.int(Scalar::I64, 0);
        for &value in operands[1..].iter().filter(|_| matches!(inst.op, Op::Store(_))) {
            let bits = b.bitcast(value, b.type_of(value).scalar.as_integer());
            let (bits, earlier) =
                (b.resize(bits, Scalar::I64), b.binary_by(Arith::Mul, digest, 0x5851_f42d_4c95_7f2d));
            digest = b.add(earlier, bits);
        }
        let address = b.bitcast(operands[0], Scalar::I64);
        self.routines.call(b, Routine::Watch, &[site, address, bytes, manner, digest]);
    }

    /// The companions of a pointer that an instruction gives.
    fn derive_companions(&mut self, inst: &InstData, pointer: Value) -> Companions {
        let function = &self.builder.function;
        let is_in_segment = || function.producer(inst.operands[0]).is_some_and(|base| base.op == Op::Segment);
        match inst.op {
            Op::PtrAdd
                if is_in_segment()
                    && let Some(offset) = function.as_constant(inst.operands[1]) =>
            {
                self.fixed(self.catalogue.segment_variable(offset))
            }
            Op::PtrAdd => {
                let ([offset, size, object], step) =
                    (self.companions(inst.operands[0]), self.copy(inst.operands[1]));
                [self.builder.add(offset, step), size, object]
            }
            Op::Select => {
                let (condition, [a, b]) =
                    (self.copy(inst.operands[0]), [1, 2].map(|arm| self.companions(inst.operands[arm])));
                std::array::from_fn(|index| self.builder.select(condition, a[index], b[index]))
            }
            Op::Address(variable) => self.fixed(self.catalogue.variable(variable)),
            Op::Argument(offset) | Op::LocalArgument(offset) => {
                let bounds = self.catalogue.bounds_of_argument(offset);
                [offset_of!(Bounds, offset), offset_of!(Bounds, size), offset_of!(Bounds, object)]
                    .map(|field| self.builder.pure(Op::Argument(bounds + field as u32), &[], Scalar::I64))
            }
            Op::Segment | Op::ImageArgument(_) | Op::ArgumentAddress(_) => self.fixed(Bounds::UNKNOWN),
            // It comes from memory, an integer or a function, so only its address can tell.
            _ => {
                let address = self.builder.bitcast(pointer, Scalar::I64);
                let found = self.routines.call(&mut self.builder, Routine::Find, &[address]);
                std::array::from_fn(|index| found[index])
            }
        }
    }

    fn companions(&mut self, pointer: Value) -> Companions {
        let is_null = self.builder.function.as_constant(pointer) == Some(0);
        self.companions[pointer]
            .unwrap_or_else(|| self.fixed(if is_null { Bounds::NULL } else { Bounds::UNKNOWN }))
    }

    fn companions_among(&mut self, values: &[Value]) -> Values {
        self.pointers(values).into_iter().flat_map(|pointer| self.companions(pointer)).collect()
    }

    fn pointers(&self, values: &[Value]) -> Values {
        values.iter().copied().filter(|&value| self.builder.type_of(value).scalar == Scalar::Ptr).collect()
    }

    fn fixed(&mut self, bounds: Bounds) -> Companions {
        [bounds.offset, bounds.size, bounds.object].map(|word| self.word(word))
    }

    fn copy(&self, value: Value) -> Value {
        self.copies[value].unwrap_or(value)
    }

    fn word(&mut self, word: u64) -> Value {
        self.builder.function.constant(Scalar::I64, word)
    }

    fn site(&mut self, inst: &InstData, bytes: u32) -> Value {
        let site = self.catalogue.site(&self.module.source, inst.location, bytes);
        self.word(site as u64)
    }

    fn local_memory(&mut self) -> Value {
        self.builder.pure(Op::LocalArgument(self.catalogue.ledger()), &[], Scalar::Ptr)
    }
}
