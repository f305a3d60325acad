// Finds out how internal variables are used. Those that nothing writes become constant memory here;
// the builder then folds loads of unwritten bytes and drops stores that nothing reads.
#include "weir/transform/passes.h"

namespace weir {

void passes::globals(Workspace &workspace) {
  workspace.analyses.globals.analyze(workspace.program);
  for (llvm::GlobalVariable &global : workspace.program.context.module.globals())
    if (workspace.analyses.globals.isNeverWritten(&global) &&
        permitQuietly({workspace.program.context, global}, "made {0} constant"))
      global.setConstant(true);
}

} // namespace weir
