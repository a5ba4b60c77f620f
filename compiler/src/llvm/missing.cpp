// What LLVM's C interface lacks.

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

// Not every allocation that fails sets `errno`, which is all that a handler of the abort can go by.
extern "C" void ferrocl_abort_with_enomem() {
    install_out_of_memory_new_handler();
    install_bad_alloc_error_handler([](void *, const char *, bool) {
        errno = ENOMEM;
        abort();
    });
}

// `LLVMSetFastMathFlags` can only add flags.
extern "C" void ferrocl_clear_fast_math(LLVMValueRef instruction) {
  unwrap<Instruction>(instruction)->copyFastMathFlags(FastMathFlags());
}

// A block whose address has been taken keeps its start.
extern "C" void ferrocl_split_block(LLVMValueRef instruction) {
    Instruction *first = unwrap<Instruction>(instruction);
    BlockAddress::get(first->getParent()->splitBasicBlock(first));
}

namespace {

// What a target would tell LLVM of its address spaces.
struct Spaces : TargetTransformInfoImplBase {
    enum { GLOBAL = 1, CONSTANT = 2, GENERIC = 4 };

    explicit Spaces(const DataLayout &layout) : TargetTransformInfoImplBase(layout) {}
    unsigned getFlatAddressSpace() const override { return GENERIC; }
    bool hasVolatileVariant(Instruction *, unsigned) const override { return true; }

    // Neither the host nor an initializer knows any other memory.
    unsigned getAssumedAddrSpace(const Value *pointer) const override {
        auto *load = dyn_cast<LoadInst>(pointer);
        bool is_given = load && load->getPointerAddressSpace() == CONSTANT;
        return is_given && load->getType()->getPointerAddressSpace() == GENERIC ? GLOBAL : -1;
    }
};

} // namespace

extern "C" void ferrocl_infer_spaces(LLVMValueRef function) {
    auto spaces = [](const Function &in) { return TargetTransformInfo(std::make_unique<Spaces>(in.getDataLayout())); };
    FunctionAnalysisManager analyses;
    analyses.registerPass([&] { return TargetIRAnalysis(spaces); });
    analyses.registerPass([] { return AssumptionAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    InferAddressSpacesPass().run(*unwrap<Function>(function), analyses);
}

// Mirrors the structure in loops.rs.
struct CountedLoop {
  BasicBlock *const *blocks;
  size_t block_count;
  unsigned rounds;
  bool is_innermost;
};

// Offers each loop with a constant count to `choose`, inner loops first, and unrolls the chosen ones in
// full. LLVM's own pass takes one threshold, and only as an option of the whole process.
extern "C" void ferrocl_unroll_loops(LLVMValueRef value, void *state, bool (*choose)(void *, const CountedLoop *)) {
  Function &function = *unwrap<Function>(value);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  AssumptionCache assumptions(function);
  TargetLibraryInfoImpl no_library(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(no_library, &function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  TargetTransformInfo target(function.getDataLayout());
  OptimizationRemarkEmitter remarks(&function, nullptr);

  for (Loop *loop : loops) {
    simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
    formLCSSARecursively(*loop, dominators, &loops, &evolution);
  }
  auto outer_first = loops.getLoopsInPreorder();
  for (Loop *loop : reverse(outer_first)) {
    SmallVector<BasicBlock *> exits;
    loop->getExitingBlocks(exits);
    UnrollLoopOptions options{};
    for (BasicBlock *exit : exits)
      if (unsigned rounds = evolution.getSmallConstantTripCount(loop, exit))
        options.Count = options.Count ? std::min(options.Count, rounds) : rounds;
    CountedLoop counted{loop->getBlocks().data(), loop->getNumBlocks(), options.Count, loop->isInnermost()};
    if (options.Count && loop->isLoopSimplifyForm() && loop->isSafeToClone() && choose(state, &counted))
      UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions, &target, &remarks, true);
  }
}
