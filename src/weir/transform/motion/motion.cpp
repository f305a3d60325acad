// Moves nodes over gammas, so that equal ones become one and no path runs what it does not need:
//
//  1. Twins by their operands, one on every path out of a gamma, move above it.
//  2. Twins by their uses, one on each of several paths to a label, move below it.
//  3. A node whose value all paths to its label but one have computed becomes a port.
//  4. A node that only one arm needs moves into it.
//
// All four read the same graph, and go by its edges, not by the order of independent nodes. It is edited once.
#include "weir/transform/motion/motion.h"

#include "weir/transform/passes.h"

namespace weir {

Progress passes::motion(Workspace &workspace, Symbol &lambda) {
  if (lambda.graph->isStraight())
    return Progress::None;
  MotionPlan plan(*lambda.graph, workspace.analyses);
  hoistTwins(plan);
  sinkTails(plan);
  removePartialRedundancy(plan);
  placeNearUses(plan);
  return apply(plan.edit, lambda);
}

} // namespace weir
