//! Accesses to memory.

use ferrocl_ir::{Access, AtomicOp, Scalar, Space};
use inkwell::llvm_sys::LLVMAtomicRMWBinOp::*;
use inkwell::llvm_sys::LLVMIntPredicate::LLVMIntEQ;

use super::Emitter;
use super::function::Values;
use super::llvm::{Type, Value};

/// One thread runs a whole work-group, so only global memory needs locked instructions.
fn is_shared(space: Space) -> bool {
    space == Space::Global
}

impl<'c> Emitter<'_, 'c> {
    /// The address and alignment of one of the consecutive values of an access.
    fn place(&self, access: Access, start: Value<'c>, ty: Type<'c>, index: usize) -> (Value<'c>, u32) {
        match index as u32 * ty.lanes() * ty.bits() / 8 {
            0 => (start, access.align),
            bytes => {
                let address = self.offset(start, self.type_for(Scalar::I64).constant(bytes.into()));
                (address, access.align.min(1 << bytes.trailing_zeros()))
            }
        }
    }

    pub fn load_all(&self, access: Access, start: Value<'c>, ty: Type<'c>, count: usize) -> Values<'c> {
        let load = |index| {
            let (address, align) = self.place(access, start, ty, index);
            self.load(ty, address, align, access.volatile, access.space == Space::Constant)
        };
        (0..count).map(load).collect()
    }

    pub fn store_all(&self, access: Access, start: Value<'c>, values: &[Value<'c>]) {
        for (index, &value) in values.iter().enumerate() {
            let (address, align) = self.place(access, start, value.ty(), index);
            self.store(value, address, align, access.volatile);
        }
    }

    /// Reads from one address on, or from an address in each lane.
    pub fn read_lanes(&self, address: Value<'c>, mask: Value<'c>, ty: Type<'c>) -> Value<'c> {
        let name = if address.ty().is_vector() { c"llvm.masked.gather" } else { c"llvm.masked.load" };
        self.intrinsic(name, &[ty, address.ty()], &[address, mask, ty.constant(0)])
    }

    pub fn write_lanes(&self, address: Value<'c>, mask: Value<'c>, vector: Value<'c>) -> Value<'c> {
        let name = if address.ty().is_vector() { c"llvm.masked.scatter" } else { c"llvm.masked.store" };
        self.intrinsic(name, &[vector.ty(), address.ty()], &[vector, address, mask])
    }

    pub fn prefetch(&self, address: Value<'c>) -> Value<'c> {
        let [for_reading, into_all_levels, as_data] = [0, 3, 1].map(|flag| self.int32(flag));
        self.overloaded(c"llvm.prefetch", &[address, for_reading, into_all_levels, as_data])
    }

    pub fn update(&self, op: AtomicOp, space: Space, address: Value<'c>, operand: Value<'c>) -> Value<'c> {
        if !is_shared(space) {
            let combine =
                |old| op.combiner().map_or(operand, |arith| self.integer_arith(arith, &[old, operand]));
            return self.update_unlocked(address, operand.ty(), combine);
        }
        let operation = match op {
            AtomicOp::Swap => LLVMAtomicRMWBinOpXchg,
            AtomicOp::Add => LLVMAtomicRMWBinOpAdd,
            AtomicOp::Sub => LLVMAtomicRMWBinOpSub,
            AtomicOp::And => LLVMAtomicRMWBinOpAnd,
            AtomicOp::Or => LLVMAtomicRMWBinOpOr,
            AtomicOp::Xor => LLVMAtomicRMWBinOpXor,
            AtomicOp::SMin => LLVMAtomicRMWBinOpMin,
            AtomicOp::SMax => LLVMAtomicRMWBinOpMax,
            AtomicOp::UMin => LLVMAtomicRMWBinOpUMin,
            AtomicOp::UMax => LLVMAtomicRMWBinOpUMax,
        };
        self.atomic(operation, address, operand)
    }

    pub fn replace(
        &self,
        space: Space,
        address: Value<'c>,
        expected: Value<'c>,
        new: Value<'c>,
    ) -> Value<'c> {
        if is_shared(space) {
            return self.compare_swap(address, expected, new);
        }
        self.update_unlocked(address, new.ty(), |old| {
            self.select(self.compare(LLVMIntEQ, old, expected), new, old)
        })
    }

    fn update_unlocked(
        &self,
        address: Value<'c>,
        ty: Type<'c>,
        new: impl FnOnce(Value<'c>) -> Value<'c>,
    ) -> Value<'c> {
        let align = ty.bits() / 8;
        let old = self.load(ty, address, align, false, false);
        self.store(new(old), address, align, false);
        old
    }
}
