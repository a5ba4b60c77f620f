// Reads debug information, of which LLVM's C interface gives only a part.

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instruction.h>

using namespace llvm;

// These two mirror the structures in debug.rs.
struct Text {
    const char *start;
    size_t length;
};

struct DebugLocation {
    Text file, source;
    unsigned line, column;
};

static Text text(StringRef string) { return {string.empty() ? "" : string.data(), string.size()}; }

extern "C" bool ferrocl_debug_location(LLVMValueRef instruction, DebugLocation *result) {
    const DILocation *location = unwrap<Instruction>(instruction)->getDebugLoc();
    if (!location || location->getLine() == 0)
        return false;
    *result = {text(location->getFilename()), text(location->getSource().value_or("")), location->getLine(),
               location->getColumn()};
    return true;
}

extern "C" Text ferrocl_variable_name(LLVMValueRef variable) {
    if (auto *global = dyn_cast<GlobalVariable>(unwrap(variable))) {
        SmallVector<DIGlobalVariableExpression *> descriptions;
        global->getDebugInfo(descriptions);
        return text(descriptions.empty() ? "" : descriptions[0]->getVariable()->getName());
    }
    auto declarations = findDVRDeclares(unwrap(variable));
    return text(declarations.empty() ? "" : declarations[0]->getVariable()->getName());
}
