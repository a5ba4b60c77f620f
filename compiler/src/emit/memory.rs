//! Accesses to memory.

use ferrocl_ir::{Access, Space};
use llvm_sys::LLVMIntPredicate::LLVMIntSLT;

use super::Emitter;
use super::atomic::order_load;
use super::function::Values;
use crate::arch;
use crate::llvm::{Type, Value};

impl<'c> Emitter<'c> {
    /// Makes one load or store for each of the consecutive values of an access.
    fn each_value(
        &self,
        access: Access,
        start: Value<'c>,
        ty: Type<'c>,
        count: usize,
        make: impl Fn(usize, Value<'c>) -> Value<'c>,
    ) -> Values<'c> {
        let one = |index| {
            let bytes = index as u64 * u64::from(ty.lanes() * ty.bits() / 8);
            let address =
                if bytes == 0 { start } else { self.offset(start, self.unit.long().integer(bytes)) };
            let instruction = make(index, address);
            instruction.set_alignment(1 << (bytes | u64::from(access.align)).trailing_zeros());
            access.ordering.inspect(|&ordering| order_load(instruction, ordering));
            if access.volatile {
                instruction.set_volatile();
            } else if access.space == Space::Constant {
                instruction
                    .set_metadata(self.unit.metadata_kind("invariant.load"), self.unit.node(None, &[]));
            }
            instruction
        };
        (0..count).map(one).collect()
    }

    pub fn load_all(&self, access: Access, start: Value<'c>, ty: Type<'c>, count: usize) -> Values<'c> {
        self.each_value(access, start, ty, count, |_, address| self.load(ty, address))
    }

    pub fn store_all(&self, access: Access, start: Value<'c>, values: &[Value<'c>]) -> Values<'c> {
        self.each_value(access, start, values[0].ty(), values.len(), |index, address| {
            self.store(values[index], address)
        })
    }

    /// Reads from one address on, or from an address in each lane.
    pub fn read_lanes(&self, address: Value<'c>, mut mask: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if arch::misreads_constant_masks(self.cpu) && !mask.is_known() {
            mask = self.compare_with(LLVMIntSLT, self.opaque(&self.unit, self.resize(mask, 32, true)), 0);
        }
        let name = if address.ty().is_vector() { "llvm.masked.gather" } else { "llvm.masked.load" };
        self.intrinsic(name, &[ty, address.ty()], &[address, mask, ty.constant(0)])
    }

    pub fn write_lanes(&self, address: Value<'c>, mask: Value<'c>, vector: Value<'c>) -> Value<'c> {
        let name = if address.ty().is_vector() { "llvm.masked.scatter" } else { "llvm.masked.store" };
        self.intrinsic(name, &[vector.ty(), address.ty()], &[vector, address, mask])
    }
}
