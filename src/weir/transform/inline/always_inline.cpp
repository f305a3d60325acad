// Inlines only `always_inline` callees and changes nothing else: all that `optnone` allows.
#include "weir/graph/call.h"
#include "weir/transform/inline/inline.h"

namespace weir {

Progress passes::alwaysInline(Workspace &workspace, Symbol &lambda) {
  const Graph &graph = *lambda.graph;
  for (Value node : graph.all())
    if (has(graph[node].op, trait::Calls) && CallView(graph, node).has(llvm::Attribute::AlwaysInline))
      return sweepAndInline(workspace, lambda, Builder::Mode::Verbatim);
  return Progress::None;
}

} // namespace weir
