// How many values a loop keeps alive, beside how many registers it has for them.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

class Pressure {
public:
  explicit Pressure(const Graph &graph) : graph(graph) {}

  /// Whether one more value that lives throughout a loop is likely to be spilled, or to have another spilled.
  bool isCrowded(Value theta) const;

private:
  bool estimate(Value theta) const;

  const Graph &graph;
  mutable llvm::SmallDenseMap<Value, bool, 8> known;
};

} // namespace weir
