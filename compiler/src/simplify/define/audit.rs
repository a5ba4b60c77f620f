//! Refuses an instruction unless it is known to be defined for all operands.

use crate::llvm::Opcode::*;
use crate::llvm::{Form, Unit, Value};

/// Intrinsics that are defined, though LLVM does not say so.
const DEFINED: [&str; 14] = [
    "annotation",
    "arithmetic",
    "canonicalize",
    "expect",
    "frexp",
    "is",
    "launder",
    "ldexp",
    "modf",
    "ptr",
    "ptrmask",
    "stacksave",
    "strip",
    "vector",
];

pub fn check(unit: &Unit) -> Result<(), String> {
    let open = unit.instructions().find(|&instruction| !is_defined(instruction));
    open.map_or(Ok(()), |instruction| Err(format!("`{instruction}` may be undefined")))
}

fn is_defined(instruction: Value) -> bool {
    let (operand, ty) = (|position| instruction.operand(position), instruction.ty());
    let is_total = match instruction.opcode() {
        LLVMShl | LLVMLShr | LLVMAShr => operand(1).is_below(ty.bits()),
        LLVMExtractElement => operand(1).is_below(operand(0).ty().lanes()),
        LLVMInsertElement => operand(2).is_below(ty.lanes()),
        LLVMShuffleVector => instruction.shuffle_pattern().all(|lane| lane.is_some()),
        LLVMSDiv | LLVMSRem => operand(1).is_safe_divisor(true) || is_guard(operand(1)),
        LLVMUDiv | LLVMURem => operand(1).is_safe_divisor(false) || is_guard(operand(1)),
        LLVMCall => is_defined_call(instruction),
        LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor | LLVMICmp | LLVMSelect | LLVMPHI
        | LLVMFreeze | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFNeg | LLVMFCmp | LLVMTrunc
        | LLVMZExt | LLVMSExt | LLVMFPTrunc | LLVMFPExt | LLVMSIToFP | LLVMUIToFP | LLVMBitCast
        | LLVMPtrToInt | LLVMPtrToAddr | LLVMIntToPtr | LLVMAddrSpaceCast | LLVMExtractValue
        | LLVMInsertValue | LLVMGetElementPtr | LLVMAlloca | LLVMLoad | LLVMStore | LLVMAtomicRMW
        | LLVMAtomicCmpXchg | LLVMFence | LLVMBr | LLVMSwitch | LLVMRet => true,
        _ => false,
    };
    is_total && !instruction.has_promises() && !instruction.operands().any(Value::is_partly_undefined)
}

/// Whether a divisor gives way to 1.
fn is_guard(divisor: Value) -> bool {
    divisor.is(LLVMSelect) && divisor.operand(1) == divisor.ty().integer(1)
}

fn is_defined_call(call: Value) -> bool {
    let callee = call.callee();
    let is_listed = || callee.name().split('.').nth(1).is_some_and(|word| DEFINED.contains(&word));
    !callee.is_intrinsic() || matches!(call.ty().form(), Form::Void) || !call.may_give_poison() || is_listed()
}

#[cfg(test)]
mod tests {
    use crate::llvm::Context;

    use super::*;

    #[test]
    fn each_source_of_poison_is_refused_until_it_is_defined() {
        let sources = [
            "%r = add nsw i32 %x, 1",
            "%r = add i32 %x, undef",
            "%r = lshr exact i32 %x, 1",
            "%r = shl i32 1, %x",
            "%r = sdiv i32 %x, -1",
            "%r = urem i32 7, %x",
            "%r = getelementptr inbounds i8, ptr %p, i32 %x",
            "%r = load i32, ptr %p, !range !{i32 0, i32 2}",
            "%r = fptoui float %f to i32",
            "%r = extractelement <3 x i32> %v, i32 %x",
            "%r = insertelement <3 x i32> %v, i32 0, i32 3",
            "%r = xor <3 x i32> %v, <i32 1, i32 poison, i32 1>",
            "%r = shufflevector <3 x i32> %v, <3 x i32> %v, <2 x i32> <i32 0, i32 poison>",
            "%r = call i32 @llvm.abs.i32(i32 %x, i1 true)",
            "%r = call i32 @llvm.ctlz.i32(i32 %x, i1 true)",
            "unreachable\nnext:",
        ];
        for source in sources {
            let context = Context::create();
            let text =
                format!("define void @f(i32 %x, float %f, ptr %p, <3 x i32> %v) {{\n{source}\nret void\n}}");
            let unit = Unit::parse(&context, c"e", &text).unwrap();
            assert!(check(&unit).is_err(), "`{source}` is accepted");
            assert_eq!(crate::simplify::define::everything(&unit), Ok(()));
            unit.verify().unwrap();
        }
    }
}
