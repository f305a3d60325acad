#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// The start of a function that tests for a short way to return, and does nothing else until it has chosen.
/// That much can be inlined. Where it chooses otherwise, the whole function is called and starts over.
struct FastPath {
  static std::optional<FastPath> of(const Graph &graph);

  SmallVector<Value, 2> slowLabels = {};
  unsigned size = 0;
  float share = 0; ///< Of the calls, those that are expected to take it.
};

} // namespace weir
