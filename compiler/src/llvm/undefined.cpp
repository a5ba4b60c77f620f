// The C++ side of undefined.rs.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

extern "C" void ferrocl_drop_promises(LLVMValueRef value) {
    Instruction *instruction = unwrap<Instruction>(value);
    instruction->dropPoisonGeneratingAnnotations();
    instruction->dropUnknownNonDebugMetadata({LLVMContext::MD_prof});
}

extern "C" LLVMBool ferrocl_has_promises(LLVMValueRef instruction) {
    return unwrap<Instruction>(instruction)->hasPoisonGeneratingAnnotations();
}

extern "C" LLVMBool ferrocl_may_give_poison(LLVMValueRef instruction) {
    return canCreateUndefOrPoison(unwrap<Operator>(instruction));
}

extern "C" LLVMBool ferrocl_is_safe_divisor(LLVMValueRef divisor, bool is_signed) {
    using namespace PatternMatch;
    auto is_safe = [&](const APInt &lane) { return !lane.isZero() && !(is_signed && lane.isAllOnes()); };
    return match(unwrap(divisor), m_CheckedInt(is_safe));
}

extern "C" LLVMBool ferrocl_is_below(LLVMValueRef value, unsigned limit) {
    using namespace PatternMatch;
    Value *number = unwrap(value);
    auto is_below = [&](const APInt &lane) { return lane.ult(limit); };
    auto is_within = [&](const APInt &lane) { return lane.ule(limit); };
    auto below = m_CheckedInt(is_below), within = m_CheckedInt(is_within);
    return APInt::getAllOnes(number->getType()->getScalarSizeInBits()).ult(limit) || match(number, below) ||
           match(number, m_And(m_Value(), below)) || match(number, m_URem(m_Value(), within));
}

extern "C" LLVMBool ferrocl_is_compound(LLVMValueRef constant) {
    return isa<ConstantAggregate, ConstantExpr>(unwrap(constant));
}

extern "C" LLVMValueRef ferrocl_with_parts(LLVMValueRef value, LLVMValueRef *given) {
    Constant *constant = unwrap<Constant>(value);
    ArrayRef parts(unwrap<Constant>(given, constant->getNumOperands()), constant->getNumOperands());
    if (auto *address = dyn_cast<GEPOperator>(constant))
        return wrap(ConstantExpr::getGetElementPtr(address->getSourceElementType(), parts[0], parts.drop_front()));
    if (auto *expression = dyn_cast<ConstantExpr>(constant))
        return wrap(expression->getWithOperands(parts));
    if (auto *array = dyn_cast<ArrayType>(constant->getType()))
        return wrap(ConstantArray::get(array, parts));
    if (auto *structure = dyn_cast<StructType>(constant->getType()))
        return wrap(ConstantStruct::get(structure, parts));
    return wrap(ConstantVector::get(parts));
}

extern "C" DominatorTree *ferrocl_dominators(LLVMValueRef function) {
    return new DominatorTree(*unwrap<Function>(function));
}

extern "C" LLVMBool ferrocl_dominates(DominatorTree *tree, LLVMValueRef first, LLVMValueRef second) {
    return tree->dominates(unwrap<Instruction>(first), unwrap<Instruction>(second));
}

extern "C" void ferrocl_dispose_dominators(DominatorTree *tree) { delete tree; }
