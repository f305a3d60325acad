// Symbolic expression optimization: the optimist, with the objects that it may promote. If one of them turns out to
// escape, the sweep is made again without it.
#include "weir/transform/scalar/optimist.h"

namespace weir {

/// After this many sweeps, no object is hoped for.
static constexpr unsigned maxHopefulSweeps = 2;

Progress passes::seo(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  bool hasObjects = !graph.slots().empty() || (graph[Graph::entry].effects & effect::Heap);
  bool isPlain = workspace.isChecked(graph.function()) || graph.callsReturnsTwice();
  SmallVector<Value, 4> refuted;
  for (unsigned sweep = 1;; ++sweep) {
    std::optional<PromotionPlan> plan;
    if (hasObjects && !isPlain)
      plan.emplace(graph, Reach::Hopeful, refuted);
    Builder builder(graph, workspace.analyses);
    Optimist optimist(graph, builder, plan ? &*plan : nullptr);
    optimist.copyAll();
    if (SmallVector<Value, 4> more = optimist.findRefuted(); !more.empty()) {
      refuted.append(more);
      if (exceeds(graph, sweep + 1, maxHopefulSweeps, "sweeps that hope for slots"))
        for (const OwnObject &object : plan->uses.objects)
          refuted.push_back(object.id);
      continue;
    }
    if (plan)
      plan->report();
    lambda.setGraph(builder.finish());
    return builder.followUps != 0 || (plan && !plan->isEmpty) ? Progress::Open : Progress::Settled;
  }
}

} // namespace weir
