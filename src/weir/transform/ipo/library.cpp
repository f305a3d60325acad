// Gives the declarations of library functions the attributes that LLVM knows them to have.
#include "weir/transform/passes.h"

#include <llvm/Transforms/Utils/BuildLibCalls.h>

namespace weir {

using llvm::Attribute;

void passes::library(Workspace &workspace) {
  for (llvm::Function &function : workspace.program.context.module) {
    llvm::LibFunc known = llvm::NotLibFunc;
    if (function.isDeclaration() && !function.hasOptNone() && !function.hasFnAttribute(Attribute::NoBuiltin) &&
        workspace.analyses.library.getLibFunc(function, known))
      llvm::inferNonMandatoryLibFuncAttrs(function, llvm::TargetLibraryInfo(workspace.analyses.library, &function));
  }
}

} // namespace weir
