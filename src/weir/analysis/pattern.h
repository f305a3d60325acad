// A range of nodes, written so that equal code in any function gives equal words. Values from outside the range are
// numbered in the order of their first use. Debug records, locations and metadata are left out.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

class Pattern {
public:
  /// With `hasHoles`, the words leave out the constants that a parameter could stand for.
  Pattern(const Graph &graph, Value first, bool hasHoles) : graph(&graph), range{first, first}, hasHoles(hasHoles) {}

  /// Takes in the nodes up to `last`, which must hold each gamma and theta whole, with the targets of its exits.
  /// Returns false, and is of no further use, if one of them cannot be shared.
  bool extendTo(Value last);

  struct Hole {
    Value user;
    unsigned position;
  };
  Value constantIn(const Hole &hole) const { return graph->operand(hole.user, hole.position); }

  const Graph *graph;
  NodeRange range;
  SmallVector<uint64_t, 0> words;
  SmallVector<Value, 16> code; ///< The nodes, without debug records.
  SmallVector<Value, 4> inputs;
  SmallVector<Hole, 0> holes;
  unsigned size = 0; ///< In the unit of `sizeOf`.

private:
  void addState(Value id);
  void addOperand(Value user, unsigned position);
  uint64_t positionOf(Value id) const { return llvm::lower_bound(code, id) - code.begin(); }

  bool hasHoles, hasPassableInputs = true;
};

/// Of a node's metadata, what the nodes at the same place in equal patterns have too.
const Attachments *commonAttachments(ArrayRef<const Pattern *> twins, Value node);

} // namespace weir
