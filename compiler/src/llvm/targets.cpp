// Stands in for a file of llvm-sys that names every target, and so has them all linked and constructed at
// start-up. The code generator registers its one target by name, so nothing calls these.

#define NOTHING(name) \
  extern "C" int name() { return 1; }

NOTHING(LLVM_InitializeAllAsmParsers)
NOTHING(LLVM_InitializeAllAsmPrinters)
NOTHING(LLVM_InitializeAllDisassemblers)
NOTHING(LLVM_InitializeAllTargetInfos)
NOTHING(LLVM_InitializeAllTargetMCs)
NOTHING(LLVM_InitializeAllTargets)
NOTHING(LLVM_InitializeNativeAsmParser)
NOTHING(LLVM_InitializeNativeAsmPrinter)
NOTHING(LLVM_InitializeNativeDisassembler)
NOTHING(LLVM_InitializeNativeTarget)
