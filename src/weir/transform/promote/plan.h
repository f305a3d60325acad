// Which objects are taken apart, and where.
#pragma once

#include "weir/transform/promote/pieces.h"

#include <llvm/ADT/DenseSet.h>

namespace weir {

class PromotionPlan {
public:
  /// It has no hope for the `refuted` objects.
  PromotionPlan(const Graph &graph, Reach reach, ArrayRef<Value> refuted = {});

  /// Where a pointer points, if that is in an object that is taken apart.
  std::optional<Position> positionOf(Value pointer) const {
    Position position = uses.positionOf(pointer);
    return position.object != noIndex && !pieces[position.object].empty() ? std::optional(position) : std::nullopt;
  }
  /// The same for an operand, unless it is one that only the optimist can resolve.
  std::optional<Position> positionAt(Value user, unsigned position) const {
    return obstacles.contains({user, position}) ? std::nullopt : positionOf(graph.operand(user, position));
  }
  /// Reports what became of the objects.
  void report() const;

  ObjectUses uses;
  /// For each object, its pieces; none if it stays as it is.
  SmallVector<SmallVector<Piece, 2>, 8> pieces;
  bool isEmpty = true;
  /// Whether the pieces are few enough for the builder to know their values as it goes.
  bool isEager = false;

private:
  SmallVector<Piece, 2> takeApart(uint32_t index);
  bool fitsBudget(uint32_t index);
  uint32_t exitsInto(Value structure);
  void dropIncompleteWebs();
  void explain(const OwnObject &object, const char *text) const;

  const Graph &graph;
  Reach reach;
  llvm::DenseSet<Operand> obstacles;
  uint64_t budget = 0;
  NodeMap<uint32_t> charged;
  llvm::DenseMap<Value, uint32_t> exitCounts;
};

} // namespace weir
