// The options of a target machine that LLVM's C interface does not reach.

#include <llvm-c/TargetMachine.h>
#include <llvm/Target/TargetMachine.h>

extern "C" void ferrocl_record_stack_sizes(LLVMTargetMachineRef machine) {
    reinterpret_cast<llvm::TargetMachine *>(machine)->Options.EmitStackSizeSection = true;
}
