#pragma once

#include "weir/transform/passes.h"

namespace weir {

/// If the addresses of a function's labels only ever pass through ports and selects to its computed goto,
/// the same graph with small integers in their place and a switch on them.
std::optional<Graph> numberLabels(const Graph &graph, Analyses &analyses);

} // namespace weir
