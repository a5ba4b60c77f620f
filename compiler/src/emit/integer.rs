//! Integer arithmetic, on scalars and vectors alike.

use ferrocl_ir::{Arith, IntCondition};
use llvm_sys::LLVMIntPredicate::{self, *};
use llvm_sys::LLVMOpcode::{self, *};

use super::Emitter;
use crate::llvm::{Type, Value};

pub fn predicate(condition: IntCondition) -> LLVMIntPredicate {
    match condition {
        IntCondition::Eq => LLVMIntEQ,
        IntCondition::Ne => LLVMIntNE,
        IntCondition::Slt => LLVMIntSLT,
        IntCondition::Sle => LLVMIntSLE,
        IntCondition::Sgt => LLVMIntSGT,
        IntCondition::Sge => LLVMIntSGE,
        IntCondition::Ult => LLVMIntULT,
        IntCondition::Ule => LLVMIntULE,
        IntCondition::Ugt => LLVMIntUGT,
        IntCondition::Uge => LLVMIntUGE,
    }
}

impl<'c> Emitter<'c> {
    /// An operation whose second operand is a constant.
    pub fn binary_with(&self, opcode: LLVMOpcode, left: Value<'c>, right: u64) -> Value<'c> {
        self.binary(opcode, left, left.like(right))
    }

    pub fn compare_with(&self, predicate: LLVMIntPredicate, left: Value<'c>, right: u64) -> Value<'c> {
        self.compare(predicate, left, left.like(right))
    }

    /// Truncates or extends each lane.
    pub fn resize(&self, value: Value<'c>, bits: u32, signed: bool) -> Value<'c> {
        let extend = if signed { LLVMSExt } else { LLVMZExt };
        self.cast(if bits < value.ty().bits() { LLVMTrunc } else { extend }, value, value.ty().integers(bits))
    }

    /// The same bits in another type, which may be that of pointers.
    pub fn reinterpret(&self, mut value: Value<'c>, to: Type<'c>) -> Value<'c> {
        let is_pointer = |ty: Type| ty.scalar().is_pointer();
        if is_pointer(value.ty()) {
            value = self.cast(LLVMPtrToInt, value, value.ty().integers(64));
            // To compare or subtract vectors of pointers, LLVM 22 looks for their common base. On the
            // way it replaces scalar addresses by vectors, which leaves invalid code.
            if value.ty().is_vector() {
                value = self.opaque(&self.unit, value);
            }
        }
        if is_pointer(to) {
            return self.cast(LLVMIntToPtr, self.cast(LLVMBitCast, value, to.integers(64)), to);
        }
        self.cast(LLVMBitCast, value, to)
    }

    /// The bits of each lane, as an integer.
    pub fn bits_of(&self, value: Value<'c>) -> Value<'c> {
        self.reinterpret(value, value.ty().integers(value.ty().bits()))
    }

    /// Any integer operation but those that [`super::division::divides`] names.
    pub fn integer_arith(&self, arith: Arith, operands: &[Value<'c>]) -> Value<'c> {
        let first = operands[0];
        let plain = |opcode| self.binary(opcode, first, operands[1]);
        let shift = |opcode| {
            self.binary(opcode, first, self.binary_with(LLVMAnd, operands[1], (first.ty().bits() - 1).into()))
        };
        let intrinsic = |name| self.overloaded(name, operands);
        let never_poison =
            |name| self.overloaded(name, &[first, first.ty().scalar().integers(1).constant(0)]);
        match arith {
            Arith::Add => plain(LLVMAdd),
            Arith::Sub => plain(LLVMSub),
            Arith::Mul => plain(LLVMMul),
            Arith::And => plain(LLVMAnd),
            Arith::Or => plain(LLVMOr),
            Arith::Xor => plain(LLVMXor),
            Arith::SMulHi | Arith::UMulHi => self.high_product(first, operands[1], arith == Arith::SMulHi),
            Arith::Shl => shift(LLVMShl),
            Arith::LShr => shift(LLVMLShr),
            Arith::AShr => shift(LLVMAShr),
            Arith::FunnelLeft => intrinsic("llvm.fshl"),
            Arith::FunnelRight => intrinsic("llvm.fshr"),
            Arith::SMin => intrinsic("llvm.smin"),
            Arith::SMax => intrinsic("llvm.smax"),
            Arith::UMin => intrinsic("llvm.umin"),
            Arith::UMax => intrinsic("llvm.umax"),
            Arith::SAddSat => intrinsic("llvm.sadd.sat"),
            Arith::UAddSat => intrinsic("llvm.uadd.sat"),
            Arith::SSubSat => intrinsic("llvm.ssub.sat"),
            Arith::USubSat => intrinsic("llvm.usub.sat"),
            Arith::Abs => never_poison("llvm.abs"),
            Arith::Clz => never_poison("llvm.ctlz"),
            Arith::Ctz => never_poison("llvm.cttz"),
            Arith::Popcount => intrinsic("llvm.ctpop"),
            Arith::ByteSwap if first.ty().bits() == 8 => first,
            Arith::ByteSwap => intrinsic("llvm.bswap"),
            _ => unreachable!("`{arith}` is emitted elsewhere"),
        }
    }

    fn high_product(&self, a: Value<'c>, b: Value<'c>, signed: bool) -> Value<'c> {
        let bits = a.ty().bits();
        if bits < 64 || !a.ty().is_vector() {
            let product =
                self.binary(LLVMMul, self.resize(a, 2 * bits, signed), self.resize(b, 2 * bits, signed));
            return self.resize(self.binary_with(LLVMLShr, product, bits.into()), bits, false);
        }
        // Vector units multiply 32 bits by 32 at most.
        let low = |value| self.binary_with(LLVMAnd, value, u32::MAX.into());
        let high = |value| self.binary_with(LLVMLShr, value, 32);
        let multiply_add = |a, b, c| self.binary(LLVMAdd, self.binary(LLVMMul, a, b), c);
        let first = multiply_add(high(a), low(b), high(self.binary(LLVMMul, low(a), low(b))));
        let second = multiply_add(low(a), high(b), low(first));
        let unsigned = multiply_add(high(a), high(b), self.binary(LLVMAdd, high(first), high(second)));
        if !signed {
            return unsigned;
        }
        let excess = |negative, other| self.binary(LLVMAnd, self.binary_with(LLVMAShr, negative, 63), other);
        self.binary(LLVMSub, unsigned, self.binary(LLVMAdd, excess(a, b), excess(b, a)))
    }
}
