#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// If a gamma's selector comes from `llvm.expect`, gives its copy the branch weights that this stands for.
void addExpectedWeights(const Graph &graph, Value gamma, Node &copy);

/// For each arm of a gamma, whether its weights say that it is almost never taken.
SmallVector<bool, 2> findColdArms(const Graph &graph, Value gamma);

} // namespace weir
