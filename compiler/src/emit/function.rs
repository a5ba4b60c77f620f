//! The body of a function: blocks, edges, and the choice of code for each opcode.

use ferrocl_abi::code::Helper;
use ferrocl_ir::{Block, Conversion, Definition, Edge, Function, FunctionId, InstData, Op, Terminator};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Emitter;
use super::cells::{Cell, Cells};
use super::division::divides;
use super::integer::predicate;
use crate::llvm::{self, Builder, Opcode, Place, Value};

pub type Values<'c> = SmallVec<[Value<'c>; 4]>;

struct Body<'a, 'c> {
    emitter: &'a Emitter<'c>,
    source: &'a Function,
    blocks: FxHashMap<Block, llvm::Block<'c>>,
    values: FxHashMap<ferrocl_ir::Value, Value<'c>>,
    cells: Cells,
    addresses: FxHashMap<Cell, Value<'c>>,
    /// The block of the source that is being emitted.
    block: Block,
}

pub fn define<'c>(emitter: &Emitter<'c>, source: &Function, function: Value<'c>) {
    let order = source.reverse_postorder();
    let blocks: FxHashMap<_, _> = order.iter().map(|&block| (block, function.append_block())).collect();
    let values = source.parameters().iter().copied().zip(function.parameters()).collect();
    let cells = Cells::new(source);
    emitter.move_to(blocks[&Function::ENTRY]);
    let allocate = |&cell: &Cell| (cell, emitter.allocate(emitter.type_for(source.type_of(cell))));
    let addresses = cells.all.iter().map(allocate).collect();
    let mut body = Body { emitter, source, blocks, values, cells, addresses, block: Function::ENTRY };
    for &block in &order[1..] {
        emitter.move_to(body.blocks[&block]);
        for &parameter in
            source.blocks[block].parameters.iter().filter(|&&value| body.cells.of(value).is_none())
        {
            body.values.insert(parameter, emitter.phi(emitter.type_for(source.type_of(parameter))));
        }
    }
    for block in order {
        body.block = block;
        emitter.move_to(body.blocks[&block]);
        for inst in source.blocks[block].insts.iter().map(|&inst| &source.insts[inst]) {
            let results = body.instruction(inst);
            body.values.extend(inst.results.iter().copied().zip(results));
        }
        body.terminator(&source.blocks[block].terminator, body.blocks[&block]);
    }
}

impl<'c> Body<'_, 'c> {
    fn value(&mut self, value: ferrocl_ir::Value) -> Value<'c> {
        let ty = || self.emitter.type_for(self.source.type_of(value));
        let read = |builder: &Builder<'c>, cell| {
            // Or else LLVM would bring the cell back into registers.
            let load = builder.load(ty(), self.addresses[&cell]);
            load.set_volatile();
            load
        };
        let cell = self.cells.of(value);
        if let Some(cell) = cell.filter(|&cell| self.cells.holds(cell, value, self.block)) {
            return read(self.emitter, cell);
        }
        *self.values.entry(value).or_insert_with(|| {
            let ty = ty();
            match self.source.definition(value) {
                Definition::Parameter(home) if let Some(cell) = cell => {
                    let start = self.blocks[home].instructions().find(|first| !first.is(Opcode::LLVMPHI));
                    read(&Builder::before(start.expect("a block ends in a terminator")), cell)
                }
                Definition::Constant(bits) => ty.constant(*bits),
                Definition::Lanes(lanes) => {
                    Value::vector(&lanes.iter().map(|&bits| ty.scalar().constant(bits)).collect::<Vec<_>>())
                }
                Definition::Undefined => ty.undefined(),
                _ => panic!("{value} of {} is used before its definition", self.source.name),
            }
        })
    }

    fn values(&mut self, values: &[ferrocl_ir::Value]) -> Values<'c> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// The scalar that a value repeats in every lane, or else the value.
    fn unsplat(&mut self, value: ferrocl_ir::Value) -> Value<'c> {
        let splat = self.source.producer(value).filter(|inst| inst.op == Op::Splat);
        self.value(splat.map_or(value, |inst| inst.operands[0]))
    }

    fn terminator(&mut self, terminator: &Terminator, block: llvm::Block<'c>) {
        let emitter = self.emitter;
        match terminator {
            Terminator::Return(results) => emitter.finish_with(&self.values(results)),
            Terminator::Jump(edge) => emitter.jump(self.follow(edge, block)),
            Terminator::Branch(condition, [first, second]) => {
                // A phi has one value for each predecessor, so one of two twins needs a block of its own.
                let targets =
                    [(first, false), (second, first.target == second.target)].map(|(edge, is_twin)| {
                        match is_twin || !self.stores(edge).is_empty() {
                            true => self.detour(edge, block),
                            false => self.follow(edge, block),
                        }
                    });
                emitter.branch(self.value(*condition), targets[0], targets[1])
            }
        };
    }

    /// Gives an edge a block of its own.
    fn detour(&mut self, edge: &Edge, from: llvm::Block<'c>) -> llvm::Block<'c> {
        let between = from.function().append_block();
        self.emitter.move_to(between);
        self.emitter.jump(self.follow(edge, between));
        self.emitter.move_to(from);
        between
    }

    /// Hands the arguments of an edge to the phis and cells of its target.
    fn follow(&mut self, edge: &Edge, from: llvm::Block<'c>) -> llvm::Block<'c> {
        for (&parameter, &argument) in self.source.blocks[edge.target].parameters.iter().zip(&edge.arguments)
        {
            if self.cells.of(parameter).is_none() {
                self.value(parameter).add_incoming(self.value(argument), from);
            }
        }
        // All cells are read before any is written.
        let (cells, arguments): (Vec<_>, Vec<_>) = self.stores(edge).into_iter().unzip();
        for (cell, value) in cells.iter().zip(self.values(&arguments)) {
            self.emitter.store(value, self.addresses[cell]).set_volatile();
        }
        self.blocks[&edge.target]
    }

    /// The cells that an edge changes, with their new contents.
    fn stores(&self, edge: &Edge) -> Vec<(Cell, ferrocl_ir::Value)> {
        let pairs = self.source.blocks[edge.target].parameters.iter().zip(&edge.arguments);
        let stores = pairs.filter_map(|(&parameter, &argument)| Some((self.cells.of(parameter)?, argument)));
        let is_news = |&(cell, argument): &(Cell, _)| {
            *self.source.definition(argument) != Definition::Undefined
                && !self.cells.holds(cell, argument, self.block)
        };
        stores.filter(is_news).collect()
    }

    fn call(&self, callee: FunctionId, operands: &[Value<'c>]) -> Value<'c> {
        let call = self.emitter.call(self.emitter.functions[&callee], operands);
        // A call clobbers every vector register, so its spills must stay out of the paths without one. The
        // callee is either rare, or so large that the code around it hardly counts.
        call.add_attribute(Place::Function, "cold", 0);
        call
    }

    /// The results, and for an instruction without any what LLVM has in their place.
    fn instruction(&mut self, inst: &InstData) -> Values<'c> {
        let (emitter, source) = (self.emitter, self.source);
        let operands = self.values(&inst.operands);
        let result = || source.type_of(inst.results[0]);
        let result_type = || emitter.type_for(result());
        smallvec![match inst.op {
            Op::Arith(arith) if arith.is_float() => emitter.float_arith(arith, &operands),
            Op::Arith(arith) if divides(arith) => {
                emitter.divide(arith, operands[0], self.unsplat(inst.operands[1]))
            }
            Op::Arith(arith) => emitter.integer_arith(arith, &operands),
            Op::IntCompare(condition)
                if operands[0].ty().is_vector() && operands[0].ty().scalar().is_pointer() =>
            {
                let [left, right] =
                    [0, 1].map(|at| emitter.reinterpret(operands[at], operands[at].ty().integers(64)));
                emitter.compare(predicate(condition), left, right)
            }
            Op::IntCompare(condition) => emitter.compare(predicate(condition), operands[0], operands[1]),
            Op::FloatCompare(condition) => emitter.float_compare(condition, operands[0], operands[1]),
            Op::Convert(Conversion::Bitcast) => emitter.reinterpret(operands[0], result_type()),
            Op::Convert(conversion @ (Conversion::Trunc | Conversion::ZExt | Conversion::SExt)) => {
                emitter.resize(operands[0], result().scalar.bits(), conversion == Conversion::SExt)
            }
            Op::Convert(conversion) => emitter.float_convert(conversion, operands[0], result().scalar.bits()),
            Op::Select => emitter.select(operands[0], operands[1], operands[2]),

            Op::Splat => emitter.splat(operands[0], result().lanes),
            Op::Extract => emitter.extract(operands[0], operands[1]),
            Op::Insert => emitter.insert(operands[0], operands[1], operands[2]),
            Op::Shuffle => emitter.shuffle(operands[0], operands[1], operands[2]),
            Op::Permute => emitter.permute(operands[0], operands[1]),
            Op::Reduce(arith) => emitter.reduce(arith, operands[0]),

            Op::PtrAdd | Op::Index => emitter.offset(self.unsplat(inst.operands[0]), operands[1]),
            Op::Address(variable) => emitter.variables[&variable],
            Op::Load(access) =>
                return emitter.load_all(access, operands[0], result_type(), inst.results.len()),
            Op::Store(access) => return emitter.store_all(access, operands[0], &operands[1..]),
            Op::MaskedLoad | Op::Gather => emitter.read_lanes(operands[0], operands[1], result_type()),
            Op::MaskedStore | Op::Scatter => emitter.write_lanes(operands[0], operands[1], operands[2]),
            Op::Atomic(op, _, ordering) => emitter.update(op, ordering, operands[0], operands[1]),
            Op::CompareSwap(_, ordering) => emitter.replace(ordering, operands[0], operands[1], operands[2]),
            Op::Fence(ordering) => emitter.ordered_fence(ordering),
            Op::CompilerFence => emitter.compiler_fence(),
            Op::Yield => {
                let helper = emitter.unit.declare(Helper::Yield.into(), emitter.unit.void().function(&[]));
                helper.add_attribute(Place::Function, "cold", 0);
                emitter.call(helper, &[])
            }

            Op::Call(callee) => match (self.call(callee, &operands), inst.results.len()) {
                (call, 0 | 1) => call,
                (call, count) => return (0..count as u32).map(|index| emitter.field(call, index)).collect(),
            },
            Op::HostPrintf => {
                let parameters: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
                emitter.call(
                    emitter.unit.declare(Helper::Printf.into(), result_type().function(&parameters)),
                    &operands,
                )
            }
            op @ (Op::Query(..)
            | Op::Argument(_)
            | Op::ImageArgument(_)
            | Op::LocalArgument(_)
            | Op::ArgumentAddress(_)
            | Op::Segment
            | Op::Barrier
            | Op::MayExitEarly
            | Op::SubGroup(..)
            | Op::Unanimous
            | Op::Printf) => panic!("{op:?} is left in the vector module"),
        }]
    }
}
