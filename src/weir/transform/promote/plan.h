// Which slots can be taken apart, and where.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// A run of a slot's bytes that is replaced as one.
struct Piece {
  enum class Fate : uint8_t {
    Value,  ///< A variable of `type`.
    Memory, ///< A smaller slot: only copies and fills touch it.
    Unused, ///< Never read, or never written.
  };
  uint64_t begin, end;
  Fate fate;
  Type *type = nullptr;
};

class PromotionPlan {
public:
  explicit PromotionPlan(const Graph &graph);

  /// A pointer into a slot: its number, and the offset if that is constant.
  struct Position {
    uint32_t slot = noIndex;
    bool isExact = true;
    int64_t offset = 0;
  };

  /// For each slot, its pieces in order, which cover it; none if it stays as it is.
  SmallVector<SmallVector<Piece, 2>, 8> pieces;
  bool isEmpty = true;

  /// Where a pointer points, if that is in a slot that is taken apart.
  const Position *positionOf(Value pointer) const {
    const Position *position = pointer.isNode() && positions[pointer].slot != noIndex ? &positions[pointer] : nullptr;
    return position && !pieces[position->slot].empty() ? position : nullptr;
  }

private:
  friend class SlotCutter;
  NodeMap<Position> positions;
};

} // namespace weir
