#include "tools/gate.h"

#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>

namespace weir {

/// Null if a pass runs on more than one.
static const llvm::Function *functionOf(const llvm::Any &unit) {
  if (const auto *function = llvm::any_cast<const llvm::Function *>(&unit))
    return *function;
  const auto *loop = llvm::any_cast<const llvm::Loop *>(&unit);
  return loop ? (*loop)->getHeader()->getParent() : nullptr;
}

bool Gate::allows(llvm::StringRef pass, const llvm::Any &unit) {
  if (isMatching)
    return true;
  // Weir follows variables by their declarations. Those that stay in memory are tracked after it.
  if (pass == "AssignmentTrackingPass" && expectsWeir) {
    owesAssignmentTracking = true;
    return false;
  }
  // Weir's `signatures` does this, and LLVM's leaves `allocsize` naming a parameter that is gone.
  if (pass == "ArgumentPromotionPass" && (isSimplifying || hasRun))
    return false;
  if (postponed && isProfiling(pass))
    isSimplifying = true;
  if (isSimplifying)
    return allowsWhileSimplifying(pass, unit);
  const llvm::Function *function = functionOf(unit);
  return !function || late.allows(pass, *function);
}

bool Gate::allowsWhileSimplifying(llvm::StringRef pass, const llvm::Any &unit) {
  static const llvm::StringSet<> replaced = {"InferFunctionAttrsPass",
                                             "SimplifyCFGPass",
                                             "SROAPass",
                                             "EarlyCSEPass",
                                             "CallSiteSplittingPass",
                                             "IPSCCPPass",
                                             "CalledValuePropagationPass",
                                             "GlobalOptPass",
                                             "PromotePass",
                                             "InstCombinePass",
                                             "DeadArgumentEliminationPass",
                                             "GlobalDCEPass"};
  if (guests.contains(pass))
    return true;
  // The inliner's walk also holds the passes that simplify each function and split coroutines.
  if (pass == "ModuleInlinerWrapperPass") {
    if (postponed)
      std::exchange(postponed, nullptr)();
    return walks();
  }
  if (pass == "DevirtSCCRepeatedPass" && !guests.empty())
    return true;
  if (const llvm::Function *function = functionOf(unit);
      function && (walks() || !llvm::any_cast<const llvm::Function *>(&unit)))
    return !finished.contains(function->getName());
  if (const auto *group = llvm::any_cast<const llvm::LazyCallGraph::SCC *>(&unit))
    return llvm::any_of(**group,
                        [&](const llvm::LazyCallGraph::Node &node) { return !finished.contains(node.getName()); });
  return !replaced.contains(pass);
}

void Gate::noteChange(llvm::StringRef pass, const llvm::Any &unit) {
  if (const llvm::Function *function = isMatching ? nullptr : functionOf(unit))
    late.noteChange(pass, *function);
}

void Gate::noteResults(const llvm::Module &module, Statistics statistics) {
  hasRun = true;
  hasSkipped = !statistics.skippedFunctions.empty();
  finished.clear();
  // LLVM's inliner changes functions without saying which.
  late.start(walks() ? LatePasses::ByFunction() : std::move(statistics.prospects), linksLater);
  if (!walks())
    return;
  for (const llvm::Function &function : module)
    finished.insert(function.getName());
  for (const llvm::Function *function : statistics.skippedFunctions) {
    finished.erase(function->getName());
    if (!function->isPresplitCoroutine())
      continue;
    // LLVM elides a coroutine's frame once it has inlined the first part into a caller.
    hasCoroutines = true;
    for (const llvm::User *user : function->users())
      if (const auto *call = dyn_cast<llvm::CallBase>(user))
        finished.erase(call->getFunction()->getName());
  }
}

void Gate::disarm() {
  isSimplifying = expectsWeir = hasRun = hasSkipped = false;
  late = {};
}

} // namespace weir
