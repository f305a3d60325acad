// The cheap use of the promoter, while functions are being inlined: it takes apart only the slots that are certain to
// allow it, and leaves the ports to sealing.
#include "weir/transform/promote/promoter.h"

namespace weir {

Progress passes::promote(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  if (graph.slots().empty())
    return Progress::None;
  PromotionPlan plan(graph, workspace.isChecked(graph.function()) ? Reach::Fixed : Reach::Chosen);
  if (plan.isEmpty)
    return Progress::None;
  plan.report();
  Builder builder(graph, workspace.analyses);
  lambda.setGraph(Promoter(graph, builder, &plan).rewrite());
  return Progress::Open;
}

} // namespace weir
