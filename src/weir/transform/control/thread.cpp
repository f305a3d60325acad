// Jump threading to the end: repeats the simplifier's own, with no limit on the labels that an exit passes.
#include "weir/transform/control/thread.h"

#include "weir/transform/scalar/simplify.h"

namespace weir {

static constexpr unsigned maxRounds = 8;

Graph threadToTheEnd(Workspace &workspace, const Graph &first) {
  std::optional<Graph> graph;
  for (unsigned round = 0; round < maxRounds; ++round) {
    Builder builder(graph ? *graph : first, workspace.analyses);
    Simplifier simplifier(graph ? *graph : first, builder);
    simplifier.threadsFar = true;
    graph = simplifier.rewrite();
    if (builder.followUps == 0)
      break;
  }
  return std::move(*graph);
}

Progress passes::thread(Workspace &workspace, Symbol &lambda) {
  bool wasTextbook = lambda.graph->isTextbook();
  lambda.setGraph(threadToTheEnd(workspace, *lambda.graph));
  // The textbook form's predicates are no state machines of the program's own.
  if (!wasTextbook)
    return std::max(passes::stateMachines(workspace, lambda), Progress::Settled);
  // Its loops nest one predicate and its payload in another, and each one that goes uncovers the next.
  for (unsigned round = 0; round < maxRounds; ++round) {
    uint32_t before = lambda.graph->codeSize();
    lambda.setGraph(threadToTheEnd(workspace, *lambda.graph));
    if (lambda.graph->codeSize() >= before)
      break;
  }
  return Progress::Settled;
}

} // namespace weir
