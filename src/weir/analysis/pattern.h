// The one encoding of a subgraph: a range of nodes, written so that equal code in any function gives equal words.
//
// Labels, gammas, ends and the successors of states come in their order. Any other node comes where it is first needed,
// with its run and its edges, so that the order of independent nodes makes no difference. Values and labels from
// outside the range are numbered in the order of their first use. Debug records, locations and metadata are left out.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

class Pattern {
public:
  enum class Purpose : uint8_t {
    Merging,           ///< One copy is to stand for another in the same function.
    Outlining,         ///< It is to be a function, and its inputs parameters.
    OutliningWithHoles ///< The same, and the words leave out the constants that a parameter could stand for.
  };

  Pattern(const Graph &graph, Value first, Purpose purpose) : graph(&graph), range{first, first}, purpose(purpose) {}

  /// Takes in the nodes up to `last`, which must hold each gamma and theta whole.
  /// Returns false, and is of no further use, if one of them does not permit the purpose.
  bool extendTo(Value last);

  struct Hole {
    Value user;
    unsigned position;
  };
  Value constantIn(const Hole &hole) const { return graph->operand(hole.user, hole.position); }

  /// Where a node is in `code`. Equal patterns have twins at each place.
  uint32_t placeOf(Value id) const { return places[id.index() - range.first.index()]; }

  const Graph *graph;
  NodeRange range;
  SmallVector<uint64_t, 0> words;
  SmallVector<Value, 16> code;
  SmallVector<Value, 4> inputs;
  SmallVector<Hole, 0> holes;
  unsigned size = 0; ///< In the unit of `sizeOf`.

private:
  void number(Value id);
  void addWithOperands(Value id);
  void add(Value id);
  void addShape(Value id);
  void addOperand(Value user, unsigned position);
  void addReference(Value value);
  SmallVector<Hole, 4> usesOf(Value id) const;

  Purpose purpose;
  bool isPermitted = true;
  SmallVector<uint32_t, 16> places;
};

/// Of a node's metadata, what the nodes at the same place in equal patterns have too.
const Attachments *commonAttachments(ArrayRef<const Pattern *> twins, Value node);

} // namespace weir
