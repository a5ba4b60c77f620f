//! Replaces the alignment that a program claims for each private access by the one that is proven.
//!
//! Frames are interleaved word by word, so an access that straddles two words must be known to.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::private::Area;
use crate::analysis::zeros::trailing_zeros;
use crate::{
    Arith, Conversion, Function, FunctionId, InstData, Module, Op, Scalar, Space, Terminator, Value,
};

const ALL: u32 = 64;

/// Needs private variables placed.
pub fn prove_private_alignment(module: &mut Module, frame: Area) {
    if frame.bytes == 0 {
        return;
    }
    let mut zeros = Zeros {
        values: SecondaryMap::with_default(SecondaryMap::with_default(ALL)),
        stored: if module.functions.values().any(exposes_addresses) { 0 } else { ALL },
        changed: true,
    };
    while std::mem::take(&mut zeros.changed) {
        module.functions.keys().for_each(|id| zeros.visit(module, id));
    }
    for (id, function) in &mut module.functions {
        for inst in function
            .reverse_postorder()
            .into_iter()
            .flat_map(|block| function.blocks[block].insts.clone())
            .collect::<Vec<_>>()
        {
            let proven =
                function.insts[inst].operands.first().map_or(0, |&address| zeros.of(function, id, address));
            if let Op::Load(access) | Op::Store(access) = &mut function.insts[inst].op
                && access.space == Space::Private
            {
                access.align = 1 << proven.min(u32::BITS - 1);
            }
        }
    }
}

/// Whether a pointer becomes a number, of which more is used than its space. It could then reach memory unseen.
fn exposes_addresses(function: &Function) -> bool {
    let is_address = |value: Value| {
        function.producer(value).is_some_and(|inst| {
            inst.op == Op::Convert(Conversion::Bitcast)
                && function.type_of(inst.operands[0]).scalar == Scalar::Ptr
        })
    };
    function.reverse_postorder().into_iter().any(|block| {
        let others = function.insts_in(block).filter(|inst| inst.op != Op::Arith(Arith::LShr));
        others
            .flat_map(|inst| inst.operands.iter().copied())
            .chain(function.blocks[block].terminator.uses())
            .any(is_address)
    })
}

/// The zero bits that numbers and private pointers end in. Each count starts at [`ALL`] and only falls.
struct Zeros {
    values: SecondaryMap<FunctionId, SecondaryMap<Value, u32>>,
    /// Of all the pointers in memory.
    stored: u32,
    changed: bool,
}

impl Zeros {
    fn of(&self, function: &Function, id: FunctionId, value: Value) -> u32 {
        function.as_constant(value).map_or(self.values[id][value], u64::trailing_zeros)
    }

    fn lower(&mut self, id: FunctionId, values: &[Value], counts: impl IntoIterator<Item = u32>) {
        for (&value, count) in values.iter().zip(counts) {
            self.changed |= count < self.values[id][value];
            self.values[id][value] = self.values[id][value].min(count);
        }
    }

    fn visit(&mut self, module: &Module, id: FunctionId) {
        let function = &module.functions[id];
        let of_all = |this: &Self, id, values: &[Value]| -> SmallVec<[u32; 4]> {
            values.iter().map(|&value| this.of(&module.functions[id], id, value)).collect()
        };
        for block in function.reverse_postorder() {
            for inst in function.insts_in(block) {
                let operands = of_all(self, id, &inst.operands);
                if let Op::Call(callee) = inst.op {
                    self.lower(callee, module.functions[callee].parameters(), operands);
                    for data in module.functions[callee].blocks.values().filter(|_| !inst.results.is_empty())
                    {
                        if let Terminator::Return(values) = &data.terminator {
                            self.lower(id, &inst.results, of_all(self, callee, values));
                        }
                    }
                } else {
                    let count = self.of_result(function, inst, &operands);
                    self.lower(id, &inst.results, std::iter::repeat(count));
                }
            }
            for edge in function.blocks[block].terminator.edges() {
                self.lower(id, &function.blocks[edge.target].parameters, of_all(self, id, &edge.arguments));
            }
        }
    }

    fn of_result(&mut self, function: &Function, inst: &InstData, operands: &[u32]) -> u32 {
        let is_pointer = |value: Value| function.type_of(value).scalar == Scalar::Ptr;
        match (inst.op, operands) {
            (Op::Store(_), [_, values @ ..]) if is_pointer(inst.operands[1]) => {
                let least = values.iter().copied().fold(self.stored, u32::min);
                self.changed |= std::mem::replace(&mut self.stored, least) != least;
                0
            }
            _ if inst.results.is_empty() => 0,
            (Op::Load(_), _) if is_pointer(inst.results[0]) => self.stored,
            // It is no private pointer.
            (_, []) if is_pointer(inst.results[0]) => ALL,
            (Op::PtrAdd, &[a, b]) | (Op::Select, &[_, a, b]) => a.min(b),
            (Op::Convert(Conversion::Bitcast), &[a]) => a,
            _ => trailing_zeros(function, inst, operands),
        }
    }
}
