#include "weir/graph/textbook.h"

namespace weir {

static bool isTailTest(const Graph &graph, Value gamma) {
  Value theta = graph.regionOf(gamma);
  if (!graph.is(gamma, Op::If) || !graph.is(theta, Op::Theta) || graph.joinOf(gamma).next() != graph.joinOf(theta))
    return false;
  SmallVector<Value, 2> arms = graph.arms(gamma);
  Value repeat = graph.immediateExit(arms[0]), leave = graph.immediateExit(arms[1]);
  return repeat && leave && graph.targetOf(repeat) == theta && graph.targetOf(leave) == graph.joinOf(theta);
}

bool isTaggedExit(const Graph &graph, Value node) {
  Value region = graph.regionOf(node);
  if (graph.is(node, Op::Return))
    return region != Graph::entry && !graph.followsMustTail(node);
  if (!graph.is(node, Op::Exit))
    return false;
  return !graph.is(region, Op::Arm) ||
         (graph.targetOf(node) != graph.joinOf(graph.ownerOf(region)) && !isTailTest(graph, graph.ownerOf(region)));
}

} // namespace weir
