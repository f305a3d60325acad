// Predicts the size of a copy without making it: one sweep that propagates constants, skips the arms that
// they rule out, and counts accesses to a slot as free for as long as it could be promoted.
// It only guides decisions. The copy itself is right whatever was predicted.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

class DryRun {
public:
  struct Known {
    Value constant = {};
    Value base = {}; ///< A pointer is `offset` bytes from this.
    int64_t offset = 0;
    bool isNonNull = false;
  };

  /// With `foreseesUnrolling`, a small loop counts as LLVM's late passes are likely to leave it.
  explicit DryRun(const Graph &graph, bool foreseesUnrolling = false)
      : graph(graph), foreseesUnrolling(foreseesUnrolling) {}

  /// Forgets sizes and assumptions, to look at other nodes.
  void restart();
  /// Says what a value from before the swept nodes is.
  void assume(Value value, const Known &what) { entry(value) = {what, assumption}; }
  /// Says what the parameters are, by the arguments of a call in another function.
  void assumeArguments(const NodeTable &caller, const Node &call, ArrayRef<Value> arguments);
  /// Adds the nodes to `size`. Stops, and returns false, as soon as that exceeds the limit.
  bool sweep(NodeRange nodes, int limit);

  Known of(Value value) const;
  /// What the exits that the last sweep reached all pass to a port; nothing if it reached none.
  std::optional<Known> passedTo(Value target, Value port);
  bool wasReached(Value exit) const { return entries.covers(exit) && entries[exit].stamp == sweeps; }

  int size = 0;
  unsigned decidedGammas = 0;

private:
  struct Entry {
    Known known;
    uint32_t stamp = 0; ///< Of the sweep that visited it, or of its assumption.
  };
  struct Slot {
    int saved = 0;
    bool isPinned = false;
  };

  Entry &entry(Value node) { return entries.cover(node); }
  Value constantOf(Value value) const;
  Value visit(Value id);
  Value visitLabel(Value id);
  Value foldComparison(Value id) const;
  bool folds(Value id);
  bool usesOnlySlot(Value id);
  Slot *slotAt(Value pointer);
  void pin(Value pointer);

  const Graph &graph;
  bool foreseesUnrolling;
  NodeMap<Entry> entries;
  uint32_t assumption = 1, sweeps = 1;
  llvm::SmallDenseMap<Value, Slot, 4> slots;
  llvm::SmallDenseMap<Value, Value, 4> takenArms;
  Value label;
};

} // namespace weir
