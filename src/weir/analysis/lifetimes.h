#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// Where a graph's slots are alive, by their lifetime markers. A slot that no marker starts is alive from the entry on.
/// Outside its lifetime a slot's bytes may be another's: reading them gives poison, and writing them is undefined.
class Lifetimes {
public:
  explicit Lifetimes(const Graph &graph);

  /// Both are about the point just before a node; for a theta, the start of any iteration.
  bool mayBeAlive(Value slot, Value node) const;
  bool isAlive(Value slot, Value node) const;

private:
  /// Sets of slots, as bits.
  struct Status {
    uint64_t maybeAlive = 0, maybeDead = 0;
    /// Returns whether anything was new.
    bool include(const Status &other);
  };

  uint64_t bitOf(Value slot) const;
  bool propagate(const Graph &graph);

  llvm::SmallDenseMap<Value, uint32_t, 8> marked; ///< Numbers the slots that have markers.
  NodeMap<Status> before;
};

} // namespace weir
