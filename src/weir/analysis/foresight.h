// Guesses what optimistic assumptions may make constant. It only saves attempts: a wrong "yes" costs one, and a wrong
// "no" loses a fact.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// Whether a loop carries a value that constants alone decide, and that is no counter.
bool hasFormulaOfConstants(const Graph &graph);

class Foresight {
public:
  /// Whether a pointer is into an object whose contents may become values.
  using IsPromotable = llvm::function_ref<bool(Value)>;
  Foresight(const Graph &graph, IsPromotable isPromotable) : graph(graph), isPromotable(isPromotable) {}

  /// The address of such an object counts as a constant. With a theta, so does all from before it.
  bool mayBeConstant(Value value, Value theta = {}, unsigned depth = 0) const;
  bool mayBeDecided(Value gamma, Value theta = {}, unsigned depth = 0) const;
  /// Whether each repeat may pass a loop's port what it started with.
  bool mayBeInvariant(Value port) const;

private:
  bool mayRestore(Value value, Value port, unsigned depth) const;
  bool mayChooseOnly(Value choice, Value theta, unsigned depth, llvm::function_ref<bool(Value)> isWanted) const;

  const Graph &graph;
  IsPromotable isPromotable;
};

} // namespace weir
