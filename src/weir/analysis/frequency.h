#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// Guesses how often each run of a graph executes for one call of its function: from branch weights
/// where there are any, and else from loops, exceptions and paths that end in `unreachable`.
class Frequencies {
public:
  explicit Frequencies(const Graph &graph);

  /// For any node but the entry.
  float of(Value node) const { return byLabel[has(graph[node].op, trait::Label) ? node : graph.runOf(node)]; }
  float ofEntering(Value theta) const { return byLabel[graph.runOf(theta)]; }

private:
  void guess();
  void measure();
  float guessIterations(Value theta) const;
  void shareOut(Value gamma);
  void findDoomed();
  SmallVector<float, 2> sharesOf(Value gamma, ArrayRef<Value> arms, Value loop) const;

  const Graph &graph;
  NodeMap<float> byLabel;
  /// The labels from which no path returns.
  NodeMap<bool> isDoomed;
};

/// How often a node runs for one call of its function.
inline float frequencyOf(const Graph &graph, Value id) {
  return graph.isStraight() ? 1 : graph.analysis<Frequencies>().of(id);
}

} // namespace weir
