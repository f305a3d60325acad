#include "weir/graph/effects.h"
#include "weir/transform/inline/policy.h"
#include "weir/transform/passes.h"

#include <llvm/Transforms/Utils/BuildLibCalls.h>

namespace weir {

Workspace::Workspace(Program &program, Level level, uint64_t seed)
    : program(program), level(level), seed(seed), analyses(program.context.module, level == Level::O3),
      inlining(std::make_unique<InlinePolicy>(*this)) {}

Workspace::~Workspace() = default;

bool Workspace::isChecked(const llvm::Function &function) const { return checksBounds || isSanitized(function); }

llvm::Function *Workspace::declare(llvm::LibFunc function, llvm::FunctionType *type, const llvm::Function &caller) {
  llvm::Module &module = program.context.module;
  llvm::TargetLibraryInfo library(analyses.library, &caller);
  if (!llvm::isLibFuncEmittable(&module, &library, function) || isChecked(caller))
    return nullptr;
  // A module that defines it may be the library itself.
  auto *declared = cast<llvm::Function>(llvm::getOrInsertLibFunc(&module, library, function, type).getCallee());
  if (!declared->isDeclaration() || declared->getFunctionType() != type)
    return nullptr;
  llvm::inferNonMandatoryLibFuncAttrs(*declared, library);
  Symbol *symbol = program.symbolOf(declared);
  (symbol ? *symbol : program.add(*declared)).isRemoved = false;
  return declared;
}

const Recursion &Workspace::recursion() { return cycles ? *cycles : cycles.emplace(program, analyses.library); }

} // namespace weir
