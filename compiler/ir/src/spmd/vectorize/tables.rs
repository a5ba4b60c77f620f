//! Loads from a table so small that registers hold all of it, and permutations replace the gather.

use ferrocl_abi::TABLE_ALIGNMENT;
use ferrocl_abi::facts::Effort;

use super::Vectorizer;
use super::transfer::{Places, Transfer};
use crate::analysis::ranges::greatest_unsigned;
use crate::build::Builder;
use crate::spmd::uniformity::Uniformity;
use crate::{Arith, Function, InstData, IntCondition, Module, Op, Scalar, Space, Value, Values};

/// In a function with more instructions, only tables of a few registers are worth their code.
const LARGE_FUNCTION: usize = 4000;
const SMALL_TABLE: u32 = 4;

/// A table is read whole only if it lies in one page.
pub fn align_tables(module: &mut Module) {
    for table in module.variables.values_mut().filter(|variable| variable.space == Space::Constant) {
        table.align = table.align.max(table.size.min(TABLE_ALIGNMENT as u64).next_power_of_two() as u32);
    }
}

pub struct Table {
    /// The uniform root, and the uniform terms of the offset at which the table starts.
    root: Value,
    start: Values,
    /// The varying byte offset into the table.
    index: Value,
    pub registers: u32,
}

impl Table {
    pub fn of(
        function: &Function,
        uniformity: &Uniformity,
        inst: &InstData,
        transfer: Transfer,
        lanes: u32,
    ) -> Option<Self> {
        let size = transfer.scalar.bytes();
        let is_plain = matches!(inst.op, Op::Load(access) if !access.volatile && access.align >= size);
        let address = function.producer(inst.operands[0]).filter(|address| address.op == Op::Index)?;
        let is_uniform = |value: Value| uniformity.shape(value).is_uniform();
        if !is_plain
            || transfer.count > 1
            || size > 4
            || 4 * lanes != transfer.target.register_bytes
            || !is_uniform(address.operands[0])
        {
            return None;
        }
        let (mut index, mut start) = (address.operands[1], Values::new());
        while let Some(sum) = function.producer(index).filter(|sum| sum.op == Op::Arith(Arith::Add))
            && let Some(uniform) = sum.operands.iter().position(|&term| is_uniform(term))
        {
            start.push(sum.operands[uniform]);
            index = sum.operands[1 - uniform];
        }
        let (greatest, alignment) = greatest_unsigned(function, index);
        let registers = (greatest + u64::from(size)).div_ceil(4 * u64::from(lanes)).next_power_of_two();
        let affordable = if function.insts.len() < LARGE_FUNCTION { u32::MAX } else { SMALL_TABLE };
        let most = transfer.target.table_registers.min(affordable).into();
        (registers <= most && alignment >= size.into()).then(|| Self {
            root: address.operands[0],
            start,
            index,
            registers: registers as u32,
        })
    }
}

impl Vectorizer<'_, '_> {
    pub(super) fn table(&self, inst: &InstData, transfer: Transfer) -> Option<Table> {
        Table::of(&self.flow.function, self.uniformity, inst, transfer, self.gang.lanes)
            .filter(|_| self.module.facts.effort == Effort::Thorough)
    }

    /// The index may be able to reach further than the table goes, so the whole of it is read only if it
    /// lies in one page or in local memory's margin.
    pub(super) fn load_from_table(
        &mut self,
        inst: &InstData,
        table: &Table,
        transfer: Transfer,
        register: u32,
        mask: Value,
    ) -> Values {
        let (gang, sink) = (self.gang, self.context.scratch);
        let (root, terms) = (self.vectorized(table.root).parts[0], self.all_vectorized(&table.start));
        let (index, address) = (self.vectorized(table.index), self.vectorized(inst.operands[0]));
        let b = &mut *self.builder;
        let zero = b.int(Scalar::I32, 0);
        let offset = terms.iter().fold(zero, |offset, term| b.add(offset, term.parts[0]));
        let start = b.pure(Op::Index, &[root, offset], Scalar::Ptr);
        let (index, words) = (index.register(b, gang, register), table.registers * gang.lanes);

        let (bits, page_bytes) = (b.bitcast(start, Scalar::I64), i64::from(transfer.target.page_bytes));
        let in_page = b.binary_by(Arith::And, bits, page_bytes - 1);
        let is_readable = match inst.op.space() {
            Some(Space::Local) => b.int(Scalar::I1, 1),
            _ => b.compare_to(IntCondition::Ule, in_page, page_bytes - 4 * i64::from(words)),
        };
        Builder::either(b, is_readable, |b, is_readable| {
            if !is_readable {
                let addresses = address.register(b, gang, register);
                return transfer.load(b, Places::Scattered(addresses), mask, sink);
            }
            let (contents, positions) =
                (b.load(start, Scalar::I32.by(words)), b.binary_by(Arith::LShr, index, 2));
            let word = b.pure(Op::Permute, &[contents, positions], b.type_of(index));
            let byte = b.binary_by(Arith::And, index, 4 - i64::from(transfer.scalar.bytes()));
            let shift = b.binary_by(Arith::Shl, byte, 3);
            let shifted = b.binary(Arith::LShr, word, shift);
            let bits = b.resize(shifted, transfer.scalar.as_integer());
            Values::from_elem(b.bitcast(bits, transfer.scalar), 1)
        })
    }
}
