#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// Whether a node is an exit that the textbook RVSDG does not have. There, an arm yields to its own gamma,
/// a theta's body ends in the one test that repeats or leaves it, and a lambda returns at its end.
/// Arms that diverge and `musttail` calls are allowed in both forms.
bool isTaggedExit(const Graph &graph, Value node);

} // namespace weir
