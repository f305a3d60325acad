// What a function does with the objects that it owns: its slots and, for the optimist, its small heap objects.
#pragma once

#include "weir/graph/graph.h"

namespace weir {

/// A pointer into an object: its number, and the offset if that is constant.
struct Position {
  uint32_t object = noIndex;
  bool isExact = true;
  int64_t offset = 0;
};

/// One operand of a node.
using Operand = std::pair<Value, unsigned>;

/// Bytes of an object that are accessed as one.
struct Slice {
  uint64_t begin, end;
  Type *type; ///< Null for a copy or a fill.
  bool reads, writes;
  bool isCopiedInto = false;
  uint32_t rank = 0; ///< Breaks ties in sorting.
};

struct OwnObject {
  Value id;
  uint64_t size = 0;
  Type *declared = nullptr; ///< Null on the heap.

  SmallVector<Slice, 4> slices = {};
  SmallVector<Value, 4> writers = {};
  Value firstAccess = {}, lastAccess = {};
  uint32_t transfers = 0;
  bool isRead = false;

  /// What keeps it in memory, unless the optimist finds that it does not happen.
  bool escapes = false, isIndexed = false, hasTooManySlices = false;
  SmallVector<Operand, 0> obstacles = {};
  bool isHoped = false;

  bool isPinned() const { return (escapes || isIndexed || hasTooManySlices) && !isHoped; }
};

/// A load or store that goes to one of a few places, or to other memory.
struct ChosenAccess {
  struct Place {
    Position position;
    Value key; ///< The constant that the selector then is.
  };
  Value selector;
  Op extension = Op::SExt; ///< If it is narrower than the keys.
  SmallVector<Place, 4> places = {};
  bool mayBeElsewhere = false;
};

/// Ports and selects that pass the addresses of slots to each other, and to loads and stores alone. A constant that is
/// the address of nothing can stand for each such address.
struct Web {
  SmallVector<ChosenAccess::Place, 4> places = {};
  SmallVector<std::pair<Operand, Value>, 4> keys = {}; ///< For the operands by which those addresses come in.
  SmallVector<Value, 4> accesses = {};
  bool isPossible = true, hasOtherPointers = false, stepsBack = false;
};

/// Which accesses are followed. Each includes those before it.
enum class Reach : uint8_t {
  Fixed,   ///< At constant offsets. Nothing more is safe for a function that a sanitizer will check.
  Chosen,  ///< Through webs.
  Hopeful, ///< By an index; and all that the optimist may resolve.
};

class ObjectUses {
public:
  static constexpr size_t maxPlaces = 4;

  ObjectUses(const Graph &graph, Reach reach);

  Position positionOf(Value pointer) const { return pointer.isNode() ? positions[pointer] : Position(); }

  struct Copy {
    Position to, from;
    uint64_t bytes;
  };
  SmallVector<OwnObject, 8> objects; ///< The slots come first, in their order.
  SmallVector<Copy, 4> copies;
  SmallVector<Web, 0> webs;
  llvm::DenseMap<Value, ChosenAccess> chosen;
  uint64_t portOperands = 0;

private:
  void addObject(Value id);
  void visitUse(Value user, unsigned position);
  void obstruct(Value user, unsigned position, bool OwnObject::*reason);
  /// Returns false, and adds no slice, unless the bytes are known and lie in the object.
  bool addAccess(Value node, Position at, std::optional<uint64_t> bytes, Type *type, bool writes);
  bool addElements(Value id, uint32_t object, Type *type);

  void findWebs(ArrayRef<Value> choices);
  void visitWebUse(Value user, unsigned position, NodeMap<Position> &inWebs);
  void visitOption(Operand option, Web &web, const NodeMap<Position> &inWebs);
  void addAccessesThrough(Web &web, const NodeMap<Position> &inWebs);

  const Graph &graph;
  Reach reach;
  NodeMap<Position> positions;
};

/// The type that a load or store moves.
inline Type *accessedType(const NodeTable &table, Value access) {
  return table.typeOf(table.is(access, Op::Load) ? access : table.operand(access, 0));
}

/// Marks the objects whose obstacles may all vanish under optimistic assumptions. It is only a guess, to save attempts.
void markHopes(const Graph &graph, ObjectUses &uses, ArrayRef<Value> refuted);

} // namespace weir
