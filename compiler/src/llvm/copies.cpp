// Copies of code, which LLVM's C interface cannot make.

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

extern "C" LLVMValueRef ferrocl_copy_function(LLVMValueRef function) {
  ValueToValueMapTy copies;
  return wrap(CloneFunction(unwrap<Function>(function), copies));
}

extern "C" bool ferrocl_inline_call(LLVMValueRef call) {
  InlineFunctionInfo nothing;
  return InlineFunction(*unwrap<CallBase>(call), nothing, false, nullptr, /*InsertLifetime=*/false).isSuccess();
}

extern "C" void ferrocl_absorb_successor(LLVMBasicBlockRef value) {
  BasicBlock *block = unwrap(value), *successor = block->getSingleSuccessor();
  block->getTerminator()->eraseFromParent();
  ValueToValueMapTy copies;
  for (Instruction &original : *successor) {
    if (auto *phi = dyn_cast<PHINode>(&original)) {
      copies[phi] = phi->getIncomingValueForBlock(block);
      continue;
    }
    Instruction *copy = original.clone();
    copy->insertInto(block, block->end());
    RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    copies[&original] = copy;
  }
  for (PHINode &phi : make_early_inc_range(successor->phis()))
    phi.removeIncomingValue(block);
}
