// What LLVM's C interface lacks.

#include <llvm/IR/FMF.h>
#include <llvm/IR/Instruction.h>

// `LLVMSetFastMathFlags` can only add flags.
extern "C" void ferrocl_clear_fast_math(LLVMValueRef instruction) {
  llvm::unwrap<llvm::Instruction>(instruction)->copyFastMathFlags(llvm::FastMathFlags());
}
