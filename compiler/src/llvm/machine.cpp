// Code generation with a choice of passes, which LLVM's C interface does not offer.

#include <llvm-c/TargetMachine.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace {

// Takes the target's list of passes, without those that are named.
struct Sieve : legacy::PassManagerBase {
  legacy::PassManager kept;
  StringSet<> skipped;

  void add(Pass *pass) override {
    const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
    if (info && skipped.contains(info->getPassArgument()))
      delete pass;
    else
      kept.add(pass);
  }
};

} // namespace

extern "C" LLVMMemoryBufferRef ferrocl_generate(LLVMTargetMachineRef handle, LLVMModuleRef module,
                                                const char *skipped, bool as_text) {
  TargetMachine &machine = *reinterpret_cast<TargetMachine *>(handle);
  machine.Options.EmitStackSizeSection = !as_text;
  machine.Options.MCOptions.AsmVerbose = as_text;
  // Unoptimized code takes its instructions from the same selector as the rest.
  machine.setO0WantsFastISel(false);
  SmallString<0> output;
  raw_svector_ostream stream(output);
  Sieve passes;
  passes.skipped.insert_range(split(skipped, ' '));
  auto kind = as_text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, kind))
    return nullptr;
  passes.kept.run(*unwrap(module));
  return wrap(MemoryBuffer::getMemBufferCopy(output).release());
}
