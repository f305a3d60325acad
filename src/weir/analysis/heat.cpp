#include "weir/analysis/heat.h"

#include "weir/analysis/frequency.h"
#include "weir/graph/call.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>

namespace weir {

// Guesses multiply along a chain of calls, and so do their errors: the range is kept narrow.
static constexpr float coldest = 0.25F, hottest = 10;
/// Other modules may call an external function from anywhere, and may end up with this copy of an inline one.
static constexpr float external = 1.5F, shared = 0.5F, startUp = 0.5F;
static constexpr float recursion = 4;

bool startsProgram(const llvm::Function &function) {
  return function.getName() == "main" || function.getSection() == ".text.startup";
}

static float heatOf(const llvm::Function &function, float fromCallers) {
  if (startsProgram(function))
    return startUp;
  if (function.hasFnAttribute(llvm::Attribute::Hot))
    return hottest;
  if (function.hasFnAttribute(llvm::Attribute::Cold))
    return coldest;
  bool hasUnknownCallers = !function.isDiscardableIfUnused() || fromCallers == 0;
  return std::max(fromCallers, hasUnknownCallers ? external : function.hasLocalLinkage() ? coldest : shared);
}

void Heat::estimate(ArrayRef<Group> callOrder) {
  if (callOrder.empty())
    return;
  llvm::ProfileSummaryInfo profile(*callOrder[0].members[0]->global->getParent());
  for (const Group &group : llvm::reverse(callOrder))
    for (const Symbol *lambda : llvm::reverse(group.members)) {
      const llvm::Function &function = *lambda->function();
      float repeats = group.isRecursive && group.members.size() <= maxSmallGroup ? recursion : 1;
      float own = std::min(heatOf(function, byFunction.lookup(&function)) * repeats, hottest);
      if (auto count = profile.hasProfileSummary() ? function.getEntryCount() : std::nullopt)
        own = hottest * float(count->getCount()) / float(std::max<uint64_t>(profile.getOrCompHotCountThreshold(), 1));
      byFunction[&function] = own;
      const Graph &graph = *lambda->graph;

      for (Value id : graph.all()) {
        llvm::Function *callee = has(graph[id].op, trait::Calls) ? CallView(graph, id).callee() : nullptr;
        if (!callee || callee->isDeclaration() || callee == &function ||
            (profile.hasProfileSummary() && callee->hasProfileData()))
          continue;

        float &theirs = byFunction[callee];
        theirs = std::min(theirs + own * frequencyOf(graph, id), hottest);
      }
    }
}

} // namespace weir
