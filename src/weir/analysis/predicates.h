// Predicate tracing: which values a selector can take, and which regions can follow which.
//
// A region is named by its label; a join stands for the rest of the region that it continues.
// A tracer belongs to one graph, and a graph never changes, so no cached answer can go stale.
#pragma once

#include "weir/analysis/value_set.h"
#include "weir/graph/graph.h"

namespace weir {

/// What must be true of some integers for control to go on from a point to a chosen place.
class PathCondition {
public:
  struct Requirement {
    Value value;
    ValueSet allowed;
  };

  /// Adds what entering an arm asks of its selector. Returns false if that cannot be.
  bool requireArm(const Graph &graph, Value arm);
  /// Moves the point from the end of a label's run to the end of the run that reaches it by `column`.
  /// Returns false if that origin cannot supply the values required.
  bool stepBack(const Graph &graph, Value label, unsigned column);
  /// Whether all that this requires, `other` requires too.
  bool isImpliedBy(const PathCondition &other) const;

  SmallVector<Requirement, 2> requirements;

private:
  bool require(const Graph &graph, Value value, const ValueSet &allowed, unsigned depth = 0);
};

class PredicateTracer {
public:
  explicit PredicateTracer(const Graph &graph) : graph(graph) {}

  /// The values that a scalar integer can take, through constants, selects and all kinds of ports.
  ValueSet valuesOf(Value value);
  /// What a region contributes to a value *if its contribution is the one chosen*. That is not what the
  /// value must be once the region has run: a later gamma may replace it.
  ValueSet valuesIfChosenFrom(Value value, Value origin);
  /// What the selectors of all gammas around a region must be for it to run.
  PathCondition requirementsOf(Value label) const;

  enum class Span : uint8_t {
    SameIteration, ///< No loop around the origin repeats in between.
    AnyLater,
  };
  /// Whether `target` may be entered after `origin` was. Only "no" is a claim.
  bool canFollow(Value origin, Value target, Span span);

private:
  ValueSet trace(Value value, NodeRange origin, unsigned depth);
  bool search(Value origin, Value target, Span span) const;

  const Graph &graph;
  llvm::DenseMap<Value, ValueSet> values;
  llvm::DenseMap<std::tuple<Value, Value, unsigned>, bool> answers;
};

} // namespace weir
