// Cuts an object wherever an access begins or ends, except inside one whose type cannot be cut.
#pragma once

#include "weir/transform/promote/uses.h"

namespace weir {

/// A run of an object's bytes that is replaced as one.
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

/// An object that is accessed in more distinct ways stays in memory.
inline constexpr size_t maxSlices = 256;

/// Sorts each object's slices, and cuts both ends of each copy alike, so that it becomes moves of values.
void alignSlices(ObjectUses &uses);

/// The pieces in order, which cover the object; none if no type suits all accesses to one of them.
/// With `inWords`, a short run that is only copied becomes values too.
SmallVector<Piece, 2> cutIntoPieces(const Graph &graph, const OwnObject &object, bool inWords);

} // namespace weir
