//! Operations across lanes.

use ferrocl_ir::{Arith, Scalar};
use llvm_sys::LLVMIntPredicate::LLVMIntEQ;
use llvm_sys::LLVMOpcode::{LLVMAdd, LLVMAnd, LLVMLShr, LLVMMul, LLVMOr, LLVMShl, LLVMURem};

use super::Emitter;
use crate::arch;
use crate::llvm::Value;

impl<'c> Emitter<'c> {
    pub fn int32(&self, number: u32) -> Value<'c> {
        self.type_for(Scalar::I32).constant(number.into())
    }

    /// Chooses lanes of two vectors joined.
    fn pick(&self, left: Value<'c>, right: Value<'c>, lanes: impl Iterator<Item = u32>) -> Value<'c> {
        self.shuffle(left, right, Value::vector(&lanes.map(|lane| self.int32(lane)).collect::<Vec<_>>()))
    }

    fn halves(&self, vector: Value<'c>) -> [Value<'c>; 2] {
        let half = vector.ty().lanes() / 2;
        [0..half, half..2 * half].map(|lanes| self.pick(vector, vector, lanes))
    }

    /// Gives the value itself if it has that many lanes already.
    pub fn splat(&self, scalar: Value<'c>, lanes: u32) -> Value<'c> {
        if scalar.ty().lanes() == lanes {
            return scalar;
        }
        let empty = scalar.ty().by(lanes).undefined();
        self.shuffle(self.insert(empty, scalar, self.int32(0)), empty, empty.ty().integers(32).constant(0))
    }

    pub fn reduce(&self, arith: Arith, vector: Value<'c>) -> Value<'c> {
        let name = match arith {
            Arith::Add => "llvm.vector.reduce.add",
            Arith::And => "llvm.vector.reduce.and",
            Arith::Or => "llvm.vector.reduce.or",
            Arith::Xor => "llvm.vector.reduce.xor",
            Arith::SMin => "llvm.vector.reduce.smin",
            Arith::SMax => "llvm.vector.reduce.smax",
            Arith::UMin => "llvm.vector.reduce.umin",
            Arith::UMax => "llvm.vector.reduce.umax",
            _ => unreachable!("`{arith}` is no reduction"),
        };
        self.overloaded(name, &[vector])
    }

    /// Brings every permutation down to those of 32-bit words in one register.
    pub fn permute(&self, vector: Value<'c>, positions: Value<'c>) -> Value<'c> {
        let (ty, lanes) = (vector.ty().scalar().by(positions.ty().lanes()), vector.ty().lanes());
        let register = arch::permuted_words(self.cpu, lanes.max(ty.lanes()));
        if !lanes.is_power_of_two() {
            let positions = self.binary_with(LLVMURem, self.freeze(positions), lanes.into());
            return (0..ty.lanes()).map(|lane| self.int32(lane)).fold(ty.undefined(), |result, lane| {
                self.insert(result, self.extract(vector, self.extract(positions, lane)), lane)
            });
        }
        let words = |bits| {
            let words = self.resize(bits, 32, false);
            let [words, positions] = [words, positions].map(|vector| match vector.ty().lanes() {
                short if short < register => {
                    self.pick(vector, vector, (0..register).map(|lane| lane % short))
                }
                _ => vector,
            });
            let long = self.look_up(words, positions, register);
            let permuted = self.pick(long, long, 0..ty.lanes());
            self.resize(permuted, ty.bits(), false)
        };
        let bits = self.bits_of(vector);
        let mut result = words(bits);
        if ty.bits() == 64 {
            let high = words(self.binary_with(LLVMLShr, bits, 32));
            result = self.binary(LLVMOr, result, self.binary_with(LLVMShl, high, 32));
        }
        self.reinterpret(result, ty)
    }

    /// The words of a table at some positions, each a power of two of whole registers.
    fn look_up(&self, table: Value<'c>, positions: Value<'c>, register: u32) -> Value<'c> {
        let lanes = positions.ty().lanes();
        if lanes > register {
            let [low, high] = self.halves(positions).map(|half| self.look_up(table, half, register));
            self.pick(low, high, 0..lanes)
        } else if let Some(name) = arch::pair_permutation(self.cpu, table.ty().lanes()) {
            let [low, high] = self.halves(table);
            self.intrinsic(name, &[], &[low, positions, high])
        } else if table.ty().lanes() > register {
            let [low, high] = self.halves(table).map(|half| self.look_up(half, positions, register));
            let upper = self.binary_with(LLVMAnd, positions, (table.ty().lanes() / 2).into());
            self.select(self.compare_with(LLVMIntEQ, upper, 0), low, high)
        } else if let Some(name) = arch::word_permutation(register) {
            self.intrinsic(name, &[], &[table, positions])
        } else {
            let firsts = self.binary_with(LLVMMul, self.binary_with(LLVMAnd, positions, 3), 0x0404_0404);
            let bytes = [table, self.binary_with(LLVMAdd, firsts, 0x0302_0100)]
                .map(|words| self.reinterpret(words, words.ty().integers(8).by(16)));
            self.reinterpret(self.intrinsic(arch::BYTE_PERMUTATION, &[], &bytes), table.ty())
        }
    }
}
