// What stands for the pieces of the objects that are taken apart, and their accesses in those terms.
#pragma once

#include "weir/builder/builder.h"
#include "weir/transform/promote/plan.h"

namespace weir {

class Homes {
public:
  /// Must be made before the builder's first label.
  Homes(const Graph &source, Builder &builder, const PromotionPlan &plan);

  /// An access lies within one piece, or is an integer that spans several.
  Value load(Position at, Type *type);
  /// With a condition, only if that holds.
  void store(Position at, Value value, Value condition = {});
  /// Whether these bytes are one whole piece of this type, as an access must be that the plan did not foresee.
  bool isWholePiece(Position at, Type *type);

  /// One end of a copy or fill: a position, or else a value of the draft.
  struct End {
    std::optional<Position> position;
    Value value;
  };
  /// Splits a copy or a fill of the source wherever a piece of either end does.
  void transfer(Value call, End target, End origin);

  /// At the start and the end of an object's life.
  void reset(uint32_t object, bool toZero = false);
  void copyMarker(Value marker, uint32_t object);

  /// The position that a debug record declares as a source variable's home.
  std::optional<Position> declaredBy(Value id) const;
  /// Declares those pieces that stay in memory.
  void declareRemains(Node declaration, Position position);

private:
  struct Home : Piece {
    Variable variable = {};
    Value slot = {};
    Value latest = {}; ///< The variable's value at the end of `latestIn` so far.
    BlockId latestIn = noIndex;
  };
  struct Spot;

  void addHome(uint32_t object, const Piece &piece, ArrayRef<Value> declarations);
  Home *homeAt(uint32_t object, uint64_t offset);
  bool isUnused(uint32_t object) const;
  Value read(Home &home);
  void assign(Home &home, Value value);
  void write(Home &home, uint64_t offset, Value part, Value condition = {});
  Spot spotOf(Value call, unsigned argument, const End &end, uint64_t done);
  const Attachments *tagsFor(Value call, uint64_t offset, uint64_t bytes) const;
  Type *integerOf(uint64_t bytes) const { return Type::getIntNTy(builder.context().llvm(), bytes * 8); }

  const Graph &source;
  Builder &builder;
  const PromotionPlan &plan;
  SmallVector<SmallVector<Home, 1>, 8> homes;
};

} // namespace weir
