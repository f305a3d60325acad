#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// If a gamma's selector comes from `llvm.expect`, gives its copy the branch weights that this stands for.
void addExpectedWeights(const Graph &graph, Value gamma, Node &copy);

} // namespace weir
