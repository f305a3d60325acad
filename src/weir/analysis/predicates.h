// The one reasoner about paths: which values a selector can have, and whether one run can follow another.
// It looks back from a point over a draft or a graph, or ahead over a graph, always by what is known at that point.
#pragma once

#include "weir/analysis/value_set.h"
#include "weir/graph/graph.h"

namespace weir {

/// What is known of values at some point. By itself, nothing.
class Knowledge {
public:
  virtual ~Knowledge() = default;
  /// The constant that a value is, or else the value.
  virtual Value constantOf(Value value) const { return value; }
  virtual std::optional<bool> decide(Predicate /*predicate*/, Value /*a*/, Value /*b*/) const { return std::nullopt; }
};

/// All values that a scalar integer can take, through constants, selects and all kinds of ports.
ValueSet traceValues(const Graph &graph, Value value);

/// The values of its selector for which an `if` or `switch` takes an arm, if it has few enough cases to tell.
std::optional<ValueSet> valuesSelecting(const NodeTable &table, Value gamma, uint32_t arm);

/// Looks back: how can control have come to the point?
class PathTracer : public Knowledge {
public:
  /// One of the ways out of a run.
  struct Turn {
    uint32_t run;
    Value last;
    uint32_t arm;
  };

  explicit PathTracer(const NodeTable &table) : table(table) {}

  /// Whether the point can follow a turn. Only "no" is a claim.
  bool mayHaveTaken(Turn turn) const;
  /// Whether a port can have got its value by one way into its label. Only "no" is a claim.
  bool mayHavePassed(Value port, unsigned column) const;
  /// Only "yes" is a claim.
  bool mustHaveRun(uint32_t run) const;

protected:
  /// Nothing for a loop's start.
  virtual std::optional<Turn> onlyWayInto(uint32_t run) const = 0;
  /// Whether a run is on every path to the point, whatever the values.
  virtual bool hasRun(uint32_t run) const = 0;

private:
  std::optional<bool> isTaken(Turn turn) const;

  const NodeTable &table;
};

/// What must be true of some integers for control to go on from a point of a graph to a chosen place.
class PathCondition final : public PathTracer {
public:
  explicit PathCondition(const Graph &graph) : PathTracer(graph), graph(graph) {}

  /// Moves the point from the end of a label's run to the end of the run that reaches it by `column`.
  /// Returns false if that run cannot supply the values required.
  bool stepBack(Value label, unsigned column);

  /// Whether the point can follow the end of a run. In an earlier iteration, only what no loop computes was the same.
  bool canFollow(Value last, bool crossesIterations) const;

  Value constantOf(Value value) const override;
  std::optional<bool> decide(Predicate predicate, Value a, Value b) const override;

private:
  struct Requirement {
    Value value;
    ValueSet allowed;
  };

  std::optional<Turn> onlyWayInto(uint32_t run) const override;
  bool hasRun(uint32_t /*run*/) const override { return false; }
  const ValueSet *find(Value value) const;
  bool require(Value value, const ValueSet &allowed, unsigned depth);

  const Graph &graph;
  SmallVector<Requirement, 2> requirements;
};

/// Looks ahead: follows control through a graph for as long as it has no choice, and never into a loop's start.
class Way {
public:
  Way(const Graph &graph, const Knowledge &knowledge) : graph(graph), knowledge(knowledge) {}
  explicit Way(const Graph &graph);

  /// The label that the end of a run leads to; nothing if that is not known.
  Value follow(Value last);

  /// What a port on the way was passed; else the value.
  Value resolve(Value value) const { return passed.lookup_or(value, value); }

private:
  /// A constant or a value from before the way, if the node is known to be one.
  Value predict(Value value, unsigned depth) const;

  const Graph &graph;
  const Knowledge &knowledge;
  Value start; ///< The first label on the way.
  llvm::SmallDenseMap<Value, Value, 16> passed;
};

} // namespace weir
