// The plan of the pass `motion`, which its four steps add to in turn.
#pragma once

#include "weir/analysis/numbering.h"
#include "weir/graph/edit.h"
#include "weir/graph/journal.h"

#include <llvm/ADT/DenseSet.h>

namespace weir {

struct MotionPlan {
  MotionPlan(const Graph &graph, Analyses &analyses)
      : graph(graph), memory(Memory::of(graph, analyses)), numbering(graph, memory), edit(graph), fates(graph.size()) {}

  struct Fate {
    Value leader;         ///< For a hoisted node, the twin that stands for it.
    Value hoistedAbove;   ///< The gamma.
    bool isTaken = false; ///< A step has moved or replaced it, and the later ones must leave it alone.
  };

  Value leaderOf(Value value) const { return value.isNode() && fates[value].leader ? fates[value].leader : value; }
  /// Where a node is once twins are hoisted: at itself, or just before a gamma.
  Value positionOf(Value id) const { return fates[id].hoistedAbove ? fates[id].hoistedAbove : id; }

  const Graph &graph;
  const Memory &memory;
  const Numbering numbering;
  Edit edit;
  NodeMap<Fate> fates;
  /// The gammas above which something that writes has moved.
  llvm::DenseSet<Value> writesAbove;
  /// The labels whose ports or ways in have changed.
  llvm::DenseSet<Value> changedLabels;
  /// Values that new nodes and ports use, each with the label of the run in which it is needed.
  SmallVector<std::pair<Value, Value>, 16> addedUses;
};

void hoistTwins(MotionPlan &plan);
void sinkTails(MotionPlan &plan);
void removePartialRedundancy(MotionPlan &plan);
void placeNearUses(MotionPlan &plan);

} // namespace weir
