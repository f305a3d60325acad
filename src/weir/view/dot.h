// The graph in Graphviz's language: a cluster for each gamma, theta and region.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

void printDot(llvm::raw_ostream &out, const Graph &graph);

} // namespace weir
