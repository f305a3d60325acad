// Guesses at the invariants of a loop, for the optimist to try.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

struct LoopRelations {
  /// `port predicate other`, where the other is a value of the graph: a port too, or from before the loop.
  struct Order {
    uint32_t port;
    Predicate predicate;
    Value other;
  };
  /// The port moves `factor` times as far as the leader.
  struct Tie {
    uint32_t port, leader;
    int64_t factor;
    bool isAssumed = false; ///< It is tried only once both are known to vary.
  };

  SmallVector<Order, 0> orders;
  SmallVector<Tie, 0> ties;
};

/// Relations among the ports that are of interest, by their positions, and the bounds that they are compared with.
LoopRelations proposeRelations(const Graph &graph, Value theta, llvm::function_ref<bool(Value)> isOfInterest);

/// The constants, in order, at which a range in the loop may stop growing.
SmallVector<int64_t, 0> proposeThresholds(const Graph &graph, Value theta);

} // namespace weir
