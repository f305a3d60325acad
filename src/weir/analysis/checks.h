// The comparisons that a loop's invariants may decide, such as bounds checks. Seeking invariants takes time, and pays
// only for these.
#pragma once

#include "weir/graph/graph.h"

#include <llvm/ADT/DenseSet.h>

namespace weir {

class Checks {
public:
  explicit Checks(const Graph &graph);

  bool isEmpty() const { return comparisons.empty(); }
  bool contains(Value comparison) const { return comparisons.contains(comparison); }
  /// Whether a check depends on a loop's port, by sums and choices alone.
  bool dependOn(Value port) const { return ports.contains(port); }

private:
  void collectPorts(Value value, unsigned depth, SmallVectorImpl<Value> &found) const;
  bool mayBeDecided(Value comparison, ArrayRef<Value> found) const;

  const Graph &graph;
  llvm::DenseSet<Value> comparisons, ports;
};

} // namespace weir
